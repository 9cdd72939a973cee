package dbt

import (
	"fmt"
	"slices"
	"strings"

	"rocky/parse/ident"
	"rocky/parse/sql"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// variables is the [vars] of the rocky project.
type variables []variable

type variable struct {
	project.Input
	// value is as TOML has it: text, which may name the environment.
	value string
}

func variableName(key string) string {
	name := strings.Map(func(c rune) rune {
		if c < 0x80 && ident.IsPlain("_"+string(c)) {
			return c
		}
		return '_'
	}, key)
	if !ident.IsPlain(name) {
		return "_" + name
	}
	return name
}

// declare returns the name of the variable that stands for an input.
func (all *variables) declare(in project.Input, written string) string {
	v := variable{in, literalText(written)}
	if in.Kind == project.Environment {
		v.value = in.Reference()
	}
	for n := 1; ; n++ {
		if v.Key = variableName(in.Key); n > 1 {
			v.Key = fmt.Sprintf("%s_%d", v.Key, n)
		}
		switch i := slices.IndexFunc(*all, func(other variable) bool { return other.Key == v.Key }); {
		case i < 0:
			*all = append(*all, v)
			return v.Key
		case (*all)[i].value == v.value && (*all)[i].Kind == v.Kind:
			return v.Key
		}
	}
}

// nameVariables puts @var where an input was printed, if rocky would fill in the same SQL.
func (s *speller) nameVariables(text jinja.Text) jinja.Text {
	var tokens []sql.Token
	var edits []edit
	frozen := map[*jinja.Origin]bool{}
	for _, mark := range text.Marks {
		in, ok := mark.Origin.Data.(project.Input)
		if !ok || in.Kind == project.Clock {
			continue
		}
		if n := len(edits) - 1; n >= 0 && mark.Start >= edits[n].start && mark.End <= edits[n].end { // the variable's value holds it
			s.settled[mark.Origin] = true
			continue
		}
		if tokens == nil {
			tokens = tokensOf(text.String, s.syntax, true)
		}
		value, first := text.String[mark.Start:mark.End], tokenAt(tokens, mark.Start)
		if first < len(tokens) && tokens[first].Kind == sql.Comment && int(tokens[first].Span.Start) < mark.Start && !in.Unknown && in.Kind != project.Environment {
			s.settled[mark.Origin] = true
			continue
		}
		inComment := first < len(tokens) && tokens[first].Kind == sql.Comment && int(tokens[first].Span.Start) < mark.Start
		if !inComment && !fits(value, mark, tokens, first) {
			frozen[mark.Origin] = true
			continue
		}
		var marker string
		switch plain := value != "" && strings.TrimSpace(value) == value && !strings.ContainsAny(value, "()\n"); {
		case inComment:
			marker = "$" + in.Name
		case in.Kind == project.Variable && in.Default != nil && plain:
			marker = "@var(" + variableName(in.Key) + ", " + value + ")"
		case in.Kind == project.Variable && in.Default != nil: // the name alone would also set it where it has other defaults
			in.Key = s.unit.name + "__" + in.Key
			fallthrough
		default:
			marker = "@var(" + s.variables.declare(in, value) + ")"
		}
		if project.IsSecret(in.Name) && in.Kind == project.Environment {
			s.unit.warn(Profile, "it reads %s as a variable, whose value reaches rocky's plans and cache", in.Name)
		}
		s.settled[mark.Origin], edits = true, append(edits, edit{mark.Start, mark.End, jinja.Text{String: marker}})
	}
	for origin := range frozen {
		delete(s.settled, origin)
	}
	return applyEdits(text, edits)
}

// fits reports whether a value stands where a variable can: within quotes, within a word, or as whole tokens.
func fits(value string, mark jinja.Mark, tokens []sql.Token, first int) bool {
	if first == len(tokens) {
		return false
	}
	token := tokens[first]
	start, end := int(token.Span.Start), int(token.Span.End)
	switch {
	case (token.Kind == sql.String || token.Kind == sql.QuotedName) && start < mark.Start && mark.End < end:
		return !strings.ContainsAny(value, "'\"`\\")
	case token.Kind == sql.Word && start <= mark.Start && mark.End <= end:
		return value != ""
	}
	last := tokenAt(tokens, mark.End-1)
	return start == mark.Start && last < len(tokens) && last >= first && int(tokens[last].Span.End) == mark.End && isWhole(tokens[first:last+1])
}
