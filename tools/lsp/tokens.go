package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/sql"
	"rocky/tools/navigate"
)

type tokenType uint32

const (
	keywordToken tokenType = iota
	commentToken
	stringToken
	numberToken
	operatorToken
	parameterToken
	typeToken
	macroToken
	relationToken
	cteToken
	tableToken
	columnToken
	functionToken
)

var tokenTypes = [...]string{"keyword", "comment", "string", "number", "operator", "parameter", "type", "macro", "class", "struct", "variable", "property", "function"}

var refTokens = [...]tokenType{navigate.Relation: relationToken, navigate.CTE: cteToken, navigate.Table: tableToken, navigate.Column: columnToken, navigate.Function: functionToken}

// semanticTokens colours each name by what it stands for, and the rest as the lexer sees it.
func semanticTokens(r *request, _ *protocol.SemanticTokensParams) (any, error) {
	d := r.document()
	if d == nil {
		return nil, nil
	}
	refs, typeNames, macros := map[uint32]navigate.Ref{}, map[uint32]bool{}, map[string]bool{}
	for _, ref := range d.Refs {
		if !refs[ref.Span.Start].Defines {
			refs[ref.Span.Start] = ref
		}
	}
	if d.Info != nil {
		for name := range d.Info.Tree.All(ast.TypeName) {
			if _, at, verbatim := d.Written(name); verbatim {
				typeNames[at.Start] = true
			}
		}
	}
	for _, m := range r.build.Macros() {
		macros[strings.ToLower(m.Name)] = true
	}
	out, tokens, dslWords := tokenWriter{lines: r.lines, data: []uint32{}}, d.Tokens(), strings.Fields(dslSteps+" "+dslKeywords+" left right full cross")
	for i, token := range tokens {
		text, at := token.Span.In(r.text), token.Span
		switch ref, named := refs[at.Start]; {
		case named:
			out.add(at, refTokens[ref.Kind], ref.Defines)
		case token.Kind == sql.Comment:
			out.add(at, commentToken, false)
		case token.Kind == sql.String || token.Kind == sql.QuotedName && d.IsDSL():
			out.add(at, stringToken, false)
		case token.Kind == sql.Number:
			out.add(at, numberToken, false)
		case token.Kind == sql.Placeholder || token.Kind == sql.Parameter || strings.HasSuffix(r.text[:at.Start], sql.VariableOpener):
			out.add(at, parameterToken, false)
		case token.Kind == sql.Operator:
			out.add(at, operatorToken, false)
		case token.Kind != sql.Word:
		case typeNames[at.Start]:
			out.add(at, typeToken, false)
		case macros[strings.ToLower(text)] && i+1 < len(tokens) && tokens[i+1].Word == "(":
			out.add(at, macroToken, false)
		case d.IsDSL() && slices.Contains(dslWords, text), !d.IsDSL() && token.Word != "":
			out.add(at, keywordToken, false)
		}
	}
	return &protocol.SemanticTokens{Data: out.data}, nil
}

// tokenWriter encodes tokens that come in order, each relative to the one before.
type tokenWriter struct {
	*lines
	data []uint32
	last protocol.Position
}

// add cuts a token at each line's end, which not every editor would.
func (w *tokenWriter) add(span diag.Span, kind tokenType, declares bool) {
	at, modifiers := w.position(span.Start), uint32(0)
	if declares {
		modifiers = 1
	}
	for line := range strings.SplitSeq(span.In(w.text), "\n") {
		if line != "" {
			if at.Line != w.last.Line {
				w.last.Character = 0
			}
			w.data, w.last = append(w.data, at.Line-w.last.Line, at.Character-w.last.Character, w.units(line), uint32(kind), modifiers), at
		}
		at = protocol.Position{Line: at.Line + 1}
	}
}
