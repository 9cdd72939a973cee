// Package parse is the first stage. From one model's files it makes the model's effective config,
// its query, and the relations that the query names.
//
// It reads no other model, so only a change to the model's own files, to what it inherits,
// or to a variable or a macro that it mentions runs it again.
package parse

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/parse/dialect"
	"rocky/parse/dsl"
	"rocky/parse/ident"
	"rocky/parse/macro"
	"rocky/parse/sql"
)

// Settings is what rocky.toml and the chosen environment mean for every model.
type Settings struct {
	Dialect *dialect.Dialect
	// Catalog and Schema are where the warehouse puts and finds a table that names neither.
	Catalog, Schema string
	Placement       config.Placement
}

// Hash implements [artifacts.Inputs].
func (s *Settings) Hash(h *artifacts.Hasher) {
	h.String("dialect", s.Dialect.Name)
	h.String("catalog", s.Catalog)
	h.String("schema", s.Schema)
	h.Value("env", &s.Placement)
}

// Inputs holds everything that [Parse] may read.
type Inputs struct {
	Source  diag.File
	Sidecar diag.File // with no path if there is none
	// Unreadable says why either file has no text.
	Unreadable diag.List
	Folder     *config.Folder
	Settings   *Settings
	Macros     *macro.Library
	Bindings   Bindings // for all that [Mentioned] finds in the files
}

// Hash implements [artifacts.Inputs].
func (in *Inputs) Hash(h *artifacts.Hasher) {
	h.Value("source", &in.Source)
	h.Value("sidecar", &in.Sidecar)
	h.Value("unreadable", &in.Unreadable)
	h.Value("bindings", &in.Bindings)
	front, _ := frontMatter(in.Source)
	in.Folder.Hash(h, config.MayUseNamed(in.Sidecar.Text) || config.MayUseNamed(front.Text()))
	in.Settings.Hash(h)
	if in.Macros != nil {
		in.Macros.Hash(h, in.Source.Text)
		filled := substitute(in.Source.Text, sql.Options{Dialect: in.Settings.Dialect}, in.Bindings.lookup(RunVariable))
		in.Macros.Hash(h, string(filled.Text)) // a variable's value may hold a call
	}
}

// Parse never fails: a model with mistakes still has a name and a target, so that its readers
// are checked too. The caller fills in the model's digests of the body and the notes as it stores them.
func Parse(in *Inputs) (*Model, *Body, *Notes) {
	body := &Body{File: in.Source, SQL: in.Source.Text}
	document, problems := splitConfig(in, body)
	settings, configProblems := in.Folder.Configure(document, in.Bindings.lookup(EnvVariable))
	m := newModel(in, settings)
	m.Diagnostics = slices.Concat(in.Unreadable, problems, configProblems)
	m.checkNames(document)
	if m.Hooks != nil && m.IsEphemeral() {
		m.Diagnostics = append(m.Diagnostics, diag.New(diag.BadConfig, document.Locate("hooks"), "an ephemeral model is never built, so its hooks would never run"))
	}
	m.Misconfigured = len(m.Diagnostics) > 0

	body.Placeholders = config.IsIncremental(m.Strategy)
	if body.Broken = len(in.Unreadable)+len(problems) > 0; !body.Broken {
		m.parseBody(in, settings, body)
	}
	m.fillHooks(in, document)
	m.InterfaceDigest = artifacts.DigestOf(&m.Interface)
	return m, body, newNotes(document, settings)
}

// Stem returns the name of a model's file without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func newModel(in *Inputs, settings *config.Model) *Model {
	stored := func(name string) string { return in.Settings.Dialect.Case.Stored(ident.Of(name)) }
	name := cmp.Or(settings.Name, Stem(in.Source.Path))
	home := cmp.Or(settings.Target.Schema, in.Settings.Schema)
	m := &Model{
		Interface: Interface{
			Name:      name,
			Path:      in.Source.Path,
			Strategy:  settings.Strategy.Type,
			DependsOn: settings.DependsOn,
			Keys:      settings.Keys(),
			Target: ident.Table{
				Catalog: stored(cmp.Or(settings.Target.Catalog, in.Settings.Catalog)),
				Schema:  stored(in.Settings.Placement.Place(home)),
				Name:    stored(cmp.Or(settings.Target.Table, name)),
			},
		},
		Freshness: settings.Freshness,
		HasTests:  len(settings.Tests) > 0,
		Hooks:     settings.Hooks,
		Skip:      skipRule(settings.Skip),
	}
	if home = stored(home); home != m.Target.Schema {
		m.HomeSchema = home
	}
	if settings.Strategy.HasOptions() {
		m.Options = settings.Strategy
	}
	if len(settings.Tags) > 0 {
		for _, key := range slices.Sorted(maps.Keys(settings.Tags)) {
			m.Tags = append(m.Tags, Tag{key, settings.Tags[key]})
		}
	}
	return m
}

// checkNames refuses what no warehouse or file system could take for a name.
func (m *Model) checkNames(document config.Document) {
	locate := func(key string) diag.Location { return cmp.Or(document.Locate(key), diag.Location{File: m.Path}) }
	if strings.ContainsFunc(m.Name, unicode.IsControl) || strings.ContainsAny(m.Name, `/\`) || m.Name[0] == '.' {
		problem := diag.New(diag.BadConfig, locate("name"), "%q cannot name a model", m.Name)
		m.Diagnostics = append(m.Diagnostics, problem.WithHelp("a name holds no slash or control character, and starts with no dot"))
	} else if target := m.Target.String(); strings.ContainsFunc(target, unicode.IsControl) {
		m.Diagnostics = append(m.Diagnostics, diag.New(diag.BadConfig, locate("target"), "the target %q holds a control character", target))
	}
}

// fillHooks gives each @var in the model's hooks its value.
func (m *Model) fillHooks(in *Inputs, document config.Document) {
	if m.Hooks == nil {
		return
	}
	for _, statements := range [][]string{m.Hooks.Before, m.Hooks.After} {
		for i, statement := range statements {
			filled := substitute(statement, sql.Options{Dialect: in.Settings.Dialect, Placeholders: true}, in.Bindings.lookup(RunVariable))
			if m.Variables = append(m.Variables, filled.names...); filled.Map != nil {
				statements[i] = string(filled.Text)
			}
			for _, problem := range filled.problems {
				m.Diagnostics = append(m.Diagnostics, problem.At(document.Locate("hooks")))
			}
		}
	}
}

func (m *Model) parseBody(in *Inputs, settings *config.Model, body *Body) {
	report := func(problems []diag.Problem) bool {
		m.Diagnostics = append(m.Diagnostics, body.Report(problems)...)
		failed := slices.ContainsFunc(problems, func(p diag.Problem) bool { return p.Code.Severity() == diag.Error })
		body.Broken = body.Broken || failed
		return failed
	}
	options := sql.Options{Dialect: in.Settings.Dialect, Placeholders: body.Placeholders}
	if IsDSL(in.Source.Path) {
		text, origin, problems := dsl.Lower(body.SQL, options.Dialect)
		if report(problems) {
			return
		}
		body.rewrite(text, origin)
	}
	filled := substitute(body.SQL, options, in.Bindings.lookup(RunVariable))
	m.Variables = filled.names
	unfilled := report(filled.problems)
	if filled.Map != nil {
		body.rewrite(string(filled.Text), filled.Map)
	}

	tree, problems := sql.ParseQuery(body.SQL, options)
	reparse := func() {
		tree, problems = sql.ParseQuery(body.SQL, options)
		report(slices.DeleteFunc(problems, func(p diag.Problem) bool { return p.Code.Severity() != diag.Error })) // the first parse gave the warnings
	}
	if !unfilled && !report(problems) { // else they may follow from the value that is missing
		expansion, problems := macro.Expand(tree, in.Macros, options.Dialect)
		if report(problems); expansion != nil {
			body.rewrite(expansion.SQL, expansion.Origin)
			body.Inlined = expansion.Inlined
			reparse()
		}
		if added := addedColumns(settings, options.Dialect); !body.Broken && added != nil {
			first, later := tree.Queries()
			if later.Exists() { // from the end, so that the first keeps its place
				body.addColumns(later.Span(), added)
			}
			body.addColumns(first.Span(), added)
			reparse()
		}
	}
	body.tree = tree
	first, later := tree.Queries()
	if body.Outline = body.outline(first, options); later.Exists() {
		body.Later = body.outline(later, options)
	}
	m.Reads, m.Scans = body.findReads(options.Dialect)
}
