package driver

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rocky/artifacts/diag"
	"rocky/exec/intake"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/seed"
	"rocky/resolve"
	"rocky/tools/workspace"
	"rocky/typecheck/change"
)

// This file finds the columns of data files, in the same way for a compile and for a load.

var loadFormats = map[string][]string{
	"": {".csv", ".tsv", ".parquet", ".jsonl", ".ndjson"}, "csv": {".csv", ".tsv"}, "parquet": {".parquet"},
	"jsonl": {".jsonl", ".ndjson"}, "json_lines": {".jsonl", ".ndjson"},
}

// dataFiles returns those that a glob matches and that end in one of some extensions, by path. A folder stands for its files.
func (p *Project) dataFiles(pattern string, extensions []string) []workspace.File {
	pattern = path.Clean(pattern)
	if info, err := os.Stat(p.Abs(pattern)); err == nil && info.IsDir() {
		pattern = path.Join(pattern, "*")
	}
	files := slices.DeleteFunc(p.Glob([]string{pattern}), func(file workspace.File) bool {
		return !slices.Contains(extensions, ident.Lower(path.Ext(file.Path))) || strings.HasPrefix(path.Base(file.Path), ".")
	})
	slices.SortFunc(files, func(a, b workspace.File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

func isCSV(file string) bool { return slices.Contains(loadFormats["csv"], ident.Lower(path.Ext(file))) }

// readCSV returns a file's text in the one form that package seed reads.
func (p *Project) readCSV(file string, writing config.Writing) (string, error) {
	if writing.Encoding == "" {
		text, problems := p.ReadUpTo(file, workspace.MaxSeedSize)
		if problems != nil {
			return "", problems
		}
		return seed.Standardize(text.Text, writing)
	}
	encoding, err := htmlindex.Get(writing.Encoding)
	if err != nil {
		return "", fmt.Errorf("%q is no encoding that rocky knows; try windows-1252, latin1, shift_jis or utf-16le", writing.Encoding)
	}
	if p.Stamp(file).Size > workspace.MaxSeedSize {
		return "", fmt.Errorf("the file is larger than %d MiB", workspace.MaxSeedSize>>20)
	}
	raw, err := os.ReadFile(p.Abs(file))
	if err == nil {
		raw, _, err = transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), raw)
	}
	if err != nil {
		return "", err
	}
	return seed.Standardize(workspace.UnixLines(string(raw)), writing)
}

// textColumns gives no type to a column that has no value, so that another file can.
func textColumns(csv string) (columns []resolve.Column, err error) {
	found, err := seed.Columns(csv)
	for _, column := range found {
		if column.Empty {
			column.Type = ""
		}
		columns = append(columns, resolve.Column{Name: column.Name, Type: column.Type})
	}
	return columns, err
}

// mergeColumns adds one file's columns to those of others, by name. Each gets a type of DuckDB's that holds the values of all.
func mergeColumns(merged, more []resolve.Column) []resolve.Column {
	for _, column := range more {
		i := indexOfColumn(merged, column.Name)
		if i < 0 {
			merged = append(merged, resolve.Column{Name: column.Name, Type: column.Type})
			continue
		}
		was, is := merged[i].Type, column.Type
		switch {
		case is == "" || change.Holds(was, is, dialect.DuckDB):
		case was == "" || change.Holds(is, was, dialect.DuckDB):
			merged[i].Type = is
		case min(was, is) == "BIGINT" && max(was, is) == "DOUBLE": // a load refuses an integer that this would round
			merged[i].Type = "DOUBLE"
		default:
			merged[i].Type = "VARCHAR"
		}
	}
	return merged
}

func indexOfColumn(columns []resolve.Column, name string) int {
	return slices.IndexFunc(columns, func(c resolve.Column) bool { return ident.EqualFold(c.Name, name) })
}

func columnNames(columns []resolve.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// declare returns the columns of a table in the warehouse's types, given those of its files in DuckDB's.
func (p *Project) declare(s *seedFile, columns []resolve.Column) (declared []resolve.Column, strays diag.List) {
	for _, column := range columns {
		declared = append(declared, resolve.Column{Name: p.storedName(column.Name), Type: intake.Respell(cmp.Or(column.Type, "VARCHAR"), p.Settings.Dialect)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.ColumnTypes)) {
		if i := indexOfColumn(columns, name); i >= 0 {
			declared[i].Type = s.ColumnTypes[name]
		} else if columns != nil {
			stray := diag.New(diag.BadConfig, s.locate("column_types", name), "%s has no column %q", s.path, name)
			strays = append(strays, stray.WithHelp(diag.Choices(name, slices.Values(columnNames(columns)))))
		}
	}
	return declared, strays
}
