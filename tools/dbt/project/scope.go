package project

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"
	"time"

	"rocky/tools/dbt/jinja"
)

// InputKind says where a value from outside the templates comes from.
type InputKind uint8

// The kinds of [Input].
const (
	Variable InputKind = iota
	Environment
	TargetField
	Clock
)

// Input is the [jinja.Origin.Data] of a value from outside the templates.
type Input struct {
	Kind InputKind
	Name string
	// Key is the name of the rocky variable that can stand for it.
	Key string
	// Default is what the template gave for want of a value, and is nil if it gave none.
	Default *string
	// Unknown is set if the value is missing or secret, so that the name stands in for it.
	Unknown bool
	// optional is set if it may also be None.
	optional bool
}

func (in Input) String() string {
	return [...]string{"var ", "env_var ", "target.", "the time, from "}[in.Kind] + in.Name
}

// Scope is what every template of a package can name: var, env_var, target, modules and their kin.
// It remembers which inputs were asked for. It is for one goroutine.
type Scope struct {
	jinja.Run
	Project *Project
	Package *Package
	Target  *Target
	// Outer gives further names, which hide those of the scope.
	Outer func(name string) (any, bool)

	origins       []*jinja.Origin
	collections   map[string]any // the lists and dicts among the variables, which templates may change
	onlyGivenVars bool
	evaluating    int
}

// NewScope returns one for the project's target.
func (p *Project) NewScope(pkg *Package) *Scope {
	s := &Scope{Project: p, Package: pkg, Target: p.Target}
	s.Globals = func(name string) (any, bool) {
		if s.Outer != nil {
			if v, found := s.Outer(name); found {
				return v, true
			}
		}
		v := s.Builtin(name)
		return v, v != nil
	}
	return s
}

// Evaluate renders each text in a setting, and returns a copy.
func (s *Scope) Evaluate(v any) any {
	switch v := v.(type) {
	case *jinja.List:
		list := jinja.ListOf(slices.Clone(v.Items)...)
		for i, item := range list.Items {
			list.Items[i] = s.Evaluate(item)
		}
		return list
	case *jinja.Dict:
		dict := new(jinja.Dict)
		for key, value := range v.All() {
			dict.Set(key, s.Evaluate(value))
		}
		return dict
	case string:
		if jinja.IsTemplate(v) {
			return s.evaluateText(v)
		}
	}
	return v
}

func (s *Scope) evaluateText(text string) (value any) {
	defer func() { s.evaluating-- }()
	if s.evaluating++; s.evaluating > jinja.MaxDepth {
		jinja.Fail("a variable is defined by itself")
	}
	t, err := s.Project.template(text)
	if err == nil {
		value, err = s.Value(t)
	}
	if err != nil {
		panic(err)
	}
	return value
}

// Track notes that an input was asked for, and gives its value that origin.
func (s *Scope) Track(value any, in Input) any {
	origin := &jinja.Origin{Data: in, IsText: in.Kind == Environment && !in.optional || in.Kind == TargetField}
	s.origins = append(s.origins, origin)
	switch jinja.Peek(value).(type) {
	case string, int, float64, bool, jinja.Time:
		return jinja.Track(value, origin)
	}
	origin.Pinned = true
	return value
}

// Adopt returns a value that another scope evaluated as if this one had.
func (s *Scope) Adopt(v any) any {
	if _, live := v.(*jinja.Live); !live {
		return v
	}
	text := jinja.TextOf(v)
	for i, mark := range text.Marks {
		text.Marks[i].Origin = &jinja.Origin{Data: mark.Origin.Data, IsText: mark.Origin.IsText}
		s.origins = append(s.origins, text.Marks[i].Origin)
	}
	return text.Value()
}

// Inputs returns those that were asked for, or only those whose values decided something.
func (s *Scope) Inputs(onlyPinned bool) (inputs []Input) {
	for _, origin := range s.origins {
		if origin.Pinned || !onlyPinned {
			inputs = append(inputs, origin.Data.(Input))
		}
	}
	return inputs
}

func (s *Scope) now(name string) time.Time {
	s.Track(nil, Input{Kind: Clock, Name: name})
	return s.Project.Now.UTC().Truncate(time.Microsecond)
}

// Builtin returns one of the scope's own names, or nil.
func (s *Scope) Builtin(name string) any {
	switch name {
	case "var":
		return variables{s}
	case "env_var":
		return jinja.Fn(s.environment)
	case "target":
		return target{s}
	case "doc":
		return jinja.Fn(s.doc)
	case "modules":
		return jinja.Module{Name: name, Get: func(module string) any {
			now := func() time.Time { return s.now("modules.datetime") }
			return map[string]any{"re": jinja.Re(), "datetime": jinja.Datetime(now), "pytz": jinja.Pytz(), "itertools": jinja.Itertools()}[module]
		}}
	case "run_started_at":
		return jinja.Time{At: s.now(name), Zoned: true}
	case "invocation_id":
		s.now(name)
		return "00000000-0000-4000-8000-000000000000"
	case "dbt_version":
		return "1.11.0"
	case "project_name":
		return s.Project.Root().Name
	case "flags", "invocation_args_dict":
		return jinja.DictOf("WHICH", "run", "which", "run", "FULL_REFRESH", false, "full_refresh", false, "EMPTY", false, "STORE_FAILURES", false, "vars", jinja.Clone(s.Project.givenVars))
	case "log", "print":
		return jinja.Fn(func(jinja.Args) any { return "" })
	case "local_md5":
		return jinja.Fn(func(a jinja.Args) any { return fmt.Sprintf("%x", md5.Sum([]byte(a.Str(0, "value")))) })
	case "tojson", "toyaml": // JSON is YAML too
		return jinja.Fn(func(a jinja.Args) any { return jinja.JSON(a.Need(0, "value"), a.Bool(2, "sort_keys", false), 0) })
	case "fromjson", "fromyaml":
		return jinja.Fn(func(a jinja.Args) any {
			parse := map[string]func(string) (any, error){"fromjson": parseJSON, "fromyaml": ParseYAML}[name]
			if value, err := parse(a.Str(0, "string")); err == nil {
				return value
			}
			return a.Get(1, "default", nil)
		})
	case "exceptions":
		return jinja.Module{Name: name, Get: exception}
	}
	return nil
}

func exception(name string) any {
	return jinja.Fn(func(a jinja.Args) any {
		if !strings.HasPrefix(name, "warn") {
			jinja.Fail("%s", strings.TrimSpace(jinja.Str(jinja.Peek(a.Get(0, "msg", name)))))
		}
		return ""
	})
}

func (s *Scope) doc(a jinja.Args) any {
	name := a.Str(max(0, len(a.Values)-1), "name")
	packages := []string{s.Package.Name, s.Project.Root().Name, ""}
	if len(a.Values) > 1 {
		packages = []string{a.Str(0, "package")}
	}
	for _, pkg := range packages {
		if text, found := s.Project.docs[pkg+"."+name]; found {
			return text
		}
	}
	jinja.Fail("there is no docs block %q", name)
	return nil
}

type target struct{ scope *Scope }

func (target) IsMapping()                     {}
func (t target) Items() []any                 { return jinja.Items(t.scope.Target.Fields) }
func (t target) Item(name string) (any, bool) { return t.Attr(name) }

func (t target) Attr(name string) (any, bool) {
	s := t.scope
	if name == "get" {
		return jinja.Fn(func(a jinja.Args) any {
			if v, found := t.Attr(a.Str(0, "key")); found {
				return v
			}
			return a.Get(1, "default", nil)
		}), true
	}
	if name == "profile_name" {
		return s.Project.Root().Settings.Get("profile"), true
	}
	v, found := s.Target.Fields.Lookup(name)
	if !found || IsSecret(name) {
		return nil, false
	}
	if _, live := v.(*jinja.Live); !live {
		v = jinja.Clone(v)
	}
	return s.Track(s.Adopt(v), Input{Kind: TargetField, Name: name, Key: "target_" + name}), true
}
