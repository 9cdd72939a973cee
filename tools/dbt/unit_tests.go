package dbt

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strings"

	"rocky/parse/ident"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// writeUnitTests writes those of one model.
func (im *importer) writeUnitTests(d *document, u *unit) {
	for _, test := range im.UnitTests {
		p := test.Properties
		versions := p.Dict("versions")
		if p.Str("model") != u.Name || test.Package != u.Package || im.options.SkipUnitTests || !(project.Config{Dict: p.Dict("config")}).Is("enabled", true) ||
			p.Has("version") && p.Str("version") != u.Version || slices.Contains(versions.Strings("exclude"), u.Version) ||
			versions.Strings("include") != nil && !slices.Contains(versions.Strings("include"), u.Version) {
			continue
		}
		var written document
		e := im.newEvaluation(u, true)
		if err := e.Try(func() { e.writeUnitTest(&written, p) }); err != nil {
			u.warn(UnsupportedTest, "the unit test %s is not translated: %v", p.Str("name"), err)
			continue
		}
		d.WriteString("\n" + written.String())
		im.result.Counts.UnitTestsConverted = min(im.result.Counts.UnitTestsConverted+1, len(im.UnitTests))
	}
}

func (e *evaluation) writeUnitTest(d *document, test *jinja.Dict) {
	for kind, overrides := range test.Dict("overrides").All() {
		values, _ := overrides.(*jinja.Dict)
		for name, value := range values.All() {
			if name != "is_incremental" || jinja.Truth(value) {
				jinja.Fail("it overrides %s among the %s", name, kind)
			}
		}
	}
	d.item("test")
	d.set("name", test.Str("name"), "description", e.im.description(e.unit, test))
	for _, given := range test.Dicts("given") {
		if given.Str("input") == "this" {
			continue // a first build does not read it
		}
		table := jinja.TextOf(e.argument(given.Str("input")))
		names := dottedNames(table.String, tokensOf(table.String, e.im.syntax, false))
		if len(names) != 1 {
			jinja.Fail("its input %s is no table", given.Str("input"))
		}
		if parent := e.im.unitAt(names[0].parts); parent != nil && !slices.Contains(e.unit.read, parent) {
			continue // dbt wants rows even for what the SQL does not read
		}
		d.item("test", "given")
		d.put("ref", e.im.nameOf(e.unit, table))
		d.put("rows", e.fixture(given))
	}
	d.table("test", "expect")
	d.put("rows", e.fixture(test.Dict("expect")))
}

// fixture returns the rows of a given or an expect, without their NULLs.
func (e *evaluation) fixture(f *jinja.Dict) []*jinja.Dict {
	text, inline := f.Get("rows").(string)
	if name := f.Str("fixture"); name != "" && f.Get("rows") == nil {
		if text, inline = e.Package.Fixture(name); !inline {
			jinja.Fail("there is no fixture %s", name)
		}
	}
	rows := f.Dicts("rows")
	if inline {
		rows = e.rowsIn(text, f.Str("format"))
	}
	kept := []*jinja.Dict{}
	for _, row := range rows {
		cells := new(jinja.Dict)
		for name, value := range row.All() {
			switch value = jinja.Clone(e.Evaluate(value)); jinja.TypeName(value) {
			case "None":
			case "list", "dict":
				cells.Set(name, jinja.JSON(value, false, 0))
			default:
				cells.Set(name, value)
			}
		}
		kept = append(kept, cells)
	}
	if len(rows) > 0 && slices.ContainsFunc(e.Inputs(true), func(in project.Input) bool { return in.Unknown }) {
		jinja.Fail("its rows come from the environment")
	}
	return kept
}

func (e *evaluation) rowsIn(text, format string) (rows []*jinja.Dict) {
	var records [][]*string
	if ident.EqualFold(format, "sql") {
		answer, err := e.im.ask(e, withoutEnd(jinja.Text{String: text}, e.im.syntax).String)
		if err != nil {
			jinja.Fail("its rows cannot be computed: %v", err)
		}
		records = append([][]*string{nil}, answer.Values...)
		for _, c := range answer.Columns {
			records[0] = append(records[0], &c.Name)
		}
	} else {
		all, err := csv.NewReader(strings.NewReader(strings.TrimSpace(text))).ReadAll()
		if err != nil {
			jinja.Fail("its rows are not CSV: %v", err)
		}
		for _, record := range all {
			records = append(records, make([]*string, len(record)))
			for i, value := range record {
				records[len(records)-1][i] = map[bool]*string{true: &value}[value != ""]
			}
		}
	}
	for _, record := range records[min(1, len(records)):] {
		row := new(jinja.Dict)
		for i, value := range record {
			if value != nil {
				row.Set(strings.TrimSpace(*cmp.Or(records[0][i], new(string))), *value)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
