package emit

import (
	"slices"
	"strings"

	"rocky/parse/config"
	"rocky/plan"
	"rocky/resolve"
)

// Write is the statements that move a staged batch into its table, by column name.
type Write struct {
	// Clear removes or closes the rows that the batch replaces.
	Clear []string
	// Store reports the number of rows that the batch brought.
	Store string
	// Drop removes the staged batch.
	Drop string
}

// batchWriter calls the table "stored" and the batch "batch". Its lists of columns are quoted.
type batchWriter struct {
	*Increment
	d             Dialect
	stored, batch string // with their aliases
	columns       []string
}

func (inc *Increment) writer(columns []resolve.Column, d Dialect) *batchWriter {
	syntax := d.Syntax()
	w := &batchWriter{Increment: inc, d: d, stored: syntax.QuoteTable(inc.Target) + " AS stored", batch: syntax.QuoteTable(inc.Staged) + " AS batch"}
	for _, column := range columns {
		w.columns = append(w.columns, syntax.Quote(column.Name))
	}
	return w
}

// emptiesFirst is set for a delete_insert with no columns to match by, which a load uses to refill its table.
func (inc *Increment) emptiesFirst() bool {
	return inc.Type == config.DeleteInsert && len(inc.PartitionBy) == 0
}

// Write takes the columns to store, which both the staged batch and the table have.
func (inc *Increment) Write(columns []resolve.Column, window plan.Window, d Dialect) Write {
	w := inc.writer(columns, d)
	write := Write{Store: w.insert(), Drop: d.Drop(inc.Staged, plan.Table)}
	switch {
	case inc.Type == config.Snapshot:
		write.Clear, write.Store = w.closeVersions(window.Start), w.openVersions()
	case len(inc.UniqueKey) > 0:
		write.Store = w.merge()
	case inc.emptiesFirst():
		write.Clear = []string{"DELETE FROM " + w.stored}
	case inc.Type == config.DeleteInsert:
		write.Clear = []string{"DELETE FROM " + w.stored + " WHERE " + exists(w.batch, w.same(w.written(inc.PartitionBy)))}
	case inc.IsPartitioned():
		write.Clear = []string{"DELETE FROM " + w.stored + " WHERE " + inc.within(window, d)}
	}
	return write
}

func exists(rows, condition string) string {
	return "EXISTS (SELECT 1 FROM " + rows + " WHERE " + condition + ")"
}

func (w *batchWriter) written(names []string) []string { return w.d.Syntax().QuoteAllWritten(names) }

// chosen returns the columns that the config lists, or else all but the key and some others.
func (w *batchWriter) chosen(listed []string, others ...string) []string {
	if len(listed) > 0 {
		return w.written(listed)
	}
	excluded := w.written(slices.Concat(w.UniqueKey, others))
	return slices.DeleteFunc(slices.Clone(w.columns), func(column string) bool { return among(excluded, column) })
}

func (w *batchWriter) same(columns []string) string {
	return strings.Join(quoteAll(columns, func(column string) string { return w.d.Same("stored."+column, "batch."+column) }), " AND ")
}

func (w *batchWriter) insert() string {
	list := strings.Join(w.columns, ", ")
	return "INSERT INTO " + w.d.Syntax().QuoteTable(w.Target) + " (" + list + ") SELECT " + list + " FROM " + w.batch
}

func (w *batchWriter) merge() string {
	statement := "MERGE INTO " + w.stored + " USING " + w.batch + " ON " + w.same(w.written(w.UniqueKey))
	if updated := w.chosen(w.UpdateColumns); len(updated) > 0 {
		statement += " WHEN MATCHED THEN UPDATE SET " + strings.Join(quoteAll(updated, func(column string) string { return column + " = batch." + column }), ", ")
	}
	return statement + " WHEN NOT MATCHED THEN INSERT (" + strings.Join(w.columns, ", ") + ") VALUES (batch." + strings.Join(w.columns, ", batch.") + ")"
}
