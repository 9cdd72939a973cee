package driver

import (
	"cmp"
	"context"
	"slices"

	"rocky/lint"
	"rocky/resolve"
)

// PortabilityTarget returns the warehouse that lint P001 holds the models to, or 0.
func (p *Project) PortabilityTarget() (lint.Warehouse, error) {
	return lint.WarehouseNamed(cmp.Or(p.Options.TargetDialect, p.Config.Portability.TargetDialect))
}

func (b *Build) lintAll(ctx context.Context) {
	target, err := b.PortabilityTarget()
	if err != nil {
		b.fail(err)
		return
	}
	settings := &lint.Settings{Dialect: b.Project.Settings.Dialect, Target: target, Allow: b.Config.Portability.Allow, Levels: b.Config.Lints}
	settingsKey := b.key(Lint, settings)
	if settingsKey != b.index.lintSettings {
		b.unvouched.Add(int64(len(b.units)))
	}
	var dirty []int32
	for i := range b.units {
		u, model := &b.units[i], int32(i)
		if u.crash != nil {
			continue
		}
		if !b.sameGraph || settingsKey != b.index.lintSettings || u.reparsed || u.rechecked || lint.NeedsConsumers(&u.checked) &&
			(u.otherReaders || slices.ContainsFunc(b.Graph.Children(model), func(child int32) bool { return b.units[child].usesChanged })) {
			dirty = append(dirty, model)
		}
	}
	b.index.lintSettings = settingsKey
	b.each(ctx, dirty, func(model int32) { b.lint(model, &lint.Inputs{Settings: settings, SettingsKey: settingsKey}) })
}

func (b *Build) lint(model int32, in *lint.Inputs) {
	u := &b.units[model]
	in.ModelKey, in.Strategy, in.Notes, in.NotesDigest = u.checkKey, u.model.Options, b.Notes(model), u.model.Notes
	in.Keyed = b.keyedParents(model)
	var children []int32
	// Nobody wrote the star of a pipeline's table, so nobody can list its columns.
	if _, generated := b.Expanded().Origins[u.model.Name]; !generated && lint.NeedsConsumers(&u.checked) {
		children = b.Graph.Children(model)
	}
	if b.behind { // their uses are of an earlier schema
		children = slices.DeleteFunc(slices.Clone(children), func(child int32) bool { return b.units[child].owed })
	}
	for _, child := range children {
		consumer := lint.Consumer{Name: b.Models[child].Name, UsesDigest: b.units[child].checked.UsesDigest}
		for read, link := range b.Graph.Nodes[child].Links {
			if link == (resolve.Link{Kind: resolve.ToModel, Index: model}) {
				consumer.Reads = append(consumer.Reads, int32(read))
			}
		}
		in.Consumers = append(in.Consumers, consumer)
	}
	key := b.key(Lint, in)
	if key == u.lintKey {
		return
	}
	if u.lintKey, u.linted = key, nil; b.store.Get(key, &u.linted) {
		return
	}
	in.Body, in.Model = b.Body(model), b.Checked(model)
	for i, child := range children {
		in.Consumers[i].Model = b.Checked(child)
	}
	if u.linted = lint.Run(in); b.Err() == nil {
		b.put(Lint, 1, key, &u.linted)
	}
}
