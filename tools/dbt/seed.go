package dbt

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"rocky/parse/ident"
	csvseed "rocky/parse/seed"
	"rocky/parse/sql"
	"rocky/resolve"
	"rocky/tools/dbt/jinja"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// seed is a CSV file's table, with the types and the values that dbt would load.
type seed struct {
	columns []resolve.Column
	rows    [][]*string
	// changed is set if a value is not as the file spells it.
	changed bool
}

func (im *importer) readSeed(u *unit) error {
	reader := csv.NewReader(strings.NewReader(u.Code))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = []rune(cmp.Or(u.config.Str("delimiter"), ","))[0], true, -1
	records, err := reader.ReadAll()
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return errors.New("its file is missing or has no header")
	}
	s := &seed{rows: make([][]*string, len(records)-1)}
	for i, record := range records[1:] {
		if len(record) > len(records[0]) {
			return fmt.Errorf("its row %d has %d values, but its header has %d", i+1, len(record), len(records[0]))
		}
		s.rows[i], s.changed = make([]*string, len(records[0])), s.changed || len(record) < len(records[0])
		for j := range record {
			s.rows[i][j] = &record[j]
		}
	}
	for i, name := range records[0] {
		declared := strings.TrimSpace(u.config.Dict.Dict("column_types").Str(name))
		if strings.EqualFold(declared, "float") && im.Target.Type == "duckdb" {
			declared = im.newEvaluation(u, true).translateType(declared)
		}
		c := resolve.Column{Name: strings.TrimSpace(name), Type: cmp.Or(declared, im.seedType(s.kindOf(i)))}
		if !u.config.Is("quote_columns", im.Target.Type != "snowflake") {
			c.Name = im.storedName(c.Name)
		}
		if c.Name == "" || slices.ContainsFunc(s.columns, func(other resolve.Column) bool { return strings.EqualFold(other.Name, c.Name) }) {
			return fmt.Errorf("its column %d has no name of its own", i+1)
		}
		t := typecheck.ParseType(c.Type, im.syntax)
		if err := im.refusedByDbt(u, s, i, name, t); err != nil {
			return err
		}
		if declared == "" && c.Type == "BIGINT" && im.Target.Type == "duckdb" {
			u.warn(SeedValues, "the column %s is BIGINT, as its values do not fit in the INTEGER that dbt would try", c.Name)
		}
		if lost := s.settle(i, t, im.Target.Type == "duckdb"); lost != "" {
			u.warn(SeedValues, "the column %s is %s, as in dbt, so it does not keep values such as %q", c.Name, c.Type, lost)
		}
		s.columns = append(s.columns, c)
	}
	u.seed = s
	return nil
}

// storedName returns the name of a column that dbt creates from a header as it is, quotes and all.
func (im *importer) storedName(header string) string {
	if tokens := tokensOf(header, im.syntax, true); len(tokens) == 1 && tokens[0].Kind == sql.QuotedName {
		return tokens[0].Ident(header).Text
	}
	return im.syntax.Case.Stored(ident.Of(header))
}

// refusedByDbt says why dbt's load into DuckDB fails on a column. The seed then has no table in dbt, and gets none here:
// templates ask whether tables exist, so a guess at its values would change other models.
func (im *importer) refusedByDbt(u *unit, s *seed, column int, name string, t *types.Type) error {
	if im.Target.Original != "duckdb" || im.Target.Type != "duckdb" || !u.config.Is("fast", true) {
		return nil
	}
	if _, problems := sql.ParseQuery("select 1 from t as t("+name+")", sql.Options{Dialect: im.syntax}); len(problems) > 0 && !u.config.Is("quote_columns", true) {
		return fmt.Errorf("dbt cannot load it either, as the column %q needs quote_columns", name)
	}
	for i, row := range s.rows {
		if v := row[column]; v != nil && *v != "" && strings.TrimSpace(*v) == "" && t.Known() && !t.Is(types.Varchar) {
			return fmt.Errorf("dbt cannot load it either, as row %d has only spaces in the %s column %s", i+1, t, name)
		}
	}
	return nil
}

// file returns the seed as rocky can load it. That is the file itself, unless rocky would read other rows in it.
func (s *seed) file(original string) (extension, text string) {
	if !s.changed && s.isIn(original) {
		return ".csv", original
	}
	var out strings.Builder
	writer, record := csv.NewWriter(&out), make([]string, len(s.columns))
	for i, c := range s.columns {
		record[i] = c.Name
	}
	_ = writer.Write(record) // it writes to memory
	for _, row := range s.rows {
		for i, value := range row {
			record[i] = *cmp.Or(value, new(string))
		}
		_ = writer.Write(record)
	}
	if writer.Flush(); s.isIn(out.String()) || len(s.rows) == 0 {
		return ".csv", out.String()
	}
	out.Reset() // a CSV seed cannot have a row of NULLs
	for _, row := range s.rows {
		object := new(jinja.Dict)
		for i, value := range row {
			if object.Set(s.columns[i].Name, nil); value != nil {
				object.Set(s.columns[i].Name, *value)
			}
		}
		out.WriteString(jinja.JSON(object, false, 0) + "\n")
	}
	return ".jsonl", out.String()
}

func (s *seed) isIn(text string) bool {
	count, same := 0, true
	header, err := csvseed.Rows(text, func(_ int, row []string) {
		same = same && count < len(s.rows) && slices.EqualFunc(row, s.rows[count], func(read string, held *string) bool { return held == nil && read == "" || held != nil && read == *held })
		count++
	})
	return err == nil && same && count == len(s.rows) && slices.EqualFunc(header, s.columns, func(read csvseed.Column, c resolve.Column) bool { return read.Name == c.Name })
}

func (im *importer) writeSeed(u *unit) {
	var d document
	var after []jinja.Text
	for _, c := range u.seed.columns { // dbt quotes a header's names, where a load folds them
		if folded := im.syntax.Case.Stored(ident.Of(c.Name)); folded != c.Name {
			table := im.newEvaluation(u, true).relationOf(u)
			after = append(after, jinja.TextOf("alter table ", table, " rename column ", im.syntax.Quote(folded), " to ", im.syntax.Quote(c.Name)))
		}
	}
	d.set("pre_hook", im.spellAll(u, u.before, asStatement), "post_hook", im.spellAll(u, append(after, u.after...), asStatement))
	im.writeTarget(&d, u, "")
	d.table("column_types")
	for _, c := range u.seed.columns {
		d.set(c.Name, c.Type)
	}
	extension, text := u.seed.file(u.Code)
	stem := path.Join("seeds", safeFolder(u.Folder), u.name)
	u.files = []File{{stem + extension, text}, {stem + ".toml", d.String()}}
}
