package navigate

import (
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/sql"
)

// PipelineUpTo returns a .rocky file as it would be if it ended after the step that ends at an offset.
func PipelineUpTo(file diag.File, end uint32) diag.File {
	var last string // the name of the last pipeline, if it has one
	tokens := Tokens(file.Text, diag.Span{End: end}, dialect.DuckDB)
	for i, token := range tokens {
		if token.Span.In(file.Text) != "from" {
			continue
		}
		if last = ""; i >= 2 && tokens[i-1].Span.In(file.Text) == "=" {
			last = "\nfrom " + tokens[i-2].Span.In(file.Text)
		}
	}
	return diag.File{Path: file.Path, Text: file.Text[:end] + last}
}

// stepSubject is for a name that is nowhere in the SQL, since the DSL puts a derived column's value in its place,
// and drops what later steps do not keep. It finds the name in the pipeline up to the step that binds it.
func (d *Document) stepSubject(word diag.Span) (Subject, bool) {
	text, tokens, binding := d.File.Text, d.Tokens(), word
	for _, token := range tokens {
		if token.Span.Start <= word.Start && ident.EqualFold(token.Span.In(text), word.In(text)) && strings.HasPrefix(strings.TrimSpace(text[token.Span.End:]), ":") {
			binding = token.Span
		}
	}
	depth := 0
	closer := slices.IndexFunc(tokens, func(token sql.Token) bool {
		depth += token.BracketStep()
		return depth == 0 && token.Span.Start > binding.Start
	})
	if closer < 0 {
		return Subject{}, false
	}
	head := Open(d.Build, PipelineUpTo(d.File, tokens[closer].Span.End))
	ref, found := head.RefAt(binding.Start)
	if _, kept := d.Output(word.In(text)); !kept {
		head.Index = -1 // so its columns are not taken for the model's
	}
	head.File, ref.Span = d.File, word
	head.Refs = slices.DeleteFunc(head.Refs, func(other Ref) bool { return other.Span.End > tokens[closer].Span.End })
	return head.Subject(ref), found
}
