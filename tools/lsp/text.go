package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
)

// lines turns byte offsets into the protocol's positions, whose characters are UTF-16 units, and back.
// A text with \r\n has the same positions as one with \n.
type lines struct {
	text    string
	starts  []uint32
	isASCII bool
}

func linesOf(text string) *lines {
	l := &lines{text: text, starts: make([]uint32, 1, 1+len(text)/32), isASCII: true}
	for i := range len(text) {
		if c := text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			l.starts = append(l.starts, uint32(i+1))
		} else if c >= utf8.RuneSelf {
			l.isASCII = false
		}
	}
	return l
}

func (l *lines) units(text string) (n uint32) {
	if l.isASCII {
		return uint32(len(text))
	}
	for _, r := range text {
		n += uint32(utf16.RuneLen(r))
	}
	return n
}

func (l *lines) position(offset uint32) protocol.Position {
	offset = min(offset, uint32(len(l.text)))
	line := sort.Search(len(l.starts), func(i int) bool { return l.starts[i] > offset }) - 1
	return protocol.Position{Line: uint32(line), Character: l.units(l.text[l.starts[line]:offset])}
}

func (l *lines) rangeOf(span diag.Span) protocol.Range {
	return protocol.Range{Start: l.position(span.Start), End: l.position(max(span.Start, span.End))}
}

// offset takes a position past the end of its line, or of the text, for that end.
func (l *lines) offset(at protocol.Position) uint32 {
	if int(at.Line) >= len(l.starts) {
		return uint32(len(l.text))
	}
	start, units := l.starts[at.Line], uint32(0)
	for i, r := range l.text[start:] {
		if units += uint32(utf16.RuneLen(r)); units > at.Character || r == '\n' || r == '\r' {
			return start + uint32(i)
		}
	}
	return uint32(len(l.text))
}

func (l *lines) spanOf(r protocol.Range) diag.Span {
	start := l.offset(r.Start)
	return diag.Span{Start: start, End: max(start, l.offset(r.End))}
}

// applyChanges returns a buffer's text after the editor's changes.
func applyChanges(text string, changes []protocol.TextDocumentContentChangeEvent) string {
	for _, change := range changes {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			text = change.Text
		case *protocol.TextDocumentContentChangePartial:
			span := linesOf(text).spanOf(change.Range)
			text = text[:span.Start] + change.Text + text[span.End:]
		}
	}
	return text
}
