package lsp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/tools/navigate"
	"rocky/typecheck"
	"rocky/typecheck/lineage"
)

// documentSymbols gives a query's CTEs and its columns, the macros of a file of those, or a config's tables.
func documentSymbols(r *request, _ *protocol.DocumentSymbolParams) (any, error) {
	symbols := []protocol.DocumentSymbol{}
	symbol := func(name string, kind protocol.SymbolKind, whole, at diag.Span) protocol.DocumentSymbol {
		whole = diag.Span{Start: min(whole.Start, at.Start), End: max(whole.End, at.End)}
		return protocol.DocumentSymbol{Name: cmp.Or(strings.TrimSpace(name), `""`), Kind: kind, Range: r.rangeOf(whole), SelectionRange: r.rangeOf(at)}
	}
	for _, m := range r.build.Macros() {
		if m.File == r.file {
			symbols = append(symbols, symbol(m.Name, protocol.SymbolKindFunction, m.Span, m.At))
		}
	}
	d := r.document()
	if d == nil {
		entries := navigate.Entries(config.Whole(r.file))
		for i, e := range entries {
			if e.InHeader && (i+1 == len(entries) || !entries[i+1].InHeader || len(entries[i+1].Path) == 1) {
				symbols = append(symbols, symbol(strings.Join(e.Path, "."), protocol.SymbolKindNamespace, e.Span, e.Span))
			}
		}
	}
	if d == nil || d.Info == nil || len(symbols) > 0 {
		return symbols, nil
	}
	withColumns := func(parent protocol.DocumentSymbol, columns []typecheck.Visible) protocol.DocumentSymbol {
		for _, column := range columns {
			at := d.Trace(column.At)
			child := symbol(column.Name, protocol.SymbolKindField, at, at)
			child.Detail = new(r.typeOf(column.Value))
			parent.Children = append(parent.Children, child)
		}
		return parent
	}
	model := symbol(d.Model.Name, protocol.SymbolKindClass, diag.SpanOf(0, len(r.text)), diag.Span{})
	for _, ref := range d.Refs {
		if ref.Kind == navigate.CTE && ref.Defines {
			cte := symbol(ref.Name.Ident().Text, protocol.SymbolKindStruct, d.Trace(ref.Node.Span()), ref.Span)
			model.Children = append(model.Children, withColumns(cte, d.Info.CTEs[ref.Node]))
		}
	}
	return append(symbols, withColumns(model, d.Info.Outputs[0])), nil
}

// workspaceSymbols finds models and macros. A query with a dot in it finds the columns of models.
func (s *server) workspaceSymbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (any, error) {
	s.mu.Lock()
	told := map[*project]int{}
	for _, p := range s.projects {
		told[p] = p.told
	}
	s.mu.Unlock()
	jsonrpc2.Async(ctx)
	symbols := []protocol.SymbolInformation{}
	for _, p := range slices.SortedFunc(maps.Keys(told), func(a, b *project) int { return strings.Compare(a.root, b.root) }) {
		state, err := p.await(ctx, told[p])
		if err != nil {
			return nil, err
		}
		if state.build != nil {
			symbols = append(symbols, p.symbols(state, ident.Lower(params.Query))...)
		}
	}
	return symbols, nil
}

func (p *project) symbols(s *state, query string) (symbols []protocol.SymbolInformation) {
	add := func(name string, kind protocol.SymbolKind, place navigate.Place) {
		symbols = append(symbols, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: name, Kind: kind},
			Location:              protocol.Location{URI: p.uriOf(place.File.Path, s.buffers), Range: linesOf(place.File.Text).rangeOf(place.Span)},
		})
	}
	query, column, wantsColumns := strings.Cut(query, ".")
	var models []int32
	for i, m := range s.build.Models {
		if hasInOrder(m.Name, query) {
			models = append(models, int32(i))
		}
	}
	// The shortest names are the nearest to what is asked for.
	slices.SortStableFunc(models, func(a, b int32) int { return len(s.build.Models[a].Name) - len(s.build.Models[b].Name) })
	for _, model := range models[:min(len(models), maxItems)] {
		m := s.build.Models[model]
		if !wantsColumns {
			add(m.Name, protocol.SymbolKindClass, navigate.Place{File: diag.File{Path: m.Path}})
			continue
		}
		for _, c := range s.build.Checked(model).Schema.Columns {
			if len(symbols) < maxItems && hasInOrder(c.Name, column) {
				subject := navigate.Subject{IsGlobal: true, Global: lineage.Column{Relation: lineage.Model(model), Name: c.Name}}
				add(m.Name+"."+c.Name, protocol.SymbolKindField, navigate.Definition(s.build, subject)[0])
			}
		}
	}
	for _, m := range s.build.Macros() {
		if !wantsColumns && hasInOrder(m.Name, query) {
			add(m.Name, protocol.SymbolKindFunction, navigate.Place{File: m.File, Span: m.At})
		}
	}
	return symbols
}

// inlayHints gives the type of each item of a select list, unless a cast already shows it.
func inlayHints(r *request, params *protocol.InlayHintParams) (any, error) {
	hints, d, shown := []protocol.InlayHint{}, r.document(), r.spanOf(params.Range)
	if d == nil || d.Info == nil {
		return hints, nil
	}
	written, hinted := map[ast.Node]diag.Span{}, map[uint32]bool{}
	for _, ref := range d.Refs {
		written[ref.Name] = ref.Span
	}
	for items := range d.Info.Tree.All(ast.Items) {
		for item := range items.Children() {
			_, at, found := d.Written(item)
			if name := item.Child(ast.Name); item.Kind() == ast.Aliased {
				at, found = written[name]
			} else if item.Kind() == ast.Column {
				at, found = written[item.Last()]
			}
			label := r.spell(d.Info.Values[item].Type)
			if found && label != "" && !hinted[at.End] && shown.Start <= at.End && at.End <= shown.End && item.Kind() != ast.Cast && !item.Child(ast.Cast).Exists() {
				hinted[at.End] = true
				hints = append(hints, protocol.InlayHint{Position: r.position(at.End), Label: protocol.String(": " + label), Kind: protocol.InlayHintKindType})
			}
		}
	}
	return hints, nil
}
