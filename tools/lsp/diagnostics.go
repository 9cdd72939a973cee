package lsp

import (
	"cmp"
	"errors"
	"slices"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// publish sends the findings of each edited buffer, and then, once no model is left to check, of each file whose findings differ.
func (p *project) publish(s *state, failure error) {
	byFile := findingsByFile(s.build, failure)
	send := func(path string) {
		found, params := byFile[path], &protocol.PublishDiagnosticsParams{URI: p.uriOf(path, s.buffers), Diagnostics: []protocol.Diagnostic{}}
		if b := s.buffers[path]; b != nil {
			params.Version = protocol.NewOptional(b.version)
		}
		if delete(p.published, path); len(found) > 0 {
			p.published[path] = slices.Clone(found) // which lets go of the build's list
			text := linesOf(p.textOf(s, path))
			for i := range found {
				params.Diagnostics = append(params.Diagnostics, diagnostic(&found[i], text))
			}
		}
		p.notify("textDocument/publishDiagnostics", params)
	}
	for path, b := range s.buffers {
		if p.shownFor[path] != b {
			send(path)
		}
	}
	if p.shownFor = s.buffers; s.build != nil && s.build.Behind() && failure == nil {
		return
	}
	for path, found := range byFile {
		if !slices.Equal(found, p.published[path]) {
			send(path)
		}
	}
	for path := range p.published {
		if byFile[path] == nil {
			send(path)
		}
	}
}

func (p *project) textOf(s *state, path string) string {
	if b := s.buffers[path]; b != nil {
		return b.text
	}
	folder, err := workspace.OpenFolder(p.root)
	if err != nil {
		return ""
	}
	defer folder.Close()
	file, _ := folder.Read(path) // the findings of a file that is no text go at its start
	return file.Text
}

// findingsByFile puts what is of the whole project, and why it could not be compiled, in its config.
func findingsByFile(b *driver.Build, failure error) map[string]diag.List {
	found, isFindings := errors.AsType[diag.List](failure)
	if failure != nil && !isFindings {
		found = diag.List{diag.New(diag.BadConfig, diag.Location{}, "%v", failure)}
	}
	lists, config := []diag.List{found}, workspace.ConfigFile
	if b != nil {
		lists, config = append(lists, b.Diagnostics), b.ConfigPath()
	}
	byFile := map[string]diag.List{}
	for _, list := range lists {
		for len(list) > 0 {
			file, n := list[0].At.File, 1
			for n < len(list) && list[n].At.File == file {
				n++
			}
			if file = cmp.Or(file, config); byFile[file] == nil {
				byFile[file] = list[:n:n]
			} else {
				byFile[file] = slices.Concat(byFile[file], list[:n])
			}
			list = list[n:]
		}
	}
	return byFile
}

func diagnostic(d *diag.Diagnostic, text *lines) protocol.Diagnostic {
	message := d.Message
	if d.Help != "" {
		message += "\n" + d.Help
	}
	severities := [...]protocol.DiagnosticSeverity{protocol.DiagnosticSeverityError, protocol.DiagnosticSeverityWarning, protocol.DiagnosticSeverityInformation}
	return protocol.Diagnostic{
		Range: text.rangeOf(d.At.Span), Severity: severities[d.Severity], Code: protocol.String(d.Code),
		Source: protocol.NewOptional("rocky"), Message: protocol.String(message),
	}
}
