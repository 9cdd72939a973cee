package lsp

import (
	"cmp"
	"errors"
	"slices"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/tools/workspace"
)

// publishEdited sends the findings of each buffer that has a new version.
func (p *project) publishEdited(s *state) {
	edited := func(path string) bool { return s.buffers[path] != nil && s.buffers[path] != p.shownFor[path] }
	byFile := s.findings(edited)
	for path := range s.buffers {
		if edited(path) {
			p.publish(s, path, byFile[path])
		}
	}
	p.shownFor = s.buffers
}

// publishRest sends the findings of each file for which they differ. It gives way to a change, after which it is called again.
func (p *project) publishRest(s *state) {
	byFile := s.findings(func(string) bool { return true })
	for path := range p.published {
		if byFile[path] == nil {
			byFile[path] = nil
		}
	}
	for path, found := range byFile {
		if slices.Equal(found, p.published[path]) {
			continue
		}
		if s.buffers[path] != nil || len(p.wake) == 0 || p.ctx.Err() != nil {
			p.publish(s, path, found)
		}
	}
}

func (p *project) publish(s *state, path string, found diag.List) {
	params := &protocol.PublishDiagnosticsParams{URI: p.uriOf(path, s.buffers), Diagnostics: []protocol.Diagnostic{}}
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

// findings returns those of some files. What is of the whole project, or why it could not be compiled, is its config's.
func (s *state) findings(wanted func(path string) bool) map[string]diag.List {
	found, isFindings := errors.AsType[diag.List](s.failure)
	if s.failure != nil && !isFindings {
		found = diag.List{diag.New(diag.BadConfig, diag.Location{}, "%v", s.failure)}
	}
	lists, config := []diag.List{found}, workspace.ConfigFile
	if s.build != nil {
		lists, config = append(lists, s.build.Diagnostics), s.build.ConfigPath()
	}
	byFile := map[string]diag.List{}
	for _, list := range lists {
		for len(list) > 0 {
			file, n := list[0].At.File, 1
			for n < len(list) && list[n].At.File == file {
				n++
			}
			switch file = cmp.Or(file, config); {
			case !wanted(file):
			case byFile[file] == nil:
				byFile[file] = list[:n:n]
			default:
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
