// Package lint is the fourth stage. It finds SQL that is valid but likely to break, from one typed
// model, its config and what its consumers take from it.
// Each rule is a value in a file of its own.
//
// A consumer is part of the key only where a rule reads it, so most edits lint one model.
package lint

import (
	"fmt"
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/typecheck"
)

// Inputs holds everything that [Run] may read. The key needs only the keys and digests, so a
// caller can leave the body and the typed models out until it knows that the stage must run.
type Inputs struct {
	Settings *Settings
	// SettingsKey is the key of Settings, which every model shares.
	SettingsKey artifacts.Key
	Body        *parse.Body
	Model       *typecheck.Model
	// ModelKey is the typecheck stage's key, which covers the body too.
	ModelKey artifacts.Key
	// Strategy is nil where the model's strategy has no options.
	Strategy    *config.Strategy
	Notes       *parse.Notes
	NotesDigest artifacts.Digest
	Keyed       []Keyed
	// Consumers is needed only if [NeedsConsumers] says so.
	Consumers []Consumer
}

// Consumer is a model that reads the one being linted.
type Consumer struct {
	Name       string
	Reads      []int32 // those of its reads that are this model
	Model      *typecheck.Model
	UsesDigest artifacts.Digest
}

// NeedsConsumers reports whether any rule would look at a model's consumers.
func NeedsConsumers(model *typecheck.Summary) bool { return model.HasStar }

// Hash implements [artifacts.Inputs].
func (in *Inputs) Hash(h *artifacts.Hasher) {
	h.Digest("settings", artifacts.Digest(in.SettingsKey))
	h.Digest("model", artifacts.Digest(in.ModelKey))
	if in.Strategy != nil {
		h.Value("strategy", in.Strategy)
	}
	if in.Strategy != nil || len(in.Notes.Columns) > 0 || len(in.Notes.Tests) > 0 { // else no rule reads the config
		h.Digest("notes", in.NotesDigest)
	}
	for _, parent := range in.Keyed {
		h.Int(parent.Name, int(parent.Read))
		h.String("keys", fmt.Sprintf("%q", parent.Keys))
	}
	for _, consumer := range in.Consumers {
		h.Digest(consumer.Name, consumer.UsesDigest)
		for _, read := range consumer.Reads {
			h.Int("read", int(read))
		}
	}
}

// rule is one lint. It returns at once if it has nothing to look at, since it is called for every model.
type rule func(*Inputs) diag.List

var rules = []rule{notPortable, starConsumed, partialKey, mergeKey, timeColumn, timeWindow, firstPartition, watermark, strayPlaceholder, columnNotes}

// Run applies every rule, then the model's pragmas and the project's levels.
func Run(in *Inputs) (found diag.List) {
	for _, check := range rules {
		found = append(found, check(in)...)
	}
	if found == nil {
		return nil
	}
	allowed := pragmas(in)
	found = slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code.Adjustable() && allowed.has(string(d.Code)) })
	return in.Settings.Levels.Apply(found)
}
