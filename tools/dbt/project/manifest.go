package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rocky/tools/dbt/jinja"
)

// Resolved is what a manifest knows of a node beyond its files.
type Resolved struct {
	Config Config
	Location
	// Compiled is dbt's SQL, if it compiled the node. With Inlined it holds the ephemeral models that it reads.
	Compiled string
	Inlined  bool
	// Parents are unique ids.
	ID      string
	Parents []string
}

// settings decodes a JSON object when it is needed, with its keys in order.
type settings struct{ text string }

func (s *settings) UnmarshalJSON(text []byte) error {
	s.text = string(text)
	return nil
}

func (s settings) dict() *jinja.Dict {
	value, _ := parseJSON(s.text) // a missing object is an empty one
	dict, _ := value.(*jinja.Dict)
	return cmp.Or(dict, new(jinja.Dict))
}

func parseJSON(text string) (any, error) {
	if !json.Valid([]byte(text)) {
		return nil, errors.New("the text is not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decodeJSON(decoder), nil
}

// decodeJSON reads one value of a valid text.
func decodeJSON(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case json.Number:
		if whole, err := token.Int64(); err == nil {
			return int(whole)
		}
		x, _ := token.Float64()
		return x
	case json.Delim:
		var items []any
		for decoder.More() {
			items = append(items, decodeJSON(decoder))
		}
		if _, _ = decoder.Token(); token == '{' {
			return jinja.DictOf(items...)
		}
		return jinja.ListOf(items...)
	}
	return token
}

type manifest struct {
	Metadata struct {
		DbtVersion string `json:"dbt_version"`
		Adapter    string `json:"adapter_type"`
	}
	Nodes, Sources, Macros map[string]*manifestNode
	Disabled               map[string][]*manifestNode
	UnitTests              map[string]settings `json:"unit_tests"`
	Exposures, Metrics     map[string]settings
	SemanticModels         map[string]settings `json:"semantic_models"`
	SavedQueries           map[string]settings `json:"saved_queries"`
}

type manifestNode struct {
	Name, Schema, Alias, Identifier, Description string
	Database, Version                            any
	LatestVersion                                any `json:"latest_version"`
	FQN, Tags                                    []string
	Config, Columns, Quoting, Freshness, Meta    settings
	Constraints                                  json.RawMessage

	Kind          string                   `json:"resource_type"`
	Package       string                   `json:"package_name"`
	Path          string                   `json:"original_file_path"`
	Group         string                   `json:"source_name"`
	GroupMeta     settings                 `json:"source_meta"`
	LoadedAtField string                   `json:"loaded_at_field"`
	Raw           string                   `json:"raw_code"`
	Compiled      string                   `json:"compiled_code"`
	MacroSQL      string                   `json:"macro_sql"`
	Inlined       []struct{}               `json:"extra_ctes"`
	DependsOn     struct{ Nodes []string } `json:"depends_on"`
	Column        string                   `json:"column_name"`
	Test          *struct {
		Name, Namespace string
		Kwargs          settings
	} `json:"test_metadata"`
}

func parseManifest(text string) (*manifest, error) {
	m := new(manifest)
	if err := json.Unmarshal([]byte(text), m); err != nil {
		return nil, err
	}
	if m.Nodes == nil {
		return nil, errors.New("it has no nodes")
	}
	for _, nodes := range []map[string]*manifestNode{m.Nodes, m.Sources, m.Macros} {
		maps.DeleteFunc(nodes, func(_ string, n *manifestNode) bool { return n == nil })
	}
	return m, nil
}

// target is what the manifest shows of the one that it was made for.
func (m *manifest) target() *jinja.Dict {
	fields := new(jinja.Dict)
	if m == nil {
		return fields
	}
	fields.Set("type", m.Metadata.Adapter)
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		if n := m.Nodes[id]; n.Kind == Model {
			config := n.Config.dict()
			if !fields.Has("database") && config.Get("database") == nil && n.Database != nil {
				fields.Set("database", n.Database)
			}
			if !fields.Has("schema") && n.Schema != "" {
				fields.Set("schema", strings.TrimSuffix(n.Schema, "_"+config.Str("schema")))
			}
		}
	}
	return fields
}

// named returns a package that the manifest names, which need not be installed.
func (p *Project) named(name string) *Package {
	if name == "" {
		return p.Root()
	}
	if p.Package(name) == nil {
		p.Packages = append(p.Packages, &Package{Name: name, Macros: map[string]*Macro{}})
	}
	return p.Package(name)
}

func (p *Project) loadManifest(m *manifest) {
	p.DbtVersion = m.Metadata.DbtVersion
	for _, id := range slices.Sorted(maps.Keys(m.Macros)) {
		if macro := m.Macros[id]; macro.Package != "dbt" && macro.Package != "dbt_"+m.Metadata.Adapter {
			pkg := p.named(macro.Package)
			_ = pkg.Define(p.Place(pkg, macro.Path), macro.MacroSQL) // dbt has parsed it
		}
	}
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		p.loadNode(id, m.Nodes[id])
	}
	for _, id := range slices.Sorted(maps.Keys(m.Sources)) {
		p.loadSource(m.Sources[id])
	}
	for _, id := range slices.Sorted(maps.Keys(m.Disabled)) {
		for _, n := range m.Disabled[id] {
			if n != nil && n.Kind == "source" {
				p.loadSource(n)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(m.UnitTests)) {
		test := m.UnitTests[id].dict()
		p.UnitTests = append(p.UnitTests, UnitTest{p.named(test.Str("package_name")), test})
	}
	for i, others := range []map[string]settings{m.Exposures, m.Metrics, m.SemanticModels, m.SavedQueries} {
		for _, id := range slices.Sorted(maps.Keys(others)) {
			entry := others[id].dict()
			p.Others = append(p.Others, Other{singular(otherKinds()[i]), entry.Str("name"), entry})
		}
	}
}

// properties gives the node's descriptions the shape that they have in YAML.
func (n *manifestNode) properties() *jinja.Dict {
	columns := new(jinja.List)
	for _, column := range n.Columns.dict().All() {
		columns.Items = append(columns.Items, column)
	}
	constraints, _ := parseJSON(string(n.Constraints)) // most nodes have none
	return jinja.DictOf("description", n.Description, "columns", columns, "constraints", constraints)
}

func (p *Project) loadNode(id string, m *manifestNode) {
	pkg := p.named(m.Package)
	if m.Kind == "analysis" && pkg == p.Root() {
		p.Others = append(p.Others, Other{Kind: m.Kind, Name: m.Name})
	}
	if !slices.Contains([]string{Model, Seed, Snapshot, Test}, m.Kind) {
		return
	}
	versions, config := jinja.DictOf("own", m.Version, "latest", m.LatestVersion), Config{new(jinja.Dict)}
	for key, value := range m.Config.dict().All() {
		config.Apply(key, value)
	}
	if !config.Has("tags") {
		config.Apply("tags", jinja.Strings(m.Tags))
	}
	n := &Node{
		Kind: m.Kind, Name: m.Name, Package: pkg, Path: strings.ReplaceAll(m.Path, `\`, "/"), Line: 1, Code: m.Raw, Properties: m.properties(),
		Version: strings.TrimSuffix(versions.Str("own"), ".0"), LatestVersion: strings.TrimSuffix(versions.Str("latest"), ".0"),
		Resolved: &Resolved{config, Location{m.Database, m.Schema, cmp.Or(m.Alias, m.Name)}, m.Compiled, len(m.Inlined) > 0, id, m.DependsOn.Nodes},
	}
	if i := slices.IndexFunc(pkg.Files, func(f File) bool { return f.Path == n.Path }); i >= 0 {
		file := pkg.Files[i]
		if n.Folder = folderOf(file.Inner); n.Kind == Seed {
			n.Code = file.Text
		} else if n.Kind == Model && !n.IsPython() && n.Code != "" && strings.TrimSpace(file.Text) != strings.TrimSpace(strings.ReplaceAll(n.Code, "\r\n", "\n")) {
			p.problem(p.Place(pkg, n.Path), errors.New("it has changed since the manifest was made, and the manifest's SQL was imported; pass --no-manifest to import the file's"))
		}
	} else if _, inner, nested := strings.Cut(n.Path, "/"); nested {
		n.Folder = folderOf(inner)
	}
	if m.Test != nil {
		arguments := m.Test.Kwargs.dict()
		if call, found := strings.CutPrefix(arguments.Str("model"), "{{ get_where_subquery("); found {
			arguments.Set("model", strings.TrimSuffix(call, ") }}"))
		}
		n.Generic = &Generic{strings.TrimPrefix(m.Test.Namespace+"."+m.Test.Name, "."), cmp.Or(arguments.Str("column_name"), m.Column), arguments}
	}
	p.Nodes = append(p.Nodes, n)
}

func (p *Project) loadSource(m *manifestNode) {
	config := Config{m.Config.dict()}
	source := &Source{
		Package: p.named(m.Package), Group: m.Group, Name: m.Name, Enabled: config.Is("enabled", true), Quoting: m.Quoting.dict(),
		Location: Location{m.Database, m.Schema, cmp.Or(m.Identifier, m.Name)},
		Properties: m.properties().Merge(config.Dict).Merge(jinja.DictOf(
			"freshness", m.Freshness.dict(), "loaded_at_field", m.LoadedAtField, "meta", m.GroupMeta.dict().Merge(m.Meta.dict()))),
	}
	scope := p.NewScope(source.Package)
	if err := scope.Try(func() { source.findExternal(scope) }); err != nil {
		source.Err = fmt.Errorf("external_location: %w", err)
	}
	p.Sources = append(p.Sources, source)
}
