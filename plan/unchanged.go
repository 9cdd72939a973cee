package plan

import (
	"cmp"
	"slices"

	"rocky/artifacts"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
)

// This file decides what --skip-unchanged may leave alone. A table's claim holds a hash of all that its rows came
// from: its logic, the versions of the models that it read, and the contents of everything else. Warehouses keep
// these hashes, so they must not depend on the version of the tool.

// Content is the rows of a relation that no version stands for.
type Content struct {
	Table ident.Table
	Scan  string // what follows FROM, for files
	// Digest changes with any value or column. It is empty if the relation could not be read.
	Digest string
}

// Code implements [artifacts.Value].
func (k *Content) Code(c *artifacts.Codec) {
	k.Table.Code(c)
	c.String(&k.Scan)
	c.String(&k.Digest)
}

// Unchanged is a selected model that gets no step.
type Unchanged struct {
	Model  string
	Target ident.Table
}

// Unversioned lists the contents that [State] must have for a plan to skip what is unchanged.
func Unversioned(in *Inputs) (contents []Content) {
	p := newPlanner(in)
	p.route()
	p.chooseSteps()
	seen := map[Content]bool{}
	for model := range p.used.All() {
		for _, link := range p.Graph.Nodes[model].Links {
			if content, needed := p.contentOf(link); needed && !seen[content] {
				seen[content], contents = true, append(contents, content)
			}
		}
	}
	return contents
}

func (p *planner) contentOf(link resolve.Link) (_ Content, needed bool) {
	switch link.Kind {
	case resolve.ToSource:
		source := &p.Graph.Sources[link.Index]
		if source.Scan != nil {
			return Content{Scan: source.Scan.From}, true
		}
		return Content{Table: source.Relation.Name}, source.Found
	case resolve.ToModel:
		target := p.Models[link.Index].Target
		existing := p.existing[p.fold.TableKey(target)]
		return Content{Table: target}, !p.used[link.Index] && (existing.Kind != Table || existing.Claim.Version == "")
	}
	return Content{}, false
}

// skipUnchanged takes the steps from the models whose inputs are those of their claim, and gives the others a new claim.
func (p *planner) skipUnchanged() {
	digests := map[Content]string{}
	for _, content := range p.State.Contents {
		digests[Content{Table: content.Table, Scan: content.Scan}] = content.Digest
	}
	p.versions = make([]version, len(p.Models))
	for _, layer := range p.Graph.Layers {
		for _, model := range layer {
			existing := p.existing[p.fold.TableKey(p.Models[model].Target)]
			if !p.used[model] {
				p.versions[model].Version = existing.Claim.Version
				continue
			}
			p.versions[model] = p.version(model, existing, digests)
			if m := p.Models[model]; p.versions[model].changed == "" && !m.IsEphemeral() {
				p.stepped[model], p.plan.Unchanged = false, append(p.plan.Unchanged, Unchanged{m.Name, m.Target})
			}
		}
	}
}

type version struct {
	Inputs, Version string
	// changed says why the model is built, or why the readers of an ephemeral one are.
	changed string
}

func (p *planner) version(model int32, existing Existing, digests map[Content]string) (v version) {
	m, inputs := p.Models[model], p.recipe(model)
	unsound := p.unskippable(model)
	for read, link := range p.Graph.Nodes[model].Links {
		var digest string
		if content, needed := p.contentOf(link); needed {
			digest = digests[content]
		} else if link.Kind == resolve.ToModel {
			digest = p.versions[link.Index].Version
		}
		if inputs.add(digest); digest == "" {
			unsound = cmp.Or(unsound, "nothing shows that "+m.Reads[read].String()+" is unchanged")
		}
	}
	if v.Inputs = inputs.sum(); unsound != "" {
		v.Inputs = ""
	}
	// What gathers rows, or may give others each time, can differ under the same inputs.
	if v.Version = v.Inputs; unsound != "" || config.IsIncremental(m.Strategy) {
		inputs.add(p.Now.Format(WindowLayout))
		v.Version = inputs.sum()
	}
	rebuilt := slices.IndexFunc(p.Graph.Parents(model), func(parent int32) bool { return p.versions[parent].changed != "" })
	switch {
	case unsound != "":
		v.changed = unsound
	case rebuilt >= 0:
		v.changed = p.Models[p.Graph.Parents(model)[rebuilt]].Name + " has changed"
	case m.IsEphemeral():
	case existing.Kind == Nothing || p.FullRefresh || existing.Claim.Inputs == "":
		v.changed = "no earlier build is known to have had the same inputs"
	case existing.Claim.Inputs != v.Inputs:
		v.changed = "its logic or the rows that it reads have changed"
	default:
		v.Version = existing.Claim.Version
	}
	return v
}

// recipe starts a hash with what the project says of a model, the checks that its rows passed included.
func (p *planner) recipe(model int32) *hashed {
	m, h := p.Models[model], new(hashed)
	h.add(m.Strategy, p.logic(model))
	if m.Options != nil {
		h.addValue(m.Options)
	}
	for _, read := range p.part(model, func(int32) bool { return false }).Reads {
		h.add(read.Table.String())
	}
	h.add(p.Contracts[model].Text)
	for _, test := range p.declaredTests(model) {
		h.addValue(&test.Test)
	}
	return h
}

// unskippable says why building a model again could do something, though nothing has changed.
func (p *planner) unskippable(model int32) string {
	switch m := p.Models[model]; {
	case m.Skip == parse.NeverSkip:
		return "its [skip] settings say so"
	case m.Strategy == config.Append:
		return "it adds its rows on every run"
	case m.Options != nil && m.Options.IsPartitioned():
		return "its partitions follow the clock"
	case m.Hooks != nil:
		return "it has hooks"
	case p.readsItself(model) || p.Body(model).HasLater():
		return "its rows depend on earlier runs"
	case m.Skip == parse.Deterministic:
		return ""
	}
	if cause := volatility(p.Body(model), p.Settings.Dialect, p.State.Unstable); cause != "" {
		return "it uses " + cause + ", which can give another result each time"
	}
	return ""
}
