package refactor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/driver"
	"rocky/tools/navigate"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
	"rocky/typecheck/types"
)

// proof compares a project with what a change would make of it.
type proof struct {
	before, after *driver.Build
	moved         map[string]string
	// renamed returns the name that a relation's column should have afterwards.
	renamed func(of lineage.Relation, column string) string
	// read has the queries that the change was made from, by path. restructured has those that got more than new names.
	read         map[string]*navigate.Document
	restructured map[string]bool
}

// failure is why a file would not mean what it does.
type failure struct {
	file string
	why  error
}

// failures returns those that do not follow from another's, upstream first. They are known by their present paths.
func (p *proof) failures(ctx context.Context, change *Change) (found []failure, err error) {
	if p.after, err = p.before.WhatIf(ctx, change.over(p.before.Overlay())); err != nil {
		return nil, err
	}
	p.moved = map[string]string{}
	for _, f := range change.Files {
		p.moved[f.Path] = f.MoveTo
	}
	added, failed := p.newFindings(), make([]bool, len(p.before.Models))
	for _, model := range slices.Concat(p.before.Graph.Layers...) {
		path := p.before.Models[model].Path
		why := added[path]
		delete(added, path)
		if failed[model] = slices.ContainsFunc(p.before.Graph.Parents(model), func(parent int32) bool { return failed[parent] }); failed[model] {
			continue
		}
		if why == nil {
			why = p.compareModel(model)
		}
		if why != nil {
			failed[model], found = true, append(found, failure{path, why})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(added)) {
		found = append(found, failure{path, added[path]})
	}
	for _, path := range slices.Sorted(maps.Keys(p.read)) {
		if test := p.read[path]; test.Index < 0 && found == nil {
			file, _ := p.after.Read(path) // it has been read before
			if why := compareDrafts(test.Draft, p.after.Draft(file), p.restructured[path]); why != nil {
				return []failure{{path, why}}, nil
			}
		}
	}
	return found, cmp.Or(ctx.Err(), p.after.Err())
}

func (p *proof) pathAfter(path string) string { return cmp.Or(p.moved[path], path) }

// newFindings returns the first that each model, or each other file, has more of than before.
// P002 is left out: a star that gains a consumer is no more of a risk than it was.
func (p *proof) newFindings() map[string]error {
	type kind struct {
		file string
		code diag.Code
	}
	movedFrom, had, added := map[string]string{}, map[kind]int{}, map[string]error{}
	for from, to := range p.moved {
		movedFrom[cmp.Or(to, from)] = from
	}
	owner := func(b *driver.Build, file string) string {
		if model, owned := b.Owner(file); owned {
			return b.Models[model].Path
		}
		return file
	}
	for _, d := range p.before.Diagnostics {
		had[kind{owner(p.before, d.At.File), d.Code}]++
	}
	for _, d := range p.after.Diagnostics {
		file := owner(p.after, d.At.File)
		k := kind{cmp.Or(movedFrom[file], file), d.Code}
		if had[k]--; had[k] < 0 && d.Severity != diag.Info && d.Code != diag.StarConsumed && added[k.file] == nil {
			added[k.file] = fmt.Errorf("it would lead to %s", d)
		}
	}
	return added
}

func (p *proof) compareModel(model int32) error {
	path := p.before.Models[model].Path
	same, found := p.after.Owner(p.pathAfter(path))
	if !found {
		return fmt.Errorf("%s would be no model", p.pathAfter(path))
	}
	if was, is := p.inputs(p.before, model), p.inputs(p.after, same); !slices.Equal(was, is) {
		return fmt.Errorf("%s would read %v in place of %v", path, is, was)
	}
	if p.read[path] == nil && p.before.Models[model].Body == p.after.Models[same].Body {
		return nil
	}
	was, is := p.before.Checked(model), p.after.Checked(same)
	if was.Diagnostics.HasErrors() { // the rename may be what mends it
		return nil
	}
	fold := p.before.Project.Settings.Dialect.Case
	if was.Schema.Open != is.Schema.Open || !slices.EqualFunc(was.Schema.Columns, is.Schema.Columns, func(a, b typecheck.Column) bool {
		return fold.Equal(p.renamed(lineage.Model(model), a.Name), b.Name) && types.Equal(a.Type, b.Type) && a.NotNull == b.NotNull
	}) {
		return fmt.Errorf("%s would have other columns", path)
	}
	if !maps.Equal(p.edges(p.before, model), p.edges(p.after, same)) {
		return fmt.Errorf("%s would take its values from other columns", path)
	}
	if d := p.read[path]; d != nil {
		return compareDrafts(d.Draft, p.after.Inspect(same), p.restructured[path])
	}
	return nil
}

// identity names what a link leads to in a way that holds in both builds.
func (p *proof) identity(b *driver.Build, link resolve.Link) string {
	switch {
	case link.Kind == resolve.ToNothing:
		return ""
	case link.Kind == resolve.ToSource:
		return cmp.Or(b.Graph.Sources[link.Index].Relation.Name.String(), b.Graph.Sources[link.Index].Written)
	case b == p.before:
		return p.pathAfter(b.Models[link.Index].Path)
	}
	return b.Models[link.Index].Path
}

func (p *proof) inputs(b *driver.Build, model int32) (names []string) {
	for _, link := range b.Graph.Nodes[model].Links {
		names = append(names, p.identity(b, link))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type edge struct {
	output       int32
	from, column string
	role         typecheck.Role
}

func (p *proof) edges(b *driver.Build, model int32) map[edge]bool {
	checked, edges := b.Checked(model), map[edge]bool{}
	for _, e := range checked.Lineage {
		link := b.Graph.Nodes[model].Links[e.Read]
		name := checked.Uses[e.Read].ColumnName(b.ReadSchema(model, e.Read), e.Column)
		if b == p.before && link.Kind != resolve.ToNothing {
			name = p.renamed(lineage.Relation{IsSource: link.Kind == resolve.ToSource, Index: link.Index}, name)
		}
		edges[edge{e.Output, p.identity(b, link), b.Project.Settings.Dialect.Case.Key(name), e.Role}] = true
	}
	return edges
}

// compareDrafts finds a name that another has captured. Symbols are numbered in the order of the check,
// so where only names have changed, each use must have the number that it had.
func compareDrafts(was, is *driver.Draft, restructured bool) error {
	errorsOf := func(d *driver.Draft) diag.List {
		return slices.Concat(d.Model.Diagnostics, d.Checked.Diagnostics).Errors()
	}
	if before, after := errorsOf(was), errorsOf(is); len(after) > len(before) {
		return fmt.Errorf("it would lead to %s", after[len(after)-1])
	} else if len(before) > 0 || restructured {
		return nil
	}
	sameUse := func(a, b typecheck.NameUse) bool { return a.Symbol == b.Symbol }
	if len(was.Reads) != len(is.Reads) || !slices.EqualFunc(was.Info.Uses, is.Info.Uses, sameUse) || !slices.Equal(ctesRead(was.Info), ctesRead(is.Info)) {
		return fmt.Errorf("a name in %s would mean something else", was.Body.File.Path)
	}
	if sharedTableNames(is.Info) > sharedTableNames(was.Info) {
		return fmt.Errorf("two tables of one FROM in %s would have the same name", was.Body.File.Path)
	}
	return nil
}

// ctesRead returns, for each table that a query names, which of its CTEs that is, or -1.
func ctesRead(info *typecheck.Info) (read []int) {
	ctes := slices.Collect(info.Tree.All(ast.CTE))
	for table := range info.Tree.All(ast.Table) {
		read = append(read, slices.Index(ctes, table.CTE()))
	}
	return read
}

// sharedTableNames counts the tables that have the name of another in their FROM.
func sharedTableNames(info *typecheck.Info) (count int) {
	type key struct {
		from ast.Node
		name string
	}
	seen := map[key]bool{}
	for _, symbol := range info.Symbols {
		if symbol.Kind == typecheck.FromTable {
			k := key{navigate.Innermost(info.Tree, ast.From, symbol.Node.Span().Start), ident.Lower(symbol.Name)}
			if seen[k] {
				count++
			}
			seen[k] = true
		}
	}
	return count
}

// mayHide reports whether a query has a name in it, and syntax that rocky does not know, where that name is not bound.
func mayHide(d *navigate.Document, name string) bool {
	return slices.ContainsFunc(d.Model.Diagnostics, func(found diag.Diagnostic) bool { return found.Code == diag.UnknownSyntax }) && navigate.Mentions(d.File.Text, name)
}

// refuseUnparsed stops a rename that could miss a use in a file that does not parse.
func refuseUnparsed(b *driver.Build, name string) error {
	for model, m := range b.Models {
		if !m.Diagnostics.HasErrors() {
			continue
		}
		body := b.Body(int32(model))
		if body.Broken && navigate.Mentions(body.File.Text, name) || m.Misconfigured && navigate.Mentions(b.Notes(int32(model)).Config.Text(), name) {
			return fmt.Errorf("%s may name %q, but has a mistake to fix first: %s", m.Path, name, m.Diagnostics.Errors()[0])
		}
	}
	return nil
}
