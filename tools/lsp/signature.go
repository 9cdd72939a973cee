package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"rocky/artifacts/diag"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/tools/navigate"
	"rocky/typecheck"
)

// standardForms has the parameters of functions that mean the same everywhere, and that no catalog lists.
const standardForms = `coalesce(value...) ifnull(value,fallback) nvl(value,fallback) nullif(value,other) greatest(value...) least(value...)
	if(condition,then,else) iff(condition,then,else) row_number() rank() dense_rank() percent_rank() cume_dist() ntile(buckets)
	lag(value,offset,default) lead(value,offset,default) first_value(value) last_value(value) nth_value(value,n) unnest(list)
	count(value) sum(value) avg(value) min(value) max(value) abs(number) round(number,digits) floor(number) ceil(number)
	lower(text) upper(text) length(text) trim(text) concat(text...) replace(text,from,to) substring(text,start,length)`

// overloads returns the parameters of each form of a function or a macro.
func (r *request) overloads(name string) (forms [][]string) {
	for _, m := range navigate.MacrosNamed(r.build, name) {
		forms = append(forms, m.Parameters)
	}
	switch f := typecheck.Functions(r.build.Project.Settings.Dialect).Function(name); {
	case forms != nil || f == nil:
		return forms
	case f.Macro != nil:
		return [][]string{f.Macro.Parameters}
	case f.Usage != nil:
		for _, usage := range f.Usage() {
			forms = append(forms, splitParameters(usage))
		}
		return forms
	}
	for form := range strings.FieldsSeq(standardForms) {
		if parameters, found := strings.CutPrefix(form, ident.Lower(name)+"("); found {
			return [][]string{splitParameters(strings.TrimSuffix(parameters, ")"))}
		}
	}
	return [][]string{{"..."}}
}

// splitParameters cuts a list at the commas outside brackets.
func splitParameters(list string) (parameters []string) {
	depth, start := 0, 0
	for _, token := range navigate.Tokens(list, diag.SpanOf(0, len(list)), dialect.DuckDB) {
		if depth += token.BracketStep(); depth == 0 && token.Word == "," {
			parameters, start = append(parameters, strings.TrimSpace(list[start:token.Span.Start])), int(token.Span.End)
		}
	}
	if list != "" {
		parameters = append(parameters, strings.TrimSpace(list[start:]))
	}
	return parameters
}

// signatureHelp goes by tokens, as a call that is being written has no closing bracket.
func signatureHelp(r *request, _ *protocol.SignatureHelpParams) (any, error) {
	if navigate.IsConfig(r.file.Path) {
		return nil, nil
	}
	tokens := navigate.Tokens(r.text, diag.Span{End: r.at}, r.build.Project.Settings.Dialect)
	depth, commas := 0, 0
	for i, token := range slices.Backward(tokens) {
		switch depth -= token.BracketStep(); {
		case depth == 0 && token.Word == ",":
			commas++
		case depth == 0 && token.Word == "SELECT":
			return nil, nil
		case depth < 0 && i > 0 && token.Word == "(" && tokens[i-1].Kind == sql.Word && !slices.Contains([]string{"AND", "OR", "NOT", "IN"}, tokens[i-1].Word):
			name := tokens[i-1].Span.In(r.text)
			if forms := r.overloads(name); forms != nil {
				return signatures(name, forms, commas), nil
			}
			fallthrough
		case depth < 0:
			depth, commas = 0, 0
		}
	}
	return nil, nil
}

func signatures(name string, forms [][]string, argument int) *protocol.SignatureHelp {
	help := &protocol.SignatureHelp{ActiveParameter: protocol.NewNullable(uint32(argument))}
	for i, parameters := range forms {
		signature := protocol.SignatureInformation{Label: name + "("}
		for n, parameter := range parameters {
			if n > 0 {
				signature.Label += ", "
			}
			start := uint32(len(utf16.Encode([]rune(signature.Label))))
			signature.Label += parameter
			label := protocol.ParameterInformationLabelTuple{start, start + uint32(len(utf16.Encode([]rune(parameter))))}
			signature.Parameters = append(signature.Parameters, protocol.ParameterInformation{Label: label})
		}
		active := argument
		if strings.HasSuffix(signature.Label, "...") {
			active = min(argument, len(parameters)-1)
		}
		signature.Label, signature.ActiveParameter = signature.Label+")", protocol.NewNullable(uint32(active))
		if help.Signatures = append(help.Signatures, signature); help.ActiveSignature == nil && active < len(parameters) {
			help.ActiveSignature, help.ActiveParameter = new(uint32(i)), signature.ActiveParameter
		}
	}
	return help
}
