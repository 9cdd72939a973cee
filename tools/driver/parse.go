package driver

import (
	"context"
	"fmt"
	"sync/atomic"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/resolve"
	"rocky/tools/workspace"
)

func (b *Build) parseAll(ctx context.Context) {
	shared := b.index.context
	if !b.keepsShared {
		if shared = b.readFolders(); b.through > Resolve || b.withSeeds {
			b.readSeedFiles()
		}
	}
	b.sharedFindings = len(b.Diagnostics)
	if shared != b.index.context { // the shared file's own findings come first
		b.budget = 0
	}
	var dirty []int32
	for i := range b.units {
		u := &b.units[i]
		unchanged := u.source == u.files.Source.Stamp && u.sidecar == u.files.Sidecar.Stamp && u.source.Size >= 0 && u.source != workspace.Stamp{}
		edited, follows := !unchanged || !u.bindings.Current(b.variable), u.unparsed || shared != b.index.context
		if u.unparsed = follows && !edited && !b.mayFollow(parseCost); !u.unparsed && (edited || follows) {
			dirty = append(dirty, int32(i))
		}
	}
	b.index.context = shared
	b.unvouched.Add(int64(len(dirty)))
	var done atomic.Int64
	b.each(ctx, dirty, func(model int32) {
		b.parse(&b.units[model])
		b.Progress("parsing", int(done.Add(1)), len(dirty))
	})
}

// readFolders reads the files that models share, and returns the key of those and the settings.
func (b *Build) readFolders() artifacts.Key {
	b.folders = make([]*config.Folder, len(b.listing.Folders))
	for i, folder := range b.listing.Folders {
		var files []diag.File
		var unreadable diag.List
		for _, path := range folder.Files {
			file, problems := b.Read(path)
			files, unreadable = append(files, file), append(unreadable, problems...)
		}
		inner, problems := b.folder(folder.Parent).Extend(files, b.Options.Env)
		inner.Broken = inner.Broken || unreadable != nil
		b.folders[i], b.Diagnostics = inner, append(append(b.Diagnostics, unreadable...), problems...)
	}
	macros := b.readMacros()
	return b.key(Parse, artifacts.HashFunc(func(h *artifacts.Hasher) {
		h.Digest("macros", macros)
		b.Project.Settings.Hash(h)
		for i, folder := range b.folders {
			h.String("folder", b.listing.Folders[i].Files[0])
			folder.Hash(h, true)
		}
	}))
}

var noFolder config.Folder

func (b *Build) folder(index int) *config.Folder {
	if index < 0 {
		return &noFolder
	}
	return b.folders[index]
}

func (b *Build) parseInputs(u *unit) *parse.Inputs {
	in := &parse.Inputs{Folder: b.folder(u.files.Folder), Settings: b.Project.Settings, Macros: b.macros}
	if u.files.Source.Stamp == workspace.Unsettled {
		in.Source = b.extra.File
		in.Sidecar = diag.File{Path: b.extra.File.Path, Text: fmt.Sprintf("name = %q\nstrategy.type = %q", resolve.PartOf(b.extra.Within), config.Ephemeral)}
	} else if in.Source, in.Unreadable = b.Read(u.files.Source.Path); u.files.Sidecar.Path != "" {
		var problems diag.List
		in.Sidecar, problems = b.Read(u.files.Sidecar.Path)
		in.Unreadable = append(in.Unreadable, problems...)
	}
	in.Bindings = parse.Mentioned(in.Source, in.Sidecar, b.variable)
	return in
}

func (b *Build) parse(u *unit) {
	in := b.parseInputs(u)
	u.source, u.sidecar = u.files.Source.Stamp.Settled(b.listing.Taken), u.files.Sidecar.Stamp.Settled(b.listing.Taken)
	if u.bindings = in.Bindings; in.Unreadable != nil { // the cause may lie outside the file
		u.source = workspace.Unsettled
	}
	key := b.key(Parse, in)
	if key == u.parseKey {
		return
	}
	u.parseKey, u.reparsed, u.model, u.body, u.notes = key, true, parse.Model{}, nil, nil
	if !b.store.Get(key, &u.model) {
		b.runParse(u, in, &u.model)
		b.put(Parse, 1, key, &u.model)
	}
}

func (b *Build) runParse(u *unit, in *parse.Inputs, into *parse.Model) {
	var model *parse.Model
	model, u.body, u.notes = parse.Parse(in)
	model.Body, model.Notes = b.store.PutContent(u.body), b.store.PutContent(u.notes)
	*into = *model
}

// Body returns a model's query.
func (b *Build) Body(model int32) *parse.Body {
	u := &b.units[model]
	return loadPart(b, u, &u.body, u.model.Body)
}

// Notes returns what a model's config says to people.
func (b *Build) Notes(model int32) *parse.Notes {
	u := &b.units[model]
	return loadPart(b, u, &u.notes, u.model.Notes)
}

// loadPart takes a part of a parsed model from the store, or parses the model again if the store has lost it.
func loadPart[T any, P interface {
	*T
	artifacts.Value
}](b *Build, u *unit, part *P, digest artifacts.Digest) P {
	u.mu.Lock()
	defer u.mu.Unlock()
	if *part != nil {
		return *part
	}
	if *part = new(T); b.store.Get(digest.Key(), *part) {
		return *part
	}
	var again parse.Model
	if b.runParse(u, b.parseInputs(u), &again); again.Body != u.model.Body || again.Notes != u.model.Notes {
		b.fail(fmt.Errorf("%s changed while it was being compiled; run the command again", u.model.Path))
		u.body = &parse.Body{Broken: true}
	}
	return *part
}
