package lineage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ident"
)

// Find resolves what a user typed: a model or a source, with or without ".column" after it.
// The column that it returns has no name if none was asked for.
func (g *Graph) Find(target string) (Column, error) {
	for end := len(target); end > 0; end = strings.LastIndexByte(target[:end], '.') {
		r, found := g.findRelation(target[:end])
		switch {
		case found && end == len(target):
			return Column{Relation: r}, nil
		case found:
			return g.FindColumn(r, target[end+1:])
		}
	}
	var names []string
	for _, r := range g.all() {
		names = append(names, g.Name(r))
	}
	help := diag.DidYouMean(target, slices.Values(names))
	if dot := strings.LastIndexByte(target, '.'); help == "" {
		if dot > 0 {
			target = target[:dot]
		}
		help = diag.Choices(target, slices.Values(names))
	}
	return Column{}, withHelp(fmt.Sprintf("there is no model or source named %q", target), help)
}

func (g *Graph) findRelation(name string) (Relation, bool) {
	if model, found := g.models[name]; found {
		return Model(model), true
	}
	for i, m := range g.Models {
		if strings.EqualFold(m.Name, name) {
			return Model(int32(i)), true
		}
	}
	for i := range g.Graph.Sources {
		source := &g.Graph.Sources[i]
		full := source.Relation.Name
		if strings.EqualFold(source.Written, name) || source.Found && (strings.EqualFold(full.String(), name) || strings.EqualFold(full.Schema+"."+full.Name, name)) {
			return Relation{true, int32(i)}, true
		}
	}
	return Relation{}, false
}

// FindColumn returns the column of that name, or else of that name in another case. An open schema may have any.
func (g *Graph) FindColumn(r Relation, name string) (Column, error) {
	var names []string
	for _, column := range g.Columns(r) {
		names = append(names, column.Name)
	}
	if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 && !slices.Contains(names, name) {
		name = names[i]
	} else if i < 0 && (name == "" || !g.Schema(r).Open) {
		return Column{}, withHelp(fmt.Sprintf("%s has no column %q", g.Name(r), name), diag.Choices(name, slices.Values(names)))
	}
	return Column{r, name}, nil
}

// FullName returns a relation's name in the warehouse, as far as that is known.
func (g *Graph) FullName(r Relation) string {
	if !r.IsSource {
		return g.Models[r.Index].Target.String()
	}
	if source := &g.Graph.Sources[r.Index]; source.Found {
		return source.Relation.Name.String()
	}
	return g.Name(r)
}

// Relations returns the models and the sources in a catalog of the warehouse, or all of them if none is named.
func (g *Graph) Relations(catalog string) ([]Relation, error) {
	all := g.all()
	if catalog == "" {
		return all, nil
	}
	all = slices.DeleteFunc(all, func(r Relation) bool { return !strings.HasPrefix(ident.Lower(g.FullName(r)), ident.Lower(catalog)+".") })
	if len(all) == 0 {
		return nil, fmt.Errorf("no model or source is in the catalog %q", catalog)
	}
	return all, nil
}

func (g *Graph) all() (relations []Relation) {
	for i := range g.Models {
		relations = append(relations, Model(int32(i)))
	}
	for i := range g.Graph.Sources {
		relations = append(relations, Relation{true, int32(i)})
	}
	return relations
}

func withHelp(message, help string) error {
	if help == "" {
		return errors.New(message)
	}
	return fmt.Errorf("%s; %s", message, help)
}
