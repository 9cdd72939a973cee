package project

import (
	"slices"
	"strings"

	"rocky/tools/dbt/jinja"
)

// variables is dbt's var.
type variables struct{ scope *Scope }

func (v variables) Attr(name string) (any, bool) {
	return jinja.Fn(func(a jinja.Args) any {
		_, found := v.scope.lookUp(a.Str(0, "name"))
		return found
	}), name == "has_var"
}

func (v variables) Call(_ *jinja.Run, a jinja.Args) any {
	s, name := v.scope, a.Str(0, "name")
	in := Input{Kind: Variable, Name: name, Key: s.keyOf(name)}
	value, found := s.lookUp(name)
	if !found {
		if value = a.Get(1, "default", jinja.Undefined{}); value == any(jinja.Undefined{}) {
			if s.Lenient {
				return nil
			}
			jinja.Fail("the variable %q has no value; pass --vars %s=VALUE", name, name)
		}
		if l, live := value.(*jinja.Live); live { // the default is an input itself, which takes this name
			if origin := l.Origin(); origin != nil {
				if outer, ok := origin.Data.(Input); ok && outer.Kind != Clock && outer.Default == nil {
					outer.Key = in.Key
					return s.Track(value, outer)
				}
			}
			return value
		}
		if jinja.TypeName(value) != "list" && jinja.TypeName(value) != "dict" {
			in.Default = new(jinja.Str(value))
		}
		return s.Track(value, in)
	}
	switch held := value.(type) {
	case string:
		if jinja.IsTemplate(held) {
			return jinja.Concat(s.Evaluate(held))
		}
	case *jinja.List, *jinja.Dict:
		if s.collections == nil {
			s.collections = map[string]any{}
		}
		if s.collections[name] == nil {
			s.collections[name] = jinja.Clone(held)
		}
		value = s.collections[name]
	}
	return s.Track(value, in)
}

func (s *Scope) lookUp(name string) (any, bool) {
	if s.onlyGivenVars {
		return s.Project.givenVars.Lookup(name)
	}
	return s.Project.variable(s.Package, name)
}

func (p *Project) variable(pkg *Package, name string) (any, bool) {
	root, own := p.Root().Settings.Dict("vars"), pkg.Settings.Dict("vars")
	for _, layer := range []*jinja.Dict{p.givenVars, root.Dict(pkg.Name), root, own.Dict(pkg.Name), own} {
		if value, found := layer.Lookup(name); found {
			return value, true
		}
	}
	return nil, false
}

// keyOf puts the package's name before that of a variable which another package sees differently.
func (s *Scope) keyOf(name string) string {
	mine, found := s.lookUp(name)
	if slices.ContainsFunc(s.Project.Packages, func(pkg *Package) bool {
		theirs, alsoFound := s.Project.variable(pkg, name)
		return alsoFound && (!found || !jinja.Equal(mine, theirs))
	}) {
		return s.Package.Name + "__" + name
	}
	return name
}

// environment is dbt's env_var.
func (s *Scope) environment(a jinja.Args) any {
	name := a.Str(0, "var")
	in := Input{Kind: Environment, Name: name, Key: name}
	fallback := a.Get(1, "default", nil)
	if IsSecret(name) {
		in.Unknown = true
		return s.Track(name, in)
	}
	if jinja.Peek(fallback) != nil {
		in.Default = new(jinja.Str(fallback))
	}
	in.optional = len(a.Values) > 1 && in.Default == nil
	if value, set := s.Project.Env(name); set {
		return s.Track(value, in)
	}
	if in.Unknown = in.Default == nil && !in.optional; in.Unknown {
		fallback = name
	}
	return s.Track(fallback, in)
}

// Reference is the input of the environment as rocky's TOML reads it.
func (in Input) Reference() string {
	if in.Default == nil || strings.Contains(*in.Default, "}") {
		return "${" + in.Name + "}"
	}
	return "${" + in.Name + ":-" + *in.Default + "}"
}
