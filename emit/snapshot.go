package emit

// isOpen is the condition that a stored version has not ended.
func (w *batchWriter) isOpen() string { return "stored." + w.VersionColumns().To + " IS NULL" }

func (w *batchWriter) sameKey() string { return w.same(w.written(w.UniqueKey)) }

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
	watched := w.CheckColumns
	if w.UpdatedAt != "" {
		watched = []string{w.UpdatedAt}
	}
	switch compared := w.chosen(watched, versions.Names()...); {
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
