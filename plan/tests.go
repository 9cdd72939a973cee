package plan

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// Test is one assertion on a model's rows, with its tables pinned.
type Test struct {
	config.Test
	// Name is set for a check of a pipeline, whose result is reported whether or not it holds.
	Name        string
	Consequence Consequence
	At          diag.Location
	// Of is the table under test. It is zero for the rows that the test's own step has just built.
	Of ident.Table
	// To is where a relationships test looks. It is zero for those same rows, and may lack its outer parts.
	To ident.Table
}

// Consequence is what follows if a test of severity error fails.
type Consequence uint8

// The consequences.
const (
	Withhold Consequence = iota // the rows are not published
	FailRun                     // they are, and the run ends as a failure
	Report
)

// Code implements [artifacts.Value].
func (t *Test) Code(c *artifacts.Codec) {
	t.Test.Code(c)
	c.String(&t.Name)
	artifacts.Int(c, &t.Consequence)
	t.At.Code(c)
	t.Of.Code(c)
	t.To.Code(c)
}

type postponedTest struct {
	Test
	model int32
}

func (p *planner) isTested(model int32) bool {
	return p.State != nil && !p.SkipTests && (p.Models[model].HasTests || p.Added[model] != nil)
}

func (p *planner) isChecked(model int32) bool {
	return p.isTested(model) || p.Contracts[model].Path != ""
}

// declaredTests returns a model's own tests and then its pipeline's, or none if the run skips them.
func (p *planner) declaredTests(model int32) (tests []Test) {
	if !p.isTested(model) {
		return nil
	}
	notes := p.Notes(model)
	for i, declared := range notes.Tests {
		tests = append(tests, Test{Test: declared, At: notes.LocateTest(i)})
	}
	return append(tests, p.Added[model]...)
}

// tests returns those to run in a model's step, and makes the step wait for the tables that they read.
func (p *planner) tests(model int32) (tests []Test) {
	for _, test := range p.declaredTests(model) {
		if test.ToTable == "" || p.relate(model, &test) {
			tests = append(tests, test)
		}
	}
	for _, test := range p.postponed[model] {
		p.waitFor(model, test.model)
		tests = append(tests, test.Test)
	}
	return tests
}

// relate pins the other side of a relationships test, and reports whether the model's own step can run it.
// Where that side can only be built after the model, the test guards that side's step instead.
func (p *planner) relate(model int32, test *Test) bool {
	m := p.Models[model]
	other, isModel := p.modelNamed(test.ToTable)
	if !isModel {
		test.To = p.sourceNamed(test.ToTable)
		return true
	}
	if other == model {
		return true
	}
	switch to := p.Models[other]; {
	case to.IsEphemeral():
		p.refuse(m, diag.BadConfig, "make it a view", "a test of %q looks in %q, which is ephemeral", m.Name, to.Name)
	case !p.stepped[other] && !p.isBuilt(other):
		p.refuse(m, diag.UnknownRelation, fmt.Sprintf("select %s too, or pass --skip-tests", to.Name), "a test of %q looks in %q, which is not selected and has not been built", m.Name, to.Name)
	case !p.stepped[other] || !p.needsUnfinished(other, map[int32]bool{}):
		if test.To = to.Target; p.stepped[other] {
			p.waitFor(model, other)
		}
		return true
	case m.IsEphemeral():
		p.refuse(m, diag.BadConfig, "make it a view", "%q is ephemeral, so its test cannot wait for %q", m.Name, to.Name)
	default:
		test.Of = m.Target
		p.postponed[other] = append(p.postponed[other], postponedTest{*test, model})
	}
	return false
}

// needsUnfinished reports whether a model is, or must come after, one that is being planned.
func (p *planner) needsUnfinished(model int32, seen map[int32]bool) bool {
	if p.progress[model] != unplanned || seen[model] {
		return p.progress[model] == planning
	}
	seen[model] = true
	return slices.ContainsFunc(p.Graph.Parents(model), func(parent int32) bool { return p.needsUnfinished(parent, seen) }) ||
		slices.ContainsFunc(p.postponed[model], func(test postponedTest) bool { return p.needsUnfinished(test.model, seen) })
}

// modelNamed finds a model by its name or by its table's, as SQL does.
func (p *planner) modelNamed(name string) (int32, bool) {
	if p.named == nil {
		p.named = map[string]int32{}
		for i, m := range p.Models {
			p.named[ident.Lower(m.Name)] = int32(i)
			for _, schema := range []string{m.Target.Schema, m.HomeSchema} {
				if table := ident.Lower(schema + "." + m.Target.Name); schema != "" && !m.IsEphemeral() {
					p.named[table], p.named[ident.Lower(m.Target.Catalog)+"."+table] = int32(i), int32(i)
				}
			}
		}
	}
	model, found := p.named[ident.Lower(name)]
	return model, found
}

func (p *planner) sourceNamed(name string) ident.Table {
	parts := []string{"", p.Settings.Schema}
	for _, part := range strings.SplitN(name, ".", 3) {
		parts = append(parts, p.fold.Stored(ident.Of(part)))
	}
	if len(parts) == 4 { // schema.table
		parts[1] = ""
	}
	parts = parts[len(parts)-3:]
	return ident.Table{Catalog: parts[0], Schema: parts[1], Name: parts[2]}
}
