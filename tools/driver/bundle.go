package driver

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/plan"
	"rocky/resolve"
	"rocky/typecheck"
)

// Bundle is the output of one stage for a whole project, with all that the later stages need.
// It holds no secret, time or path of the machine, so equal inputs give equal bytes.
type Bundle struct {
	Stage   Stage
	Project Frozen
	Models  []Bundled
	// Diagnostics holds what every stage so far has found.
	Diagnostics diag.List

	Graph    *resolve.Graph
	GraphKey artifacts.Key
	Planned  *Planned
	Scripts  []*emit.Script
}

// Frozen is what the stages need of a project, beside its models.
type Frozen struct {
	Adapter, Destination, Environment string
	// Database is the name under which the driver remembers the warehouse's catalog.
	Database                 string
	Dialect, Catalog, Schema string
	Placement                config.Placement

	TargetDialect string
	Allow         []string
	Levels        []Level

	// Files holds the contracts and the macros.
	Files     []diag.File
	Functions []string

	// Seed is the catalog that --with-seed gives. Seeded and Scans are what the project's data files tell.
	Seed, Seeded *resolve.Catalog
	Scans        []resolve.Relation // each named by its read

	Rules plan.Rules
}

// Level is the severity that the project gives to a lint.
type Level struct {
	Code  diag.Code
	Level diag.Level
}

// Bundled is one model.
type Bundled struct {
	*parse.Model
	Query     *parse.Body
	Described *parse.Notes
	Contract  string // one of the project's files
	// Foreign is set if the model belongs to another pipeline than the one asked for.
	Foreign bool
	// Added holds the tests that its pipeline asks for.
	Added    []plan.Test
	CheckKey artifacts.Key
	Checked  *typecheck.Model
}

// Planned is a plan, with what it was made from.
type Planned struct {
	Selected plan.Selection
	Options  plan.Options
	// Observed is set if the plan was made for a given state of the warehouse, and not for an empty one.
	Observed bool
	Plan     *plan.Plan
}

// Observed is a warehouse at one moment.
type Observed struct {
	Destination string
	Catalog     *resolve.Catalog
	State       *plan.State
}

// Code implements [artifacts.Value].
func (b *Bundle) Code(c *artifacts.Codec) {
	if artifacts.Int(c, &b.Stage); b.Stage >= Exec {
		c.Fail()
	}
	b.Project.Code(c)
	artifacts.Slice(c, &b.Models, (*Bundled).Code)
	b.Diagnostics.Code(c)
	artifacts.Optional(c, &b.Graph, (*resolve.Graph).Code)
	artifacts.Hash(c, &b.GraphKey)
	artifacts.Optional(c, &b.Planned, (*Planned).Code)
	artifacts.Slice(c, &b.Scripts, func(s **emit.Script, c *artifacts.Codec) { artifacts.Optional(c, s, (*emit.Script).Code) })
}

// Code implements [artifacts.Value].
func (f *Frozen) Code(c *artifacts.Codec) {
	for _, text := range []*string{&f.Adapter, &f.Destination, &f.Environment, &f.Database, &f.Dialect, &f.Catalog, &f.Schema, &f.TargetDialect} {
		c.String(text)
	}
	f.Placement.Code(c)
	c.Strings(&f.Allow)
	artifacts.Slice(c, &f.Levels, func(l *Level, c *artifacts.Codec) {
		c.String((*string)(&l.Code))
		c.String((*string)(&l.Level))
	})
	artifacts.Slice(c, &f.Files, (*diag.File).Code)
	c.Strings(&f.Functions)
	artifacts.Optional(c, &f.Seed, (*resolve.Catalog).Code)
	artifacts.Optional(c, &f.Seeded, (*resolve.Catalog).Code)
	artifacts.Slice(c, &f.Scans, (*resolve.Relation).Code)
	f.Rules.Code(c)
}

// Code implements [artifacts.Value].
func (m *Bundled) Code(c *artifacts.Codec) {
	artifacts.Optional(c, &m.Model, (*parse.Model).Code)
	artifacts.Optional(c, &m.Query, (*parse.Body).Code)
	artifacts.Optional(c, &m.Described, (*parse.Notes).Code)
	c.String(&m.Contract)
	c.Bool(&m.Foreign)
	artifacts.Slice(c, &m.Added, (*plan.Test).Code)
	artifacts.Hash(c, &m.CheckKey)
	artifacts.Optional(c, &m.Checked, (*typecheck.Model).Code)
}

// Code implements [artifacts.Value].
func (p *Planned) Code(c *artifacts.Codec) {
	artifacts.Slice(c, (*[]bool)(&p.Selected), func(selected *bool, c *artifacts.Codec) { c.Bool(selected) })
	p.Options.Code(c)
	c.Bool(&p.Observed)
	artifacts.Optional(c, &p.Plan, (*plan.Plan).Code)
}

// Code implements [artifacts.Value].
func (o *Observed) Code(c *artifacts.Codec) {
	c.String(&o.Destination)
	artifacts.Optional(c, &o.Catalog, (*resolve.Catalog).Code)
	artifacts.Optional(c, &o.State, (*plan.State).Code)
}

func freezeLevels(levels diag.Levels) (frozen []Level) {
	for _, code := range slices.Sorted(maps.Keys(levels)) {
		frozen = append(frozen, Level{code, levels[code]})
	}
	return frozen
}

// StageFile is a file that one stage command hands to another. One of its parts is set.
// Like the cache it can be made again, so only the build of rocky that wrote it reads it.
type StageFile struct {
	*Bundle
	*Observed
	tool string
}

const stageFileMark = "rocky stage file 1"

// Code implements [artifacts.Value].
func (f *StageFile) Code(c *artifacts.Codec) {
	mark := stageFileMark
	if c.String(&mark); mark != stageFileMark {
		c.Fail()
		return
	}
	if c.String(&f.tool); f.tool != toolIdentity() {
		c.Fail()
		return
	}
	artifacts.Optional(c, &f.Bundle, (*Bundle).Code)
	artifacts.Optional(c, &f.Observed, (*Observed).Code)
}

// Writer names the stage command that wrote the file.
func (f *StageFile) Writer() string {
	if f.Bundle == nil {
		return "observe"
	}
	return f.Stage.String()
}

// Write makes the file in one step, so that a build system never sees a part of it.
func (f StageFile) Write(path string) error {
	mark := stageFileMark
	if err := CheckOutput(path, string(artifacts.Append(nil, artifacts.CodeFunc(func(c *artifacts.Codec) { c.String(&mark) })))); err != nil {
		return err
	}
	f.tool = toolIdentity()
	// An observation is made on every build, and must start the later stages only if it differs.
	if f.Observed != nil {
		if old, err := ReadStageFile(path, f.Writer()); err == nil && artifacts.DigestOf(old) == artifacts.DigestOf(&f) {
			return nil
		}
	}
	if err := artifacts.WriteFile(path, &f); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// CheckOutput refuses to replace a file that does not start as such an output does. It may be the config or the warehouse.
func CheckOutput(path, start string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to lose, or else writing will fail too
	}
	defer file.Close() //nolint:errcheck // it was only read
	head, err := io.ReadAll(io.LimitReader(file, int64(len(start))))
	if err != nil || !strings.HasPrefix(start, string(head)) {
		return fmt.Errorf("%s is not an earlier output of this kind; name another file, or delete it first", path)
	}
	return nil
}

// ReadStageFile loads the output of a stage command. If writer is not empty, it must be that one's.
func ReadStageFile(path, writer string) (*StageFile, error) {
	f := new(StageFile)
	switch err := artifacts.ReadFile(path, f); {
	case f.tool != "" && f.tool != toolIdentity():
		return nil, fmt.Errorf("%s was written by another build of rocky; run the stages again from the first", path)
	case errors.Is(err, artifacts.ErrMalformed):
		return nil, fmt.Errorf("%s is damaged, or is not the output of `rocky stage`", path)
	case err != nil:
		return nil, err
	case writer != "" && f.Writer() != writer:
		return nil, fmt.Errorf("%s is the output of `rocky stage %s`, and that of `rocky stage %s` is needed", path, f.Writer(), writer)
	}
	return f, nil
}
