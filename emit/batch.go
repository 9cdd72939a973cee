package emit

import (
	"slices"
	"strings"

	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
)

// Batch is staged rows on their way into the table of a [Swapper].
type Batch struct {
	Rows    ident.Table
	Windows []plan.Window
	// Stored is the table's columns, and Columns is those of the batch that [Increment.Evolve] lets in.
	Stored, Columns []resolve.Column
}

// Publication is how a batch reaches its table at one stroke.
type Publication struct {
	// Count is a query for the number of rows that the batch brings, and Preview makes a view of the table with them.
	Count, Preview string
	// Write changes the table's rows with only one of its statements.
	Write []string
	// Discard removes what those leave behind.
	Discard []string
}

// Gather returns the statements that move the staged rows of the nth of several windows to one table, which it names too.
func (inc *Increment) Gather(n int, d Swapper) (statements []string, gathered ident.Table) {
	gathered = d.Aside("gathered")
	into := "INSERT INTO " + d.Syntax().QuoteTable(gathered)
	if n == 0 {
		into = d.Create(gathered, plan.Table)
	}
	return []string{into + "\n" + AllOf(inc.Staged, d.Syntax()), d.Drop(inc.Staged, plan.Table)}, gathered
}

// The columns that mark a row which a join has found, and one that a merge is to insert.
const (
	present = "rocky_present_"
	adds    = "rocky_adds_"
)

// publisher writes queries over two relations, "stored" and "batch", that both have the table's final columns.
type publisher struct {
	*batchWriter
	Batch
	windows []plan.Window
	d       Swapper
	final   []resolve.Column
	all     []string // their quoted names
}

// Publish writes the statements for a batch. Where the warehouse has no MERGE, or a column goes or widens, they write the table anew.
func (inc *Increment) Publish(batch Batch, d Swapper) Publication {
	syntax := d.Syntax()
	p := &publisher{batchWriter: inc.writer(batch.Columns, d), Batch: batch, windows: batch.Windows, d: d}
	added, reshaped := p.settleColumns()
	p.stored, p.batch = p.side(inc.Target, batch.Stored)+" AS stored", p.side(batch.Rows, batch.Columns)+" AS batch"
	after, preview := p.after(), d.Aside("after")
	out := Publication{Count: "SELECT COUNT(*) FROM " + p.brought()}
	if inc.Previewed {
		out.Preview, out.Discard = d.Create(preview, plan.View)+"\n"+after, []string{d.Discard(preview, plan.View)}
	}
	appends := len(inc.UniqueKey) == 0 && inc.Type != config.DeleteInsert && !inc.IsPartitioned()
	first, replace := d.Overwrite(inc.Target, plan.Table)
	switch anew := reshaped || !appends && (!d.Merges() || inc.emptiesFirst()); {
	case anew && first == nil:
		out.Write = []string{replace + "\n" + after}
	case anew:
		next := d.Aside("next")
		out.Write = append([]string{d.Create(next, plan.Table) + "\n" + after}, d.Swap(next, inc.Target)...)
		out.Discard = append(out.Discard, d.Discard(next, plan.Table))
	case appends:
		list := strings.Join(p.all, ", ")
		out.Write = append(added, "INSERT INTO "+syntax.QuoteTable(inc.Target)+" ("+list+") SELECT "+list+" FROM "+p.batch)
	default:
		out.Write = append(added, p.mergeAll())
	}
	return out
}

func (p *publisher) find(columns []resolve.Column, name string) int {
	return slices.IndexFunc(columns, func(c resolve.Column) bool { return p.d.Syntax().Case.Equal(c.Name, name) })
}

// settleColumns returns the statements that add the new columns, and whether the table must be written anew for a change.
func (p *publisher) settleColumns() (added []string, reshaped bool) {
	for _, column := range p.Stored {
		i := p.find(p.Columns, column.Name)
		if i < 0 && p.OnSchemaChange == config.SyncAllColumns {
			reshaped = true
			continue
		}
		if i >= 0 && p.Columns[i].Type != column.Type && !Holds(column.Type, p.Columns[i].Type, p.d.Syntax()) {
			column.Type, reshaped = p.Columns[i].Type, true
		}
		p.final = append(p.final, column)
	}
	for _, column := range p.Columns {
		if p.find(p.Stored, column.Name) < 0 {
			p.final, added = append(p.final, column), append(added, p.d.AddColumn(p.Target, column.Name, column.Type))
		}
	}
	for _, column := range p.final {
		p.all = append(p.all, p.d.Syntax().Quote(column.Name))
	}
	return added, reshaped || slices.Contains(added, "")
}

// side brings a relation to the final columns.
func (p *publisher) side(table ident.Table, has []resolve.Column) string {
	items := slices.Clone(p.all)
	for n, column := range p.final {
		if i := p.find(has, column.Name); i < 0 {
			items[n] = p.d.Cast("NULL", column.Type) + " AS " + items[n]
		} else if has[i].Type != column.Type {
			items[n] = "CAST(" + items[n] + " AS " + column.Type + ") AS " + items[n]
		}
	}
	return "(SELECT " + strings.Join(items, ", ") + ", 1 AS " + present + " FROM " + p.d.Syntax().QuoteTable(table) + ")"
}

// list selects every column from one side, but for those that other gives another value.
func (p *publisher) list(side string, other func(column string) string) string {
	return strings.Join(quoteAll(p.all, func(column string) string {
		if other != nil && other(column) != "" {
			return other(column) + " AS " + column
		}
		return side + "." + column + " AS " + column
	}), ", ")
}

func among(columns []string, column string) bool {
	return slices.ContainsFunc(columns, func(other string) bool { return ident.EqualFold(column, other) })
}

func (p *publisher) on(keys []string) string {
	return strings.Join(quoteAll(keys, func(key string) string { return p.d.SameKey("stored."+key, "batch."+key) }), " AND ")
}

func (p *publisher) joined() string {
	return p.stored + " LEFT JOIN " + p.batch + " ON " + p.on(p.written(p.UniqueKey))
}

// brought returns what stands after FROM for the rows of the batch that count as written.
func (p *publisher) brought() string {
	if p.Type != config.Snapshot {
		return p.batch
	}
	return p.batch + " LEFT JOIN (SELECT * FROM " + p.stored + " WHERE " + p.isOpen() + ") AS stored ON " + p.on(p.written(p.UniqueKey)) +
		" WHERE stored." + present + " IS NULL OR " + p.changed()
}

// after returns a query for the table as it will be.
func (p *publisher) after() string {
	kept, brought := p.list("stored", nil)+" FROM "+p.stored, p.brought()
	switch {
	case p.Type == config.Snapshot:
		kept = p.list("stored", func(column string) string {
			if ended := p.ended(column); ended != "" {
				return "CASE WHEN " + p.closes() + " THEN " + ended + " ELSE stored." + column + " END"
			}
			return ""
		}) + " FROM " + p.joined()
	case len(p.UniqueKey) > 0:
		updated := p.chosen(p.UpdateColumns)
		kept = p.list("stored", func(column string) string {
			if among(updated, column) {
				return "CASE WHEN batch." + present + " IS NULL THEN stored." + column + " ELSE batch." + column + " END"
			}
			return ""
		}) + " FROM " + p.joined()
		brought += " LEFT JOIN " + p.stored + " ON " + p.on(p.written(p.UniqueKey)) + " WHERE stored." + present + " IS NULL"
	case p.emptiesFirst():
		kept += " WHERE 1 = 0"
	case p.Type == config.DeleteInsert:
		keys := p.written(p.PartitionBy)
		kept += " LEFT JOIN (SELECT DISTINCT " + strings.Join(keys, ", ") + ", " + present + " FROM " + p.batch + ") AS batch ON " + p.on(keys) + " WHERE batch." + present + " IS NULL"
	case p.IsPartitioned():
		kept += " WHERE " + isNotTrue(p.withinAny())
	}
	return "SELECT " + kept + "\nUNION ALL SELECT " + p.list("batch", nil) + " FROM " + brought
}

// withinAny joins windows that touch, as a backfill may have thousands.
func (p *publisher) withinAny() string {
	var conditions []string
	for i := 0; i < len(p.windows); i++ {
		window := p.windows[i]
		for ; i+1 < len(p.windows) && p.windows[i+1].Start == window.End; i++ {
			window.End = p.windows[i+1].End
		}
		conditions = append(conditions, p.within(window, p.d))
	}
	return strings.Join(conditions, " OR ")
}

// mergeAll returns one MERGE. Where it deletes or closes rows, its source has a row for each of their keys beside those that it adds.
func (p *publisher) mergeAll() string {
	keys, source, matched, only := p.written(p.UniqueKey), p.batch, "DELETE", "batch."+adds+" = 0 AND "
	beside := func(selected string) {
		source = "(SELECT 1 AS " + adds + ", " + p.list("batch", nil) + " FROM " + p.brought() + "\nUNION ALL SELECT " + selected + ") AS batch"
	}
	keysOf := func(side string) string {
		return "DISTINCT 0, " + p.list(side, func(column string) string {
			if among(keys, column) {
				return ""
			}
			return "NULL"
		})
	}
	set := func(columns []string) string {
		return "UPDATE SET " + strings.Join(quoteAll(columns, func(column string) string { return column + " = batch." + column }), ", ")
	}
	switch {
	case p.Type == config.Snapshot:
		beside("0, " + p.list("stored", p.ended) + " FROM " + p.joined() + " WHERE " + p.closes())
		matched, only = set(slices.DeleteFunc(slices.Clone(p.all), func(column string) bool { return p.ended(column) == "" })), only+p.isOpen()+" AND "
	case len(keys) > 0:
		if matched, only = "", ""; len(p.chosen(p.UpdateColumns)) > 0 {
			matched = set(p.chosen(p.UpdateColumns))
		}
	case p.Type == config.DeleteInsert:
		keys = p.written(p.PartitionBy)
		beside(keysOf("batch") + " FROM " + p.batch)
	default:
		keys = p.written([]string{p.PartitionColumn()})
		beside(keysOf("stored") + " FROM " + p.stored + " WHERE " + p.withinAny())
	}
	statement := "MERGE INTO " + p.d.Syntax().QuoteTable(p.Target) + " AS stored USING " + source + " ON " + only + p.on(keys)
	if matched != "" {
		statement += "\nWHEN MATCHED THEN " + matched
	}
	if statement += "\nWHEN NOT MATCHED"; only != "" {
		statement += " AND batch." + adds + " = 1"
	}
	return statement + " THEN INSERT (" + strings.Join(p.all, ", ") + ") VALUES (batch." + strings.Join(p.all, ", batch.") + ")"
}
