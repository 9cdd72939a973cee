package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rocky/parse/config"
)

// ModelPage is all that the project says of one model or source.
type ModelPage struct {
	Name string `json:"name"`
	// Kind is model or source. A source has no file, strategy or tests.
	Kind   string `json:"kind"`
	Target string `json:"target"`
	// Description is Markdown. Where the config has none it is the intent.
	Description string `json:"description"`
	File        string `json:"file_path"`
	// Text is the file as written. SQL is its query, with the DSL lowered and variables and macros filled in.
	Text        string            `json:"text"`
	SQL         string            `json:"sql"`
	Strategy    string            `json:"strategy"`
	Tags        map[string]string `json:"tags"`
	HasContract bool              `json:"has_contract"`
	HasStar     bool              `json:"has_star"`
	// Open is set if it may have other columns than these.
	Open         bool               `json:"open"`
	Columns      []DocumentedColumn `json:"columns"`
	TypedColumns []TypedColumn      `json:"typed_columns"`
	Upstream     []string           `json:"upstream"`
	Downstream   []string           `json:"downstream"`
	Sources      []string           `json:"sources"`
	Exposures    []string           `json:"exposures"`
	Tests        []DeclaredTest     `json:"tests"`
	Diagnostics  []Diagnostic       `json:"diagnostics"`
}

// TypedColumn is a column as Rocky's clients read it. A type that is not known is "Unknown".
type TypedColumn struct {
	Name     string `json:"name"`
	DataType string `json:"data_type"`
	Nullable bool   `json:"nullable"`
}

// DeclaredTest is an assertion, or has the type "unit".
type DeclaredTest struct {
	Type     string   `json:"type"`
	Columns  []string `json:"columns"`
	Severity string   `json:"severity"`
	// Detail is a unit test's name, or what an assertion holds the rows to.
	Detail string `json:"detail"`
}

// Model returns the page of a model or a source.
func (v *View) Model(name string) (*ModelPage, error) {
	b, t := v.build, v.tracer()
	found, err := t.Find(name)
	if err == nil && found.Name != "" {
		err = fmt.Errorf("%q is a column", name)
	}
	if err != nil {
		return nil, NotFound{"model", err}
	}
	r := found.Relation
	page := &ModelPage{
		Name: t.Name(r), Kind: SourceNode, Target: t.FullName(r), Open: t.Schema(r).Open, Columns: t.columns(r),
		Tags: map[string]string{}, Exposures: v.exposuresOn(t.Name(r)), Tests: []DeclaredTest{}, Diagnostics: []Diagnostic{},
	}
	page.Upstream, page.Sources, page.Downstream = t.neighbours(r)
	page.TypedColumns = mapAll(page.Columns, func(c DocumentedColumn) TypedColumn {
		return TypedColumn{c.Name, *cmp.Or(c.DataType, new("Unknown")), c.Nullable}
	})
	if r.IsSource {
		if declared := b.Config.Sources[page.Name]; declared != nil {
			page.Description = declared.Description
		}
		return page, nil
	}
	m, body, notes := b.Models[r.Index], b.Body(r.Index), b.Notes(r.Index)
	page.Kind, page.File, page.Text, page.SQL, page.Strategy = ModelNode, m.Path, body.File.Text, strings.TrimSpace(body.SQL), m.Strategy
	page.Description, page.HasContract, page.HasStar = cmp.Or(notes.Description, notes.Intent), b.Contract(r.Index) != nil, b.Checked(r.Index).HasStar
	page.Tests, page.Diagnostics = mapAll(notes.Tests, declaredTest), diagnostics(v.findings()[m.Name])
	for _, tag := range m.Tags {
		page.Tags[tag.Key] = tag.Value
	}
	for _, unit := range b.UnitTests(r.Index) {
		page.Tests = append(page.Tests, DeclaredTest{"unit", []string{}, "error", unit.Name})
	}
	return page, nil
}

func declaredTest(t config.Test) DeclaredTest {
	var details []string
	add := func(label, value string) {
		if value != "" {
			details = append(details, strings.TrimSpace(label+" "+value))
		}
	}
	add("one of", strings.Join(mapAll(t.Values, func(value config.Scalar) string { return string(value) }), ", "))
	add("in", strings.TrimSuffix(t.ToTable+"."+t.ToColumn, "."))
	add("", cmp.Or(t.Expression, t.KeyExpr, t.Pattern))
	add("at least", string(t.Min))
	add("at most", string(t.Max))
	add(t.Op+" "+t.Operator(), string(t.Value))
	if t.Days > 0 {
		add("", fmt.Sprint(t.Days, " days"))
	}
	add("where", t.Filter)
	columns := slices.DeleteFunc(append([]string{t.Column}, t.Columns...), func(name string) bool { return name == "" })
	return DeclaredTest{t.Type, columns, cmp.Or(t.Severity, "error"), strings.Join(details, ", ")}
}
