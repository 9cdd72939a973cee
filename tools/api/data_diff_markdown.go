package api

import (
	"fmt"
	"strconv"
	"strings"

	"rocky/exec/adapter"
	"rocky/exec/compare"
)

// Summarize says in one line how two tables differ.
func Summarize(d *compare.Difference) string {
	if d.Same() {
		return fmt.Sprintf("the same %d rows", d.RowsAfter)
	}
	summary := fmt.Sprintf("%d → %d rows: %d added, %d removed", d.RowsBefore, d.RowsAfter, d.Added, d.Removed)
	switch {
	case len(d.Key) > 0:
		return fmt.Sprintf("%s, %d changed", summary, d.Changed)
	case d.Added+d.Removed == 0:
		return summary
	}
	return summary + "; with no key, a changed row counts as both"
}

// ShowSample writes a row on one line.
func ShowSample(sample compare.Sample) string {
	return strings.Join(mapAll(sample.Cells, func(cell compare.Cell) string {
		if cell.Was != nil {
			return cell.Column + ": " + adapter.Text(*cell.Was) + " → " + adapter.Text(cell.Value)
		}
		return cell.Column + " = " + adapter.Text(cell.Value)
	}), ", ")
}

// ShowColumn returns a column's name, the rows in which it has changed, and its totals. What does not apply is empty.
func ShowColumn(column compare.Column) []string {
	cells := []string{column.Name, "", "", ""}
	if column.Changed > 0 {
		cells[1] = strconv.FormatInt(column.Changed, 10)
	}
	if column.TotalBefore != nil || column.TotalAfter != nil {
		cells[2], cells[3] = adapter.Text(column.TotalBefore), adapter.Text(column.TotalAfter)
	}
	return cells
}

func (d *DataDiff) markdown() string {
	var out strings.Builder
	if fmt.Fprintf(&out, "## Data diff against %.12s\n\n", d.Base); len(d.Models) == 0 {
		return out.String() + "No model is affected.\n"
	}
	out.WriteString("| Model | Status | Rows |\n|---|---|---|\n")
	for _, m := range d.Models {
		summary := "-"
		if m.Difference != nil {
			summary = Summarize(m.Difference)
		}
		fmt.Fprintf(&out, "| %s | %s | %s |\n", codeSpan(m.Model), m.Status, summary)
	}
	if len(d.Exposures) > 0 {
		fmt.Fprintf(&out, "\nRead by: %s\n", strings.Join(mapAll(d.Exposures, codeSpan), ", "))
	}
	for _, m := range d.Models {
		if m.Status != "changed" {
			continue
		}
		fmt.Fprintf(&out, "\n### %s\n\n", codeSpan(m.Model))
		for _, change := range m.Schema {
			fmt.Fprintf(&out, "- %s\n", codeSpan(change))
		}
		for _, sample := range m.Samples {
			fmt.Fprintf(&out, "- %s %s\n", sample.Kind, codeSpan(ShowSample(sample)))
		}
		if len(m.Columns) > 0 {
			out.WriteString("\n| Column | Rows changed | Total before | Total after |\n|---|--:|--:|--:|\n")
		}
		for _, column := range m.Columns {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(mapAll(ShowColumn(column), codeSpan), " | "))
		}
	}
	return out.String()
}
