package intake

import (
	"context"
	"fmt"
	"slices"

	duckdbsql "rocky/emit/duckdb"
	"rocky/exec/adapter"
	"rocky/resolve"
)

// Describe asks a session of DuckDB's for the columns of a Parquet or JSON Lines file.
// JSON has no type for times, so there a column of text that holds nothing else is a TIMESTAMP.
func Describe(ctx context.Context, reader adapter.Session, file string) ([]resolve.Column, error) {
	shape, err := reader.Query(ctx, duckdbsql.Dialect{}.Sample("FROM "+duckdbsql.ReadFile(file), 0))
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, column := range shape.Columns {
		if column.Type == "VARCHAR" {
			texts = append(texts, column.Name)
		}
	}
	if texts == nil || duckdbsql.IsParquet(file) {
		return shape.Columns, nil
	}
	areTimes, err := reader.Query(ctx, duckdbsql.AreTimes(file, texts))
	if err != nil {
		return nil, err
	}
	for i, column := range shape.Columns {
		if n := slices.Index(texts, column.Name); n >= 0 && areTimes.Values[0][n] != nil && *areTimes.Values[0][n] == "true" {
			shape.Columns[i].Type = "TIMESTAMP"
		}
	}
	return shape.Columns, nil
}

// CheckWholeNumbers refuses a JSON Lines file in which DuckDB's reader would round an identifier or a count.
func (d *Dock) CheckWholeNumbers(ctx context.Context, file string, held []resolve.Column) error {
	for _, column := range held {
		if column.Type != "DOUBLE" || duckdbsql.IsParquet(file) {
			continue
		}
		rounded, err := d.reader.Query(ctx, duckdbsql.Rounded(file, column.Name))
		if err != nil {
			return err
		}
		if len(rounded.Values) > 0 {
			return fmt.Errorf("the column %q is read as DOUBLE, which would round %s; write its values as strings, and declare its type", column.Name, *rounded.Values[0][0])
		}
	}
	return nil
}
