package project

import (
	"slices"
	"strings"

	"rocky/tools/dbt/jinja"
)

// Config is a node's effective settings. Keys have underscores where dbt also takes hyphens.
type Config struct{ *jinja.Dict }

func isHook(key string) bool { return key == "pre_hook" || key == "post_hook" || key == "sql_header" }

func configKey(written any) string {
	key := strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(jinja.Str(written), "+")), "-", "_")
	if alias := map[string]string{"project": "database", "catalog": "database", "dataset": "schema"}[key]; alias != "" {
		return alias
	}
	return key
}

// Apply lays a setting over those before it. Some kinds of setting add up.
func (c Config) Apply(written, value any) {
	key := configKey(written)
	if !isHook(key) && !slices.Contains([]string{"database", "schema", "target_database", "target_schema", "where"}, key) {
		jinja.Repr(value) // refuses a list that holds itself
		value = jinja.Clone(value)
	}
	added, isDict := value.(*jinja.Dict)
	switch {
	case key == "tags" || key == "pre_hook" || key == "post_hook":
		value = jinja.ListOf(slices.Concat(c.List(key), jinja.DictOf(key, value).List(key))...)
	case isDict && slices.Contains([]string{"meta", "column_types", "quoting", "grants", "contract", "docs", "persist_docs"}, key):
		value = c.Dict.Dict(key).Copy().Merge(added)
	}
	c.Set(key, value)
}

// Is reports whether a setting is true. One that is missing is the fallback.
func (c Config) Is(key string, fallback bool) bool {
	v := jinja.Peek(c.Get(key))
	if text, ok := v.(string); ok {
		return strings.EqualFold(strings.TrimSpace(text), "true")
	}
	return v == nil && fallback || jinja.Truth(v)
}

// layer evaluates and applies settings from YAML. Hooks stay templates, since they run with the node.
func (s *Scope) layer(c Config, settings *jinja.Dict, isSetting func(key string, value any) bool) {
	for key, value := range settings.All() {
		if isSetting != nil && !isSetting(jinja.Str(key), value) {
			continue
		}
		if !isHook(configKey(key)) {
			value = s.Evaluate(value)
		}
		c.Apply(key, value)
	}
}

// inherit applies what one package's dbt_project.yml says of a path.
func (s *Scope) inherit(c Config, from *Package, section string, fqn []string) {
	defer func(before bool) { s.onlyGivenVars = before }(s.onlyGivenVars)
	s.onlyGivenVars = true
	level := from.Settings.Dict(section)
	if section == "tests" && level == nil {
		level = from.Settings.Dict("data_tests")
	}
	for i := 0; level != nil; i++ {
		s.layer(c, level, func(key string, value any) bool {
			_, isFolder := value.(*jinja.Dict)
			return strings.HasPrefix(key, "+") || !isFolder && value != nil
		})
		if i == len(fqn) {
			return
		}
		level = level.Dict(fqn[i])
	}
}

// Configure gathers a node's settings in dbt's order. own applies those of its template.
func (s *Scope) Configure(n *Node, own func(Config)) Config {
	c := Config{new(jinja.Dict)}
	s.inherit(c, n.Package, n.Kind+"s", n.FQN())
	s.layer(c, n.Properties, func(key string, _ any) bool { return key == "meta" })
	s.layer(c, n.Properties.Dict("config"), nil)
	if own(c); n.Package != s.Project.Root() {
		s.inherit(c, s.Project.Root(), n.Kind+"s", n.FQN())
	}
	return c
}
