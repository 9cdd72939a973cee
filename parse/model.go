package parse

import (
	"slices"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// Model is what the whole project needs to know of one model. It is small, and names the rest by digest.
type Model struct {
	Interface
	Options   *config.Strategy // nil where the strategy has none
	Tags      []Tag            // by key
	Freshness *config.Freshness
	Variables []string // those that its SQL reads
	HasTests  bool
	Hooks     *config.Statements // nil if it has none
	Skip      SkipRule
	// Misconfigured is set if its config has a mistake, so that its name and target are only guesses.
	Misconfigured bool

	Diagnostics diag.List

	InterfaceDigest artifacts.Digest
	Body, Notes     artifacts.Digest
}

// Interface is the part of a model that shapes the graph, or what may be done with it. It holds no span, so most edits leave it alone.
type Interface struct {
	Name     string
	Path     string
	Strategy string
	Target   ident.Table // where the chosen environment builds it
	// HomeSchema is the schema that it declares, where an environment moves it to another.
	HomeSchema string
	Reads      []ident.Path // each relation that it names, once
	Scans      []Scan       // those of the reads that may be of local files
	DependsOn  []string
	// Keys are the sets of columns that its config declares unique.
	Keys [][]string
}

// SkipRule is what a model's config tells --skip-unchanged.
type SkipRule uint8

// The rules. With none, the query decides.
const (
	NeverSkip SkipRule = iota + 1
	Deterministic
)

func skipRule(skip config.Skip) SkipRule {
	switch {
	case skip.Eligible != nil && !*skip.Eligible, skip.Deterministic != nil && !*skip.Deterministic:
		return NeverSkip
	case skip.Deterministic != nil:
		return Deterministic
	}
	return 0
}

// Tag is one of a model's [tags].
type Tag struct{ Key, Value string }

// IsEphemeral reports whether the model is inlined in its readers instead of being stored.
func (m *Interface) IsEphemeral() bool { return m.Strategy == config.Ephemeral }

// ScanOf returns the scan that a read may be, or nil.
func (m *Interface) ScanOf(read int32) *Scan {
	if i, found := slices.BinarySearchFunc(m.Scans, read, func(s Scan, read int32) int { return int(s.Read - read) }); found {
		return &m.Scans[i]
	}
	return nil
}

// Code implements [artifacts.Value].
func (m *Interface) Code(c *artifacts.Codec) {
	c.String(&m.Name)
	c.String(&m.Path)
	c.String(&m.Strategy)
	m.Target.Code(c)
	c.String(&m.HomeSchema)
	artifacts.Slice(c, &m.Reads, (*ident.Path).Code)
	artifacts.Slice(c, &m.Scans, (*Scan).Code)
	c.Strings(&m.DependsOn)
	artifacts.Slice(c, &m.Keys, func(key *[]string, c *artifacts.Codec) { c.Strings(key) })
}

// Code implements [artifacts.Value].
func (m *Model) Code(c *artifacts.Codec) {
	m.Interface.Code(c)
	artifacts.Optional(c, &m.Options, (*config.Strategy).Code)
	artifacts.Slice(c, &m.Tags, func(t *Tag, c *artifacts.Codec) {
		c.String(&t.Key)
		c.String(&t.Value)
	})
	artifacts.Optional(c, &m.Freshness, (*config.Freshness).Code)
	c.Strings(&m.Variables)
	c.Bool(&m.HasTests)
	artifacts.Int(c, &m.Skip)
	artifacts.Optional(c, &m.Hooks, (*config.Statements).Code)
	c.Bool(&m.Misconfigured)
	m.Diagnostics.Code(c)
	artifacts.Hash(c, &m.InterfaceDigest)
	artifacts.Hash(c, &m.Body)
	artifacts.Hash(c, &m.Notes)
}
