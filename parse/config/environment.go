package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/ident"
)

// Environment is one [env.NAME]: what differs when the project is built there.
type Environment struct {
	Adapter string `toml:"adapter"`
	Placement
	Vars map[string]any `toml:"vars"`
}

// Environment returns the named environment, or the empty one for "", with the project's [vars]
// under its own. ${VAR} is expanded, and every value in Vars is a string.
func (p *Project) Environment(name string, env Lookup) (Environment, error) {
	chosen, known := p.Envs[name]
	if name != "" && !known {
		help := diag.Choices(name, slices.Values(slices.Sorted(maps.Keys(p.Envs))))
		if help == "" {
			help = fmt.Sprintf("add [env.%s] to rocky.toml", name)
		}
		return chosen, diag.List{p.problem([]string{"env"}, "there is no environment named %q", name).WithHelp(help)}
	}
	vars := map[string]any{}
	for _, layer := range []map[string]any{p.Vars, chosen.Vars} {
		for name, value := range layer {
			vars[name], _ = variableText(value)
		}
	}
	chosen.Vars, chosen.Schemas = vars, maps.Clone(chosen.Schemas)
	if unset := p.document.Expand(&chosen, env); unset != nil {
		return chosen, unset
	}
	return chosen, nil
}

// Placement says in which schemas an environment builds. The zero value moves nothing.
type Placement struct {
	// Schema replaces every model's schema. {schema} in it stands for the model's own.
	Schema string `toml:"schema"`
	// Schemas goes first, for the models whose own schema it names.
	Schemas map[string]string `toml:"schemas"`
}

// Place returns where a model is built, given its own schema.
func (p *Placement) Place(own string) string {
	return cmp.Or(p.Schemas[own], strings.ReplaceAll(p.Schema, "{schema}", own), own)
}

// Code implements [artifacts.Value].
func (p *Placement) Code(c *artifacts.Codec) {
	var pairs []string
	if len(p.Schemas) > 0 { // it is in the key of every model, and most often empty
		for _, own := range slices.Sorted(maps.Keys(p.Schemas)) {
			pairs = append(pairs, own, p.Schemas[own])
		}
	}
	c.String(&p.Schema)
	if c.Strings(&pairs); c.Decoding() && len(pairs) > 0 {
		p.Schemas = map[string]string{}
		for ; len(pairs) > 1; pairs = pairs[2:] {
			p.Schemas[pairs[0]] = pairs[1]
		}
	}
}

func variableText(value any) (text string, scalar bool) {
	switch value := value.(type) {
	case []any, map[string]any:
		return "", false
	case float64:
		if text = strconv.FormatFloat(value, 'f', -1, 64); !strings.ContainsAny(text, ".IN") {
			text += ".0"
		}
		return text, true
	case time.Time:
		return value.Format(time.RFC3339Nano), true
	}
	return fmt.Sprint(value), true
}

func (p *Project) checkVars(vars map[string]any, table ...string) (problems diag.List) {
	for name, value := range vars {
		key := append(slices.Clone(table), name)
		if _, scalar := variableText(value); !scalar {
			problems = append(problems, p.problem(key, "the variable %q must be a string, a number, a date or true or false", name))
		}
		if !ident.IsPlain(name) {
			problems = append(problems, p.problem(key, "%q cannot name a variable", name).WithHelp("use letters, digits and underscores"))
		}
	}
	return problems
}
