package parse

import (
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse/config"
)

// VariableKind says where a variable's value comes from.
type VariableKind uint8

const (
	// RunVariable is @var(name), from [vars] or --var.
	RunVariable VariableKind = iota
	// EnvVariable is ${NAME} in a model's config. Its value is public.
	EnvVariable
)

// Binding is a variable that a model's files mention, and its value if it has one.
type Binding struct {
	Kind  VariableKind
	Name  string
	Value string
	Set   bool
}

// Bindings is all of one model's, failed lookups included.
type Bindings []Binding

// Variables looks up a value of either kind.
type Variables func(kind VariableKind, name string) (string, bool)

// Mentioned binds every variable that parsing these files could ask for, without parsing them.
func Mentioned(source, sidecar diag.File, variables Variables) (bindings Bindings) {
	add := func(kind VariableKind, name string) {
		if _, known := bindings.find(kind, name); !known {
			value, set := variables(kind, name)
			bindings = append(bindings, Binding{kind, name, value, set})
		}
	}
	for _, text := range [...]string{source.Text, sidecar.Text} {
		for _, rest, found := strings.Cut(text, markerOpener); found; _, rest, found = strings.Cut(rest, markerOpener) {
			add(RunVariable, markerName(rest))
		}
	}
	front, _ := frontMatter(source)
	for _, text := range [...]string{sidecar.Text, front.Text()} {
		for name := range config.EnvNames(text) {
			add(EnvVariable, name)
		}
	}
	return bindings
}

// Current reports whether every variable still has the value that it was bound to.
func (b Bindings) Current(variables Variables) bool {
	return !slices.ContainsFunc(b, func(binding Binding) bool {
		value, set := variables(binding.Kind, binding.Name)
		return value != binding.Value || set != binding.Set
	})
}

func (b Bindings) find(kind VariableKind, name string) (Binding, bool) {
	for _, binding := range b {
		if binding.Kind == kind && binding.Name == name {
			return binding, true
		}
	}
	return Binding{}, false
}

func (b Bindings) lookup(kind VariableKind) config.Lookup {
	return func(name string) (string, bool) {
		binding, _ := b.find(kind, name)
		return binding.Value, binding.Set
	}
}

// Code implements [artifacts.Value].
func (b *Bindings) Code(c *artifacts.Codec) {
	artifacts.Slice(c, (*[]Binding)(b), func(binding *Binding, c *artifacts.Codec) {
		artifacts.Int(c, &binding.Kind)
		c.String(&binding.Name)
		c.String(&binding.Value)
		c.Bool(&binding.Set)
	})
}
