package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec/warehouse/duckdb"
	"rocky/parse/dialect"
	"rocky/tools/dbt/jinja"
)

const profilesFile = "profiles.yml"

// Target is one output of the profile.
type Target struct {
	Name string
	// Type is the warehouse that templates are evaluated for, and Original the one that the profile names.
	Type, Original string
	// Fields are evaluated. One that comes from the environment is live, and a secret is not read.
	Fields *jinja.Dict
}

// Database is the target's catalog.
func (t *Target) Database() string { return t.Fields.Str("database") }

// Dialect is that of its SQL. DuckDB's stands in for that of a warehouse which rocky does not know.
func (t *Target) Dialect() *dialect.Dialect { return cmp.Or(dialect.Named(t.Type), dialect.DuckDB) }

// IsSecret reports whether a name looks like that of a credential.
func IsSecret(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return c == '_' || c == '-' || c == '.' })
	for i, word := range words {
		switch word {
		case "password", "passwd", "pass", "pwd", "passphrase", "key", "apikey", "token", "pat", "keyfile", "credential", "credentials":
			if i == len(words)-1 || words[i+1] == "json" || words[i+1] == "id" {
				return true
			}
		case "secret", "secrets":
			return true
		}
	}
	return false
}

// LoadTargets is the part of [Project.Load] that reads the profile.
func (p *Project) LoadTargets() error { return p.loadTargets(nil) }

func (p *Project) loadTargets(m *manifest) error {
	p.Targets, p.Problems = nil, slices.DeleteFunc(p.Problems, func(problem Problem) bool { return problem.Place == profilesFile })
	scope := p.NewScope(p.Root())
	scope.onlyGivenVars = true
	profiles, err := parseMapping(p.profile)
	if err != nil {
		p.problem(profilesFile, fmt.Errorf("it is not valid YAML, so DuckDB stands in for its warehouse")) // the cause may quote a secret
	}
	settle := func(v any) (text string) {
		_ = scope.Try(func() { text = jinja.Str(jinja.Peek(scope.Evaluate(cmp.Or(v, "")))) }) // an empty name matches nothing
		return text
	}
	profile := profiles.Dict(settle(p.Root().Settings.Get("profile")))
	for name := range profiles.All() {
		if profile == nil && !p.Root().Settings.Has("profile") {
			profile = profiles.Dict(jinja.Str(name)).Copy()
		}
	}
	var names []string
	for name := range profile.Dict("outputs").All() {
		target := &Target{Name: jinja.Str(name), Fields: new(jinja.Dict)}
		for key, value := range profile.Dict("outputs").Dict(target.Name).All() {
			if err := scope.Try(func() { target.Fields.Set(key, scope.Evaluate(value)) }); err != nil && !IsSecret(jinja.Str(key)) {
				p.problem(profilesFile, fmt.Errorf("%s of the target %s: %w", key, target.Name, err))
			}
		}
		p.Targets, names = append(p.Targets, target), append(names, target.Name)
	}
	if p.HasProfile = names != nil; !p.HasProfile {
		p.Targets = []*Target{{Name: cmp.Or(p.Options.Target, "dev"), Fields: m.target()}}
	}
	chosen := slices.Index(names, cmp.Or(p.Options.Target, settle(profile.Get("target"))))
	if chosen < 0 && p.HasProfile && p.Options.Target != "" {
		return fmt.Errorf("the profile has no target %q; %s", p.Options.Target, diag.Choices(p.Options.Target, slices.Values(names)))
	}
	p.Target = p.Targets[max(chosen, 0)]
	for _, target := range p.Targets {
		target.complete(p.Adapter)
	}
	return nil
}

// complete gives the target the fields that dbt's adapters add.
func (t *Target) complete(adapter string) {
	f := t.Fields
	t.Original = strings.ToLower(cmp.Or(f.Str("type"), "duckdb"))
	t.Type = cmp.Or(adapter, t.Original)
	alias := func(key string, others ...string) {
		for _, other := range others {
			if f.Get(key) == nil && f.Has(other) {
				f.Set(key, f.Get(other))
			}
		}
	}
	alias("database", "dbname", "project", "catalog")
	alias("schema", "dataset")
	alias("user", "username")
	if t.Type == "duckdb" {
		if t.Original != "duckdb" || f.Str("path") == "" {
			f.Set("path", cmp.Or(f.Str("database"), "warehouse")+".duckdb")
		}
		if path := f.Str("path"); !f.Has("database") {
			f.Set("database", duckdb.CatalogName(strings.TrimPrefix(strings.TrimPrefix(path, ":memory:"), "md:")))
		}
	}
	if f.Get("schema") == nil {
		f.Set("schema", cmp.Or(t.Dialect().DefaultSchema, "main"))
	}
	alias("dbname", "database")
	alias("project", "database")
	alias("catalog", "database")
	alias("dataset", "schema")
	f.Merge(jinja.DictOf("name", t.Name, "target_name", t.Name, "type", t.Type, "database", f.Get("database"), "threads", cmp.Or(f.Get("threads"), 1)))
}
