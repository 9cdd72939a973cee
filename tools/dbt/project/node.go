package project

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"rocky/tools/dbt/jinja"
)

// The kinds of [Node].
const (
	Model    = "model"
	Seed     = "seed"
	Snapshot = "snapshot"
	Test     = "test"
)

// Node is something that dbt runs.
type Node struct {
	Kind, Name string
	Package    *Package
	// Path is its file's, and Folder is where that lies in the folder of its kind.
	Path, Folder string
	Line         int
	// Code is a template, Python or CSV.
	Code string
	// Version is set on each of a versioned model's nodes, which share a name.
	Version, LatestVersion string
	// Properties is its entry in a YAML file.
	Properties *jinja.Dict
	Generic    *Generic
	// Resolved is what dbt made of the node, if it comes from a manifest.
	Resolved *Resolved
}

// Generic is a use of a generic test.
type Generic struct {
	// Macro is its name, perhaps with a package before it.
	Macro  string
	Column string
	// Arguments include the model, as a call of ref or source.
	Arguments *jinja.Dict
}

// UnitTest is one entry of unit_tests.
type UnitTest struct {
	Package    *Package
	Properties *jinja.Dict
}

// FullName tells a node from the other versions of its model.
func (n *Node) FullName() string {
	if n.Version == "" {
		return n.Name
	}
	return n.Name + "_v" + strings.ReplaceAll(n.Version, ".", "_")
}

// IsPython reports whether the node is a Python model.
func (n *Node) IsPython() bool { return strings.EqualFold(path.Ext(n.Path), ".py") }

// FQN is the path by which dbt_project.yml configures the node.
func (n *Node) FQN() []string {
	fqn := slices.Concat([]string{n.Package.Name}, strings.FieldsFunc(n.Folder, func(c rune) bool { return c == '/' }))
	if n.Kind == Snapshot {
		fqn = append(fqn, stem(n.Path))
	}
	if fqn = append(fqn, n.Name); n.Version != "" {
		fqn = append(fqn, "v"+n.Version)
	}
	return fqn
}

// Macro is a definition, which is parsed when it is first called.
type Macro struct {
	Name    string
	Package *Package
	Parse   func() (*jinja.Macro, error)
}

func stem(file string) string {
	name := path.Base(file)
	for _, extension := range []string{".jinja", ".j2"} {
		name = strings.TrimSuffix(name, extension)
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

func extension(file string) string {
	return strings.ToLower(path.Ext(strings.TrimSuffix(strings.TrimSuffix(file, ".jinja"), ".j2")))
}

func folderOf(inner string) string { return strings.TrimSuffix(path.Dir(inner), ".") }

// Define adds the macros and generic tests of a text to a package.
func (pkg *Package) Define(place, text string) error {
	blocks, err := jinja.Blocks(place, text, "macro", "test", "materialization")
	for _, block := range blocks {
		name := map[string]string{"test": "test_", "materialization": "materialization_"}[block.Kind] + block.Name
		pkg.Macros[name] = &Macro{name, pkg, sync.OnceValues(func() (*jinja.Macro, error) { return block.Macro(place) })}
	}
	return err
}

// loadCode finds what a package defines outside YAML.
func (p *Project) loadCode(pkg *Package) {
	for _, file := range pkg.Files {
		place := p.Place(pkg, file.Path)
		node := Node{Kind: file.Role, Name: stem(file.Path), Package: pkg, Path: file.Path, Folder: folderOf(file.Inner), Line: 1, Code: file.Text}
		var blocks []jinja.Block
		var err error
		switch kind := file.Role + extension(file.Path); {
		case kind == "macro.sql" || kind == "test.sql" && strings.HasPrefix(file.Inner, "generic/"):
			err = pkg.Define(place, file.Text)
		case kind == "test.sql" && strings.HasPrefix(file.Inner, "fixtures/"):
		case kind == "model.sql" || kind == "model.py" || kind == "seed.csv" || kind == "test.sql":
			p.Nodes = append(p.Nodes, &node)
		case kind == "analysis.sql" && pkg == p.Root():
			p.Others = append(p.Others, Other{Kind: "analysis", Name: node.Name})
		case kind == "snapshot.sql":
			blocks, err = jinja.Blocks(place, file.Text, "snapshot")
			for _, block := range blocks {
				snapshot := node
				snapshot.Name, snapshot.Line, snapshot.Code = block.Name, block.Line, block.Body
				p.Nodes = append(p.Nodes, &snapshot)
			}
		case strings.HasSuffix(kind, ".md"):
			blocks, err = jinja.Blocks(place, file.Text, "docs")
			for _, block := range blocks {
				text := strings.TrimSpace(strings.NewReplacer("{% raw %}", "", "{% endraw %}", "").Replace(block.Body))
				p.docs[pkg.Name+"."+block.Name], p.docs["."+block.Name] = text, cmp.Or(p.docs["."+block.Name], text)
			}
		}
		if err != nil {
			p.problem(place, err)
		}
	}
}

// Fixture returns the text of a unit test's file.
func (pkg *Package) Fixture(name string) (string, bool) {
	for _, file := range pkg.Files {
		if file.Role == Test && strings.HasPrefix(file.Inner, "fixtures/") && stem(file.Path) == name {
			return file.Text, true
		}
	}
	return "", false
}
