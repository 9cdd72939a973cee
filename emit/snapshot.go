package emit

import (
	"slices"

	"rocky/parse/ident"
)

// isOpen is the condition that a stored version has not ended.
func (w *batchWriter) isOpen() string { return "stored." + w.VersionColumns().To + " IS NULL" }

func (w *batchWriter) sameKey() string { return w.same(w.written(w.UniqueKey)) }

// watched returns the columns in which a change makes a new version.
func (w *batchWriter) watched() []string {
	if w.UpdatedAt != "" {
		return w.written([]string{w.UpdatedAt})
	}
	return w.chosen(w.CheckColumns, w.VersionColumns().Names()...)
}

// closeVersions ends the open versions whose row has changed, or is gone if the snapshot follows deletes.
func (w *batchWriter) closeVersions(now string) (statements []string) {
	versions, ranAt := w.VersionColumns(), timestamp(now, w.d.Syntax())
	end := func(at, condition string) {
		set := versions.To + " = " + at
		if versions.IsCurrent != "" {
			set += ", " + versions.IsCurrent + " = FALSE"
		}
		statements = append(statements, "UPDATE "+w.stored+" SET "+set+" WHERE "+w.isOpen()+" AND "+condition)
	}
	switch compared := w.watched(); {
	case w.DatesVersionsByRow():
		starts := "batch." + versions.From
		end("(SELECT MAX("+starts+") FROM "+w.batch+" WHERE "+w.sameKey()+")", exists(w.batch, w.sameKey()+" AND "+starts+" > stored."+versions.From))
	case len(compared) > 0:
		end(ranAt, exists(w.batch, w.sameKey()+" AND NOT ("+w.same(compared)+")"))
	}
	if w.InvalidateHardDeletes {
		end(ranAt, "NOT "+exists(w.batch, w.sameKey()))
	}
	return statements
}

// openVersions stores each row of the batch whose key has no open version.
func (w *batchWriter) openVersions() string {
	return w.insert() + " WHERE NOT " + exists(w.stored, w.isOpen()+" AND "+w.sameKey())
}

// changed is the condition that a row of the batch ends the open version of its key.
func (p *publisher) changed() string {
	if from := p.VersionColumns().From; p.DatesVersionsByRow() {
		return "batch." + from + " > stored." + from
	}
	if compared := p.watched(); len(compared) > 0 {
		return "NOT (" + p.same(compared) + ")"
	}
	return "1 = 0"
}

// closes is the condition, over [publisher.joined], that a stored version ends now.
func (p *publisher) closes() string {
	if p.InvalidateHardDeletes {
		return p.isOpen() + " AND (batch." + present + " IS NULL OR " + p.changed() + ")"
	}
	return p.isOpen() + " AND batch." + present + " IS NOT NULL AND " + p.changed()
}

// ended returns what a column holds in a version that closes, or "" if it stays as it is.
func (p *publisher) ended(column string) string {
	versions := p.VersionColumns()
	// The time is rounded as the start of the next version is.
	ranAt := p.d.Cast("CAST("+timestamp(p.windows[0].Start, p.d.Syntax())+" AS TIMESTAMP)", p.final[slices.Index(p.all, column)].Type)
	switch {
	case ident.EqualFold(column, versions.IsCurrent):
		return "FALSE"
	case !ident.EqualFold(column, versions.To):
		return ""
	case p.DatesVersionsByRow():
		return "CASE WHEN batch." + present + " IS NULL THEN " + ranAt + " ELSE batch." + versions.From + " END"
	default:
		return ranAt
	}
}
