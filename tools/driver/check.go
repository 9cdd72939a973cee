package driver

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"rocky/artifacts/diag"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/workspace"
	"rocky/typecheck"
)

func (b *Build) resolve(ctx context.Context) {
	if !b.keepGraph() {
		b.link(ctx)
		b.describeSources()
	}
	b.sameGraph = b.sameGraph && (b.GraphKey == b.index.graph || b.markRelinked())
	b.earlyFindings = slices.Clone(b.Diagnostics)
}

func (b *Build) describeSources() {
	b.sourceSchemas = make([]func() *typecheck.Schema, len(b.Graph.Sources))
	for i := range b.Graph.Sources {
		b.sourceSchemas[i] = sync.OnceValue(func() *typecheck.Schema {
			return typecheck.SourceSchema(&b.Graph.Sources[i], b.Project.Settings.Dialect)
		})
	}
}

func (b *Build) checkAll(ctx context.Context) {
	b.matchContracts()
	if b.checkLayers(ctx); !b.inSession {
		b.confirmErrors(ctx)
	}
}

// checkLayers goes layer by layer, so that a change travels down only while it changes schemas.
func (b *Build) checkLayers(ctx context.Context) {
	var dirty []int32
	var done atomic.Int64
	for _, layer := range b.Graph.Layers {
		dirty = dirty[:0]
		for _, model := range layer {
			u := &b.units[model]
			edited := !b.sameGraph || u.reparsed || u.relinked || u.entry.contract != u.contractStamp()
			wasOwed := u.owed
			follows := wasOwed || slices.ContainsFunc(b.Graph.Parents(model), func(parent int32) bool { return b.units[parent].schemaChanged })
			if u.owed = follows && !edited && !b.mayFollow(checkCost); !u.owed && (edited || follows) {
				if dirty = append(dirty, model); wasOwed {
					b.relint(b.Graph.Parents(model))
				}
			}
		}
		b.unvouched.Add(int64(len(dirty)))
		done.Add(int64(len(layer) - len(dirty)))
		b.each(ctx, dirty, func(model int32) {
			b.check(model)
			b.Progress("checking", int(done.Add(1)), len(b.units))
		})
	}
}

func (b *Build) matchContracts() {
	if len(b.listing.Contracts) == 0 {
		return
	}
	unclaimed := maps.Clone(b.listing.Contracts)
	for i := range b.units {
		name := ident.Lower(b.Models[i].Name)
		b.units[i].contract = b.listing.Contracts[name]
		delete(unclaimed, name)
	}
	for name, contract := range unclaimed {
		stray := diag.New(diag.StrayContract, diag.Location{File: contract.Path}, "this contract is for %q, which is not a model", name)
		b.Diagnostics = append(b.Diagnostics, stray.WithHelp(diag.DidYouMean(name, b.Names())))
	}
}

// Contract returns a model's contract, or nil.
func (b *Build) Contract(model int32) *workspace.Contract {
	if len(b.listing.Contracts) == 0 {
		return nil
	}
	return b.listing.Contracts[ident.Lower(b.Models[model].Name)]
}

func (u *unit) contractStamp() workspace.Stamp {
	if u.contract == nil {
		return workspace.Stamp{}
	}
	return u.contract.Stamp
}

var openSchema = typecheck.Schema{Open: true}

// checkInputs returns what the key needs. [Build.runCheck] adds the rest.
func (b *Build) checkInputs(model int32) *typecheck.Inputs {
	u, links := &b.units[model], b.Graph.Nodes[model].Links
	in := &typecheck.Inputs{Dialect: b.Project.Settings.Dialect, BodyDigest: u.model.Body, Reads: make([]typecheck.Read, len(links))}
	for i, link := range links {
		switch link.Kind {
		case resolve.ToModel:
			in.Reads[i].SchemaDigest = b.units[link.Index].checked.SchemaDigest
		case resolve.ToSource:
			in.Reads[i].SchemaDigest = b.Graph.Sources[link.Index].Digest
		}
	}
	if u.contract != nil {
		in.Contract, in.Unreadable = b.Read(u.contract.Path)
	}
	return in
}

func (b *Build) runCheck(model int32, in *typecheck.Inputs) *typecheck.Model {
	for i := range in.Reads {
		in.Reads[i].Schema = b.ReadSchema(model, int32(i))
	}
	in.Body = b.Body(model)
	return typecheck.Check(in)
}

// ReadSchema returns the schema of one of the relations that a model reads.
func (b *Build) ReadSchema(model, read int32) *typecheck.Schema {
	switch link := b.Graph.Nodes[model].Links[read]; link.Kind {
	case resolve.ToModel:
		return &b.Checked(link.Index).Schema
	case resolve.ToSource:
		return b.sourceSchemas[link.Index]()
	}
	return &openSchema
}

func (b *Build) check(model int32) {
	if b.units[model].crash != nil {
		return
	}
	u, in := &b.units[model], b.checkInputs(model)
	u.entry.contract = u.contractStamp().Settled(b.listing.Taken)
	key := b.key(Typecheck, in)
	if key == u.checkKey {
		return
	}
	result := new(typecheck.Model)
	if !b.store.Get(key, result) {
		if result = b.runCheck(model, in); b.Err() == nil {
			b.put(Typecheck, 1, key, result)
		}
		if u.reparsed { // any other body may be in use by an earlier snapshot
			in.Body.ReleaseTree()
		}
	}
	u.rechecked, u.schemaChanged, u.usesChanged = true, result.SchemaDigest != u.checked.SchemaDigest, result.UsesDigest != u.checked.UsesDigest
	u.checkKey, u.checked, u.result = key, result.Summary, result
}

// Checked returns what the typecheck stage proved of a model. It runs the stage again if the store has lost that.
func (b *Build) Checked(model int32) *typecheck.Model {
	u := &b.units[model]
	u.checking.Lock()
	defer u.checking.Unlock()
	if u.result != nil {
		return u.result
	}
	if u.result = new(typecheck.Model); !b.store.Get(u.checkKey, u.result) {
		in := b.checkInputs(model)
		if u.result = b.runCheck(model, in); b.Err() == nil {
			b.store.Put(b.key(Typecheck, in), u.result)
		}
	}
	return u.result
}
