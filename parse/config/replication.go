package config

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"rocky/artifacts/diag"
)

// Copying holds the settings of a replication pipeline.
type Copying struct {
	CopyRule
	MetadataColumns []struct {
		Name  string `toml:"name"`
		Type  string `toml:"type"`
		Value string `toml:"value"`
	} `toml:"metadata_columns"`
	PruneUnchanged bool            `toml:"prune_unchanged"`
	TableOverrides []TableOverride `toml:"table_overrides"`
}

// CopyRule says how a table is copied.
type CopyRule struct {
	Strategy          string   `toml:"strategy"`
	TimestampColumn   string   `toml:"timestamp_column"`
	MergeKeys         []string `toml:"merge_keys"`
	MergeKeysFallback []string `toml:"merge_keys_fallback"`
}

// TableOverride changes the rule for the tables that it matches.
type TableOverride struct {
	Match struct {
		Connector string `toml:"connector"`
		Table     string `toml:"table"` // a glob
	} `toml:"match"`
	Enabled *bool `toml:"enabled"`
	CopyRule
}

// Matches takes a source's ID and schema.
func (o *TableOverride) Matches(id, schema, table string) bool {
	matched, _ := path.Match(cmp.Or(o.Match.Table, "*"), table) // the pattern is checked
	return matched && slices.Contains([]string{"", id, schema}, o.Match.Connector)
}

// breadth is lowest for the overrides that name the most.
func (o *TableOverride) breadth() int {
	switch {
	case o.Match.Connector == "":
		return 2
	case o.Match.Table == "":
		return 1
	}
	return 0
}

// RuleFor takes each setting from the narrowest override that has it, and the last from the pipeline.
func (c *Copying) RuleFor(id, schema, table string) (rule CopyRule, enabled bool) {
	layers := slices.DeleteFunc(slices.Clone(c.TableOverrides), func(o TableOverride) bool { return !o.Matches(id, schema, table) })
	slices.SortStableFunc(layers, func(a, b TableOverride) int { return a.breadth() - b.breadth() })
	defaults := CopyRule{Strategy: Incremental, TimestampColumn: "_fivetran_synced"}
	var on *bool
	for _, layer := range append(layers, TableOverride{CopyRule: c.CopyRule}, TableOverride{CopyRule: defaults, Enabled: new(true)}) {
		on, rule.Strategy, rule.TimestampColumn = cmp.Or(on, layer.Enabled), cmp.Or(rule.Strategy, layer.Strategy), cmp.Or(rule.TimestampColumn, layer.TimestampColumn)
		if rule.MergeKeys == nil {
			rule.MergeKeys = layer.MergeKeys
		}
		if rule.MergeKeysFallback == nil {
			rule.MergeKeysFallback = layer.MergeKeysFallback
		}
	}
	return rule, *on
}

// SchemaPattern takes the names of source schemas apart.
type SchemaPattern struct {
	Prefix    string `toml:"prefix"`
	Separator string `toml:"separator"`
	// Components are names. One that ends in "..." takes all the segments that the others leave.
	Components []string `toml:"components"`
}

// Component is one named part of a schema's name.
type Component struct {
	Name     string
	Values   []string
	Variadic bool
}

// Names returns those of the components.
func (s *SchemaPattern) Names() (names []string) {
	for _, component := range s.Components {
		names = append(names, strings.TrimSuffix(component, "..."))
	}
	return names
}

// Parse takes a name that starts with the prefix.
func (s *SchemaPattern) Parse(schema string) (components []Component, err error) {
	segments := strings.Split(schema[len(s.Prefix):], s.Separator)
	found := len(segments)
	for _, written := range s.Components {
		name, variadic := strings.CutSuffix(written, "...")
		count := 1
		if variadic {
			count = max(1, found-len(s.Components)+1)
		}
		if count > len(segments) {
			break
		}
		components, segments = append(components, Component{name, segments[:count], variadic}), segments[count:]
	}
	if len(components) < len(s.Components) || len(segments) > 0 {
		return nil, fmt.Errorf("the schema %q has %d parts after its prefix, and the pattern has %s", schema, found, strings.Join(s.Components, ", "))
	}
	return components, nil
}

func placeholders() *regexp.Regexp { return regexp.MustCompile(`\{(\w+)(:[^}]*)?\}`) }

// FillTemplate replaces each {name} or {name:separator} that is a component, with its text after escape.
func FillTemplate(template string, components []Component, separator string, escape func(string) string) string {
	return placeholders().ReplaceAllStringFunc(template, func(marker string) string {
		name, pinned, isPinned := strings.Cut(marker[1:len(marker)-1], ":")
		i := slices.IndexFunc(components, func(c Component) bool { return c.Name == name })
		if i < 0 {
			return marker
		}
		if !isPinned {
			pinned = separator
		}
		return escape(strings.Join(components[i].Values, pinned))
	})
}

func (p *Project) checkReplication(pipeline *Pipeline) (problems diag.List) {
	need := func(holds bool, message string, key ...string) {
		if !holds {
			problems = append(problems, p.problem(append([]string{"pipeline", pipeline.name}, key...), "%s", message))
		}
	}
	if need(pipeline.Source != nil, "a replication pipeline needs a source with a schema_pattern"); problems != nil {
		return problems
	}
	pattern := &pipeline.Source.SchemaPattern
	need(pattern.Separator != "" && len(pattern.Components) > 0, "schema_pattern needs a separator and components", "source", "schema_pattern")
	need(strings.Count(strings.Join(pattern.Components, " "), "...") <= 1, `only one component can end in "..."`, "source", "schema_pattern", "components")
	need(pipeline.Target.SchemaTemplate != "", "the target of a replication pipeline needs a schema_template", "target")
	for key, template := range map[string]string{"catalog_template": pipeline.Target.CatalogTemplate, "schema_template": pipeline.Target.SchemaTemplate} {
		for _, match := range placeholders().FindAllStringSubmatch(template, -1) {
			need(slices.Contains(pattern.Names(), match[1]), fmt.Sprintf("%s is no component of the schema_pattern", match[0]), "target", key)
		}
	}
	for _, column := range pipeline.MetadataColumns {
		need(column.Name != "" && column.Type != "" && column.Value != "", "each metadata column needs a name, a type and a value", "metadata_columns")
	}
	strategies := []string{pipeline.Strategy}
	for _, override := range pipeline.TableOverrides {
		_, err := path.Match(override.Match.Table, "")
		need(err == nil && override.Match.Connector+override.Match.Table != "", "each table override needs a match.connector, or a valid glob as match.table", "table_overrides")
		strategies = append(strategies, override.Strategy)
	}
	for _, strategy := range strategies {
		problems = append(problems, p.document.oneOf(strategy, []string{"pipeline", pipeline.name, "strategy"}, Incremental, FullRefresh, Merge, View)...)
	}
	return problems
}
