package plan

import (
	"slices"

	"rocky/artifacts"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/resolve"
)

// State is what a warehouse holds just before a run.
type State struct {
	// Schemas lists every schema of every catalog. Their Name is empty.
	Schemas   []ident.Table
	Relations []Existing
	// Contents and Unstable are known only for a run that skips what is unchanged.
	// The second has the sorted, lower-case names of the functions that the warehouse does not vouch for.
	Contents []Content
	Unstable []string
}

// Claim is the warehouse's record that a relation is ours to replace.
type Claim struct {
	// Model is the model or the file that it was built from.
	Model, Environment string
	// Inputs is a hash of all that its rows came from, and Version stands for those rows. Each is empty if it is not known.
	Inputs, Version string
}

// Code implements [artifacts.Value].
func (k *Claim) Code(c *artifacts.Codec) {
	for _, text := range []*string{&k.Model, &k.Environment, &k.Inputs, &k.Version} {
		c.String(text)
	}
}

// Existing is a table or a view in the warehouse. Its Kind is [Nothing] if it was dropped and left its claim.
type Existing struct {
	Name ident.Table
	Kind Kind
	// Owned is set if a run built it, or was told to adopt it.
	Owned bool
	Claim Claim
	// Records and Columns are known of a table that an incremental model has written.
	Records  []Record
	Columns  []resolve.Column
	Attached []Attachment
}

// SourceStrategy marks the records of the files that a [source] has loaded.
const SourceStrategy = "source"

func (e Existing) isOfModel() bool {
	return e.Owned && (e.Records == nil || config.IsIncremental(e.Records[0].Strategy))
}

// ChangeTo says how a target differs from what it was, in what a step rests on, or returns "". Its rows do not count.
func (e *Existing) ChangeTo(now Existing) string {
	switch {
	case e.Kind == Nothing && now.Kind != Nothing:
		return "was created"
	case e.Kind != now.Kind || e.Owned && !now.Owned:
		return "was dropped or replaced"
	case !slices.Equal(e.Columns, now.Columns):
		return "got other columns"
	case !slices.Equal(e.Attached, now.Attached):
		return "got other indexes or comments"
	case !slices.Equal(e.Records, now.Records) || e.Owned != now.Owned || e.Claim != now.Claim:
		return "was written by another run"
	}
	return ""
}

// Record says how some of a table's rows were built. The warehouse keeps it, and commits it with those rows.
type Record struct {
	Strategy string
	Logic    string // a hash of the model's tokens and keys
	// Partition is empty where the record is of the whole table.
	Partition string
	// Finished is set if the partition was built after it had ended.
	Finished bool
}

// Code implements [artifacts.Value].
func (r *Record) Code(c *artifacts.Codec) {
	c.String(&r.Strategy)
	c.String(&r.Logic)
	c.String(&r.Partition)
	c.Bool(&r.Finished)
}

// Code implements [artifacts.Value].
func (s *State) Code(c *artifacts.Codec) {
	artifacts.Slice(c, &s.Schemas, (*ident.Table).Code)
	artifacts.Slice(c, &s.Relations, func(e *Existing, c *artifacts.Codec) {
		e.Name.Code(c)
		artifacts.Int(c, &e.Kind)
		c.Bool(&e.Owned)
		e.Claim.Code(c)
		artifacts.Slice(c, &e.Records, (*Record).Code)
		artifacts.Slice(c, &e.Columns, codeColumn)
		artifacts.Slice(c, &e.Attached, (*Attachment).Code)
	})
	artifacts.Slice(c, &s.Contents, (*Content).Code)
	c.Strings(&s.Unstable)
}
