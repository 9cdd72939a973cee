// Package dbt turns a dbt project into a rocky project. It evaluates each node's Jinja in graph order, answers
// what the templates ask of the warehouse from the type checker, the seeds or a read-only look, and returns the
// files to write with a report of everything that did not carry over. It writes nothing but its cache.
//
// A result is reused while the project's files, the options and every answer from outside are the same.
package dbt

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"rocky/artifacts"
	"rocky/resolve"
	"rocky/tools/dbt/project"
	"rocky/tools/driver"
)

// Options says what to import, and how.
type Options struct {
	project.Options
	// OutputDir is where the files will go. Paths in them are taken from it.
	OutputDir string
	// MicrobatchAs is the strategy of a microbatch model that has a key: merge or time_interval.
	MicrobatchAs  string
	SkipUnitTests bool
	// KeepFolders puts each model in the folder that it had.
	KeepFolders bool
	// NoWarehouse forbids the read-only look.
	NoWarehouse bool
	// Vendor, if set, asks for the models of the installed packages alone.
	Vendor *Vendor
}

// Vendor says where the models of packages go in a rocky project that exists already.
type Vendor struct {
	Package, Schema string
	// Built is set if dbt built the tables before it compiled the manifest, so that its SQL saw their columns.
	Built bool
}

// Result is a rocky project, and the account of how it was made.
type Result struct {
	ProjectName, DbtVersion  string
	Adapter, OriginalAdapter string
	Files                    []File
	Models                   []Model
	Sources                  []Source
	Failures                 []Failure
	Warnings                 []Warning
	RequiredEnv              []string
	Counts                   Counts
	// Evaluated counts the nodes whose templates this call ran.
	Evaluated int `json:"-"`
}

// File is one file of the rocky project.
type File struct{ Path, Text string }

// Table is a table's full name.
type Table struct {
	Catalog string `json:"catalog"`
	Schema  string `json:"schema"`
	Name    string `json:"table"`
}

// Model is a model, a snapshot or a seed that was imported.
type Model struct {
	Name, Kind, Package, Description string
	Table                            Table
	// Frozen lists what was evaluated once, where dbt would on every run.
	Frozen      []string
	Tests       int
	HasContract bool
	// Columns is nil unless the type checker knows all their names. An unknown type is empty.
	Columns []resolve.Column
	// Clocked names the columns that come from the time of a run, so that no two builds agree in them.
	Clocked []string
}

// Source is a declared source table.
type Source struct {
	Name string `json:"name"`
	Table
	IsRead bool `json:"-"`
}

// Failure is a node that was not imported.
type Failure struct {
	Name       string   `json:"name"`
	Reason     string   `json:"reason"`
	Dependents []string `json:"dependents"`
	Table      Table    `json:"table"`
	// Garbled is set if the node gave SQL that is plainly wrong, where others only use what is not supported.
	Garbled bool `json:"garbled,omitempty"`
}

// The categories of [Warning].
const (
	UnsupportedTest    = "UnsupportedTest"
	UnsupportedSetting = "UnsupportedSetting"
	DroppedConstruct   = "DroppedConstruct"
	DroppedHook        = "DroppedHook"
	DroppedContract    = "DroppedContract"
	ChangedStrategy    = "ChangedStrategy"
	MissingParent      = "MissingParent"
	MissingTable       = "MissingTable"
	CompiledSQL        = "CompiledSQL"
	SeedValues         = "SeedValues"
	Unreadable         = "Unreadable"
	Profile            = "Profile"
)

// Warning is something to review.
type Warning struct {
	Model    string `json:"model"`
	Category string `json:"category"`
	Message  string `json:"message"`
	// Details is the same warning for a program, if it is of a kind that has a shape.
	Details map[string]any `json:"details,omitempty"`
}

// Counts are of what the project holds.
type Counts struct {
	Macros, Functions                     int
	Tests, TestsConverted, TestsAsQueries int
	UnitTests, UnitTestsConverted         int
	Disabled                              int
}

// Count returns the number of warnings of a category.
func (r *Result) Count(category string) int {
	return len(slices.DeleteFunc(slices.Clone(r.Warnings), func(w Warning) bool { return w.Category != category }))
}

// Import reads and translates a project. A node that cannot be translated is a failure in the result, not an error.
func Import(ctx context.Context, options Options, cache driver.Cache) (result *Result, err error) {
	outside := &outside{env: options.Env, now: options.Now}
	options.Env = outside.lookUp
	p, err := project.Open(options.Options)
	if err != nil {
		return nil, err
	}
	key := driver.OutsideKey("import-dbt", artifacts.HashFunc(func(h *artifacts.Hasher) {
		p.Hash(h)
		if options.Vendor == nil {
			h.String("place", relativePath(options.OutputDir, p.Root().Dir))
		}
		h.String("output", fmt.Sprint(options.MicrobatchAs, options.SkipUnitTests, options.KeepFolders, options.NoWarehouse, options.Vendor))
	}))
	store := artifacts.Open(cache.Packs())
	defer store.Close() //nolint:errcheck // a cache that cannot be written costs only time

	var stored storedImport
	if store.Get(key, &stored) && outside.stillHolds(ctx, p, stored.Answers) {
		return &stored.Result, nil
	}
	if err := p.Load(); err != nil {
		return nil, err
	}
	im := newImporter(ctx, p, options, outside)
	defer im.warehouse.close()
	if result = im.run(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	store.Put(key, &storedImport{*result, outside.answers()})
	return result, nil
}

type storedImport struct {
	Result  Result
	Answers []answer
}

// Code implements [artifacts.Value].
func (s *storedImport) Code(c *artifacts.Codec) {
	var report []byte
	files := s.Result.Files
	if s.Result.Files = nil; !c.Decoding() {
		report, _ = json.Marshal(s) // it is plain data
	}
	text := string(report)
	if c.String(&text); c.Decoding() && json.Unmarshal([]byte(text), s) != nil {
		c.Fail()
	}
	artifacts.Slice(c, &files, func(f *File, c *artifacts.Codec) {
		c.String(&f.Path)
		c.String(&f.Text)
	})
	s.Result.Files = files
}
