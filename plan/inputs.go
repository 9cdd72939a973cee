package plan

import (
	"slices"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/resolve"
	"rocky/typecheck"
)

// Compiled is a project after the stages up to lint.
type Compiled struct {
	Models   []*parse.Model
	Graph    *resolve.Graph
	GraphKey artifacts.Key
	Settings *parse.Settings
}

// Inputs holds everything that [Build] may read.
type Inputs struct {
	Compiled
	Selected Selection
	// State is nil for a plan that is only printed. Such a plan assumes an empty warehouse.
	State *State
	// Contracts holds the contracts by model, and Notes loads a model's tests. A printed plan reads neither.
	Contracts map[int32]diag.File
	Notes     func(model int32) *parse.Notes
	// Added holds, by model, the tests that its pipeline asks for.
	Added map[int32][]Test
	// Body and Schema are loaded only for incremental models, and for what is inlined in them.
	Body   func(model int32) *parse.Body
	Schema func(model int32) *typecheck.Schema
	Options
}

// Rules is what a project's environment and pipelines ask of every plan.
type Rules struct {
	Environment   string
	CreateSchemas bool
	Hooks         config.Statements
}

// Code implements [artifacts.Value].
func (r *Rules) Code(c *artifacts.Codec) {
	c.String(&r.Environment)
	c.Bool(&r.CreateSchemas)
	r.Hooks.Code(c)
}

// Options holds the choices of the user.
type Options struct {
	Rules
	// Adopt allows a model to replace a table that no run of ours built.
	Adopt bool
	// SkipTests allows a model to be published without its tests.
	SkipTests bool
	// FullRefresh allows models to discard the rows of earlier runs, and makes incremental ones do so.
	FullRefresh bool
	// SkipUnchanged leaves alone the models that would get the same rows again.
	SkipUnchanged bool
	// Scratch is for tables that will not last. Nothing is recorded of them, and no hook runs that could write another.
	Scratch    bool
	Route      Route
	Partitions Partitions
	// Now is the time of the run. Only snapshots, models with partitions and SkipUnchanged need it.
	Now time.Time
}

// Code implements [artifacts.Value].
func (o *Options) Code(c *artifacts.Codec) {
	o.Rules.Code(c)
	c.Bool(&o.Adopt)
	c.Bool(&o.SkipTests)
	c.Bool(&o.FullRefresh)
	c.Bool(&o.SkipUnchanged)
	c.Bool(&o.Scratch)
	o.Route.Code(c)
	o.Partitions.Code(c)
	now := o.Now.UnixMicro()
	if artifacts.Int(c, &now); c.Decoding() {
		o.Now = time.UnixMicro(now).UTC()
	}
}

// Hash implements [artifacts.Inputs].
func (in *Inputs) Hash(h *artifacts.Hasher) {
	options := in.Options
	if !in.SkipUnchanged {
		options.Now = time.Time{} // unless a model needs it
	}
	h.Digest("graph", artifacts.Digest(in.GraphKey))
	for i, m := range in.Models {
		h.Digest("", m.Body)
		h.Bool("", in.Selected[i])
		if in.SkipUnchanged {
			h.Digest("skip", m.Notes)
		}
		for _, test := range in.Added[int32(i)] {
			h.Value("test", &test)
		}
		if m.HasTests {
			h.Digest("tests", m.Notes)
		}
		if m.Hooks != nil {
			h.Value("hooks", m.Hooks)
		}
		if m.Options != nil && in.Selected[i] {
			h.Value("strategy", m.Options)
			h.Value("schema", in.Schema(int32(i)))
			if needsTime(m) {
				options.Now = in.Now
			}
		}
		if contract, has := in.Contracts[int32(i)]; has {
			h.Value("contract", &contract)
		}
	}
	if in.State != nil {
		h.Value("state", in.State)
		if slices.ContainsFunc(in.State.Relations, func(e Existing) bool { return e.Attached != nil }) {
			for model := range in.Selected.All() {
				h.Value("schema", in.Schema(model))
			}
		}
	}
	h.Value("options", &options)
}
