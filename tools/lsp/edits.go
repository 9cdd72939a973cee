package lsp

import (
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/tools/refactor"
)

var errNoName = errors.New("there is no model, column, CTE or alias here")

func prepareRename(r *request, _ *protocol.PrepareRenameParams) (any, error) {
	s, found := r.subject()
	if !found {
		return nil, refuse(errNoName)
	}
	if _, _, err := refactor.Renamable(r.build, s); err != nil {
		return nil, refuse(err)
	}
	return &protocol.PrepareRenamePlaceholder{Range: r.rangeOf(s.Span), Placeholder: strings.Trim(s.Span.In(r.text), "\"`[]'")}, nil
}

func (s *server) rename(r *request, params *protocol.RenameParams) (any, error) {
	subject, found := r.subject()
	if !found {
		return nil, refuse(errNoName)
	}
	change, err := refactor.RenameAt(r.ctx, r.build, subject, params.NewName)
	if err != nil {
		return nil, refuse(err)
	}
	var can protocol.WorkspaceEditClientCapabilities
	if s.client.Workspace != nil && s.client.Workspace.WorkspaceEdit != nil {
		can = *s.client.Workspace.WorkspaceEdit
	}
	if slices.ContainsFunc(change.Files, func(f *refactor.FileChange) bool { return f.MoveTo != "" || f.IsNew }) &&
		!slices.Contains(can.ResourceOperations, protocol.ResourceOperationKindRename) {
		return nil, refuse(errors.New("this editor cannot rename files; use `rocky rename`"))
	}
	if change.Notes != nil {
		s.show(protocol.MessageTypeInfo, strings.Join(change.Notes, "\n"))
	}
	if can.DocumentChanges == nil && can.ResourceOperations == nil {
		changes := map[uri.URI][]protocol.TextEdit{}
		for _, file := range change.Files {
			changes[r.uriOf(file.Path)] = r.textEdits(file.File, file.Edits...)
		}
		return &protocol.WorkspaceEdit{Changes: changes}, nil
	}
	return &protocol.WorkspaceEdit{DocumentChanges: r.documentChanges(change)}, nil
}

// documentChanges edits each file under its present name, and then moves those that move.
func (r *request) documentChanges(change *refactor.Change) []protocol.DocumentChange {
	var edits, moves []protocol.DocumentChange
	for _, file := range change.Files {
		edit := &protocol.TextDocumentEdit{}
		if edit.TextDocument.URI = r.uriOf(file.Path); r.open[file.Path] != nil {
			edit.TextDocument.Version = &r.open[file.Path].version
		}
		for _, one := range r.textEdits(file.File, file.Edits...) {
			edit.Edits = append(edit.Edits, &one)
		}
		if file.IsNew {
			edits = append(edits, &protocol.CreateFile{Kind: "create", URI: edit.TextDocument.URI})
		}
		if edit.Edits != nil {
			edits = append(edits, edit)
		}
		if file.MoveTo != "" {
			moves = append(moves, &protocol.RenameFile{Kind: "rename", OldURI: edit.TextDocument.URI, NewURI: r.uriOf(file.MoveTo)})
		}
	}
	return append(edits, moves...)
}

// textEdits gives new lines the ends that the editor has for the file.
func (r *request) textEdits(file diag.File, edits ...refactor.Edit) (converted []protocol.TextEdit) {
	b, text := r.open[file.Path], linesOf(file.Text)
	if file.Path == r.file.Path {
		b = r.buffer
	}
	for _, edit := range edits {
		if b != nil && strings.Contains(edit.Text, "\n") && strings.Contains(b.raw, "\r\n") {
			edit.Text = strings.ReplaceAll(edit.Text, "\n", "\r\n")
		}
		converted = append(converted, protocol.TextEdit{Range: text.rangeOf(edit.Span), NewText: edit.Text})
	}
	return converted
}

func codeActions(r *request, params *protocol.CodeActionParams) (any, error) {
	actions := []protocol.CodeAction{}
	for _, fix := range refactor.Fixes(r.build, r.file, r.spanOf(params.Range)) {
		action := protocol.CodeAction{
			Title: fix.Title, Kind: new(protocol.CodeActionKindRefactorRewrite),
			Edit: &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{r.buffer.uri: r.textEdits(r.file, fix.Edit)}},
		}
		if fix.Mends != nil {
			action.Kind, action.IsPreferred, action.Diagnostics = new(protocol.CodeActionKindQuickFix), new(true), []protocol.Diagnostic{diagnostic(fix.Mends, r.lines)}
		}
		asked := func(kind protocol.CodeActionKind) bool { return strings.HasPrefix(string(*action.Kind), string(kind)) }
		if len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, asked) {
			actions = append(actions, action)
		}
	}
	return actions, nil
}

// format is `rocky fmt`, so it leaves alone SQL, and a file that does not parse.
func format(r *request, _ *protocol.DocumentFormattingParams) (any, error) {
	if !parse.IsDSL(r.file.Path) {
		return nil, nil
	}
	formatted, problems := parse.Format(r.file)
	if problems != nil || formatted == r.text {
		return nil, nil
	}
	return r.textEdits(r.file, refactor.Edit{Span: diag.SpanOf(0, len(r.text)), Text: formatted}), nil
}
