package lsp

import (
	"context"
	"errors"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rocky/artifacts/diag"
	"rocky/tools/driver"
	"rocky/tools/navigate"
)

// freshness is what a request needs of the project.
type freshness uint8

const (
	// anyRecent does without the edits of the file itself, whose text is drafted on top of the snapshot.
	// So it never waits for what a keystroke does to other models.
	anyRecent freshness = iota
	current
)

// request is a question about one version of a file.
type request struct {
	*lines
	ctx    context.Context
	buffer *buffer
	file   diag.File
	// at is the offset of the request's position, if it has one.
	at    uint32
	build *driver.Build
	open  map[string]*buffer
}

// onFile takes the file's text while messages are still read in order, and then lets later ones pass.
// A file that is not open has no answers.
func onFile[P any](s *server, needs freshness, answer func(*request, *P) (any, error)) method {
	return func(ctx context.Context, raw []byte) (any, error) {
		var where protocol.TextDocumentPositionParams
		params := new(P)
		if err := errors.Join(protocol.Unmarshal(raw, &where), protocol.Unmarshal(raw, params)); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		}
		b, changes := s.bufferAt(where.TextDocument.URI, needs)
		if b == nil {
			return nil, nil
		}
		jsonrpc2.Async(ctx)
		r := &request{lines: linesOf(b.text), ctx: ctx, buffer: b, file: diag.File{Path: b.path, Text: b.text}}
		if r.at = r.offset(where.Position); b.project != nil {
			state, err := b.project.await(ctx, changes)
			if err != nil {
				return nil, err
			}
			if r.build, r.open = state.build, state.buffers; needs == current && r.open[b.path] != b {
				return nil, protocol.ErrContentModified
			}
		}
		if r.build == nil {
			r.build = driver.Bare()
		}
		return answer(r, params)
	}
}

// bufferAt also returns how many of its project's changes a request must wait for.
func (s *server) bufferAt(document uri.URI, needs freshness) (*buffer, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch b := s.buffers[fileOf(document)]; {
	case b == nil || b.project == nil:
		return b, 0
	case needs == anyRecent && b.project.typedIn == b.path:
		return b, b.project.beforeTyping
	default:
		return b, b.project.told
	}
}

func (r *request) subject() (navigate.Subject, bool) { return navigate.At(r.build, r.file, r.at) }

// document returns nil for a config.
func (r *request) document() *navigate.Document {
	if navigate.IsConfig(r.file.Path) {
		return nil
	}
	return navigate.Open(r.build, r.file)
}

func (r *request) uriOf(path string) uri.URI {
	if path == r.file.Path {
		return r.buffer.uri
	}
	return r.buffer.project.uriOf(path, r.open)
}

func (r *request) locations(places []navigate.Place) []protocol.Location {
	locations, text := []protocol.Location{}, r.lines
	for _, place := range places {
		if text.text != place.File.Text {
			text = linesOf(place.File.Text)
		}
		locations = append(locations, protocol.Location{URI: r.uriOf(place.File.Path), Range: text.rangeOf(place.Span)})
	}
	return locations
}

// refuse is the answer to a request that is understood, and cannot be met.
func refuse(err error) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
}

func definition(r *request, _ *protocol.DefinitionParams) (any, error) {
	if s, found := r.subject(); found {
		return r.locations(navigate.Definition(r.build, s)), nil
	}
	return nil, nil
}

func references(r *request, params *protocol.ReferenceParams) (any, error) {
	s, found := r.subject()
	if !found {
		return nil, nil
	}
	places, err := navigate.References(r.ctx, r.build, s)
	if !params.Context.IncludeDeclaration {
		places = slices.DeleteFunc(places, func(place navigate.Place) bool { return place.Defines })
	}
	return r.locations(places), err
}

func highlights(r *request, _ *protocol.DocumentHighlightParams) (any, error) {
	s, found := r.subject()
	if !found || s.Doc == nil || s.Macros != nil {
		return nil, nil
	}
	marks := []protocol.DocumentHighlight{}
	for _, place := range s.Doc.Occurrences(s.Ref) {
		mark := protocol.DocumentHighlight{Range: r.rangeOf(place.Span), Kind: protocol.DocumentHighlightKindRead}
		if place.Defines {
			mark.Kind = protocol.DocumentHighlightKindWrite
		}
		if place.File.Path == r.file.Path {
			marks = append(marks, mark)
		}
	}
	return marks, nil
}
