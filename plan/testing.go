package plan

import (
	"fmt"
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse/ident"
	"rocky/resolve"
)

// Tester plans the tests that run apart from any step, once the models are built.
type Tester struct{ p *planner }

// NewTester reads no selection from its inputs.
func NewTester(in *Inputs) Tester { return Tester{newPlanner(in)} }

// Needs returns the selected models, those in which their tests look, and the ancestors of both.
func (t Tester) Needs(selected Selection) Selection {
	needed := slices.Clone(selected)
	for model := range selected.All() {
		if !t.p.Models[model].HasTests {
			continue
		}
		for _, test := range t.p.Notes(model).Tests {
			if other, isModel := t.p.modelNamed(test.ToTable); isModel {
				needed[other] = true
			}
		}
	}
	for _, layer := range slices.Backward(t.p.Graph.Layers) {
		for _, model := range layer {
			for _, parent := range t.p.Graph.Parents(model) {
				needed[parent] = needed[parent] || needed[model]
			}
		}
	}
	return needed
}

// Assertions returns a model's [[tests]] and [[use_test]], as tests of the relation that holds its rows.
func (t Tester) Assertions(model int32, rows ident.Table) (tests []Test) {
	notes := t.p.Notes(model)
	for i, declared := range notes.Tests {
		test := Test{Test: declared, At: notes.LocateTest(i), Of: rows}
		if other, isModel := t.p.modelNamed(test.ToTable); isModel && other != model {
			test.To = t.p.Models[other].Target
		} else if !isModel && test.ToTable != "" {
			test.To = t.p.sourceNamed(test.ToTable)
			for _, move := range t.p.Route.Moved {
				if move.From.Schema == test.To.Schema && move.From.Name == test.To.Name {
					test.To = move.To
				}
			}
		}
		tests = append(tests, test)
	}
	return tests
}

// Mock is an input of a model that a unit test replaces.
type Mock struct {
	// Ref is a model's name, or the end of a relation's.
	Ref     string
	Fixture ident.Table
	// Model and Source are set by [Tester.Mocked]. The first is -1 for a source.
	Model  int32
	Source *resolve.Source
}

// Mocked returns the query of a model's first build, reading fixtures in place of some inputs.
// It looks for those inputs in the model, and in the ephemeral models that are inlined in it.
func (t Tester) Mocked(model int32, mocks []Mock) (Query, error) {
	p := t.p
	p.plan.Refusals = nil
	mockOf := func(link resolve.Link) int {
		return slices.IndexFunc(mocks, func(mock Mock) bool { return t.answersTo(link, mock.Ref) })
	}
	inline := func(parent int32) bool {
		return p.Models[parent].IsEphemeral() && mockOf(resolve.Link{Kind: resolve.ToModel, Index: parent}) < 0
	}
	var inputs []string
	replaced := make([]*resolve.Link, len(mocks))
	var ambiguous error
	mocked := func(model int32) Part {
		part := p.part(model, inline)
		p.previewPart(model, &part)
		for read, link := range p.Graph.Nodes[model].Links {
			inputs = append(inputs, p.Models[model].Reads[read].String())
			if i := mockOf(link); i >= 0 {
				if replaced[i] != nil && *replaced[i] != link {
					ambiguous = fmt.Errorf("several inputs answer to %q; add the schema", mocks[i].Ref)
				}
				part.Reads[read], replaced[i] = Read{Table: mocks[i].Fixture}, &link
			}
		}
		return part
	}
	var q Query
	p.walkReads(model, inline, func(parent int32) { q.Inlined = append(q.Inlined, mocked(parent)) })
	q.Main = mocked(model)
	for i, link := range replaced {
		switch {
		case link == nil:
			return q, fmt.Errorf("%q is no input of the model, or is given twice; %s", mocks[i].Ref, diag.Choices(mocks[i].Ref, slices.Values(inputs)))
		case link.Kind == resolve.ToModel:
			mocks[i].Model = link.Index
		default:
			mocks[i].Model, mocks[i].Source = -1, &p.Graph.Sources[link.Index]
		}
	}
	if p.plan.Refusals != nil {
		return q, p.plan.Refusals
	}
	return q, ambiguous
}

func (t Tester) answersTo(link resolve.Link, ref string) bool {
	if link.Kind == resolve.ToModel {
		model, found := t.p.modelNamed(ref)
		return found && model == link.Index
	}
	if link.Kind != resolve.ToSource {
		return false
	}
	source := &t.p.Graph.Sources[link.Index]
	return slices.ContainsFunc([]string{source.Written, source.Relation.Name.String()}, func(name string) bool {
		start := len(name) - len(ref)
		return ref != "" && start >= 0 && ident.EqualFold(name[start:], ref) && (start == 0 || name[start-1] == '.')
	})
}
