package jinja

// passes applies a test by name.
func passes(name string, v any, a Args) bool {
	if name == "defined" || name == "undefined" {
		return isUndefined(v) == (name == "undefined")
	}
	if l, live := v.(*Live); live && (l.Origin() == nil || l.Origin().IsText) && isText(v) && (name == "string" || name == "none" || name == "mapping") {
		return name == "string" // whatever its parts are
	}
	switch v = Plain(v); name {
	case "none":
		return v == nil
	case "true", "false":
		truth, ok := v.(bool)
		return ok && truth == (name == "true")
	case "boolean", "integer", "float", "string":
		return TypeName(v) == map[string]string{"boolean": "bool", "integer": "int", "float": "float", "string": "str"}[name]
	case "number":
		_, ok := asFloat(v)
		return ok
	case "mapping":
		_, ok := v.(Mapping)
		return ok || TypeName(v) == "dict"
	case "iterable", "sequence":
		_, ok := itemsOf(v)
		return ok
	case "callable":
		_, ok := v.(Callable)
		return ok || isUndefined(v)
	case "lower", "upper":
		return classMethod("is" + name)(Str(v))
	case "odd", "even":
		return Equal(Binary("%", v, 2), name == "odd")
	case "divisibleby":
		return Equal(Binary("%", v, a.Need(0, "num")), 0)
	case "sameas":
		other := Plain(a.Need(0, "other"))
		if kind := TypeName(v); kind == "list" || kind == "dict" {
			return v == other
		}
		return TypeName(v) == TypeName(other) && Equal(v, other)
	case "==", "eq", "equalto":
		return holds("==", v, a.Need(0, "other"))
	case "!=", "ne":
		return holds("!=", v, a.Need(0, "other"))
	case "<", "lt", "lessthan":
		return holds("<", v, a.Need(0, "other"))
	case "<=", "le":
		return holds("<=", v, a.Need(0, "other"))
	case ">", "gt", "greaterthan":
		return holds(">", v, a.Need(0, "other"))
	case ">=", "ge":
		return holds(">=", v, a.Need(0, "other"))
	case "in":
		return holds("in", v, a.Need(0, "other"))
	}
	Fail("the test %q is not known", name)
	return false
}
