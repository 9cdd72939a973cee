package typecheck

import (
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/ast"
	"rocky/parse/dialect"
	"rocky/parse/ident"
	"rocky/typecheck/functions"
	"rocky/typecheck/types"
)

// operands is a call's arguments: those in c.args and c.argNodes from start on.
type operands struct {
	start int
	from  origin
	// uncounted is set if COLUMNS or * stands for an unknown number of them.
	uncounted bool
}

func (c *checker) push(list *operands, at ast.Node, v value) {
	c.args, c.argNodes = append(c.args, v.Value), append(c.argNodes[:len(c.args)], at)
	list.from = c.computed(list.from, v.from)
}

func (c *checker) arguments(first ast.Node, f *functions.Function, s *scope) operands {
	list := operands{start: len(c.args)}
	c.addArguments(&list, first, f, s)
	return list
}

// addArguments checks first and the arguments after it. A lambda comes last, as the others give its parameters their types.
func (c *checker) addArguments(list *operands, first ast.Node, f *functions.Function, s *scope) {
	lambdaAt := -1
	for n := range first.Onward() {
		switch kind := n.Kind(); {
		case kind == ast.NamedArg:
			c.push(list, n, c.expr(n.Last(), s))
		case kind == ast.Name: // the part of EXTRACT
			c.push(list, n, value{Value: textConstant(n.Ident().Text)})
		case kind == ast.Keyword:
			c.push(list, n, value{Value: textConstant(n.Word())})
		case kind == ast.Omitted:
			c.push(list, n, value{Value: c.rules.Number("1")})
		case kind == ast.Star:
			list.uncounted = list.uncounted || f == nil || f.Name != "count" || n.First().Exists()
		case kind == ast.Columns && n.Has(ast.Unpacked):
			c.unpack(list, n, s)
		case kind == ast.Unpack:
			list.uncounted = true
		case !kind.IsExpression() && kind != ast.Aliased:
		case lambdaAt < 0 && len(c.args) > list.start && f != nil && f.Lambda != nil && isLambda(n):
			lambdaAt = len(c.args)
			c.push(list, n, value{})
		case f == nil && c.isUnboundLambda(n, s):
			parameters, body, _ := asLambda(n)
			c.push(list, n, c.lambda(parameters, body, nil, s))
		default:
			c.push(list, n, c.expr(n, s))
		}
	}
	if lambdaAt >= 0 {
		parameters, body, _ := asLambda(c.argNodes[lambdaAt])
		result := c.lambda(parameters, body, f.Lambda(c.args[list.start:]), s)
		c.args[lambdaAt], list.from = result.Value, c.computed(list.from, result.from)
	}
}

func textConstant(text string) functions.Value {
	return functions.Value{Type: types.Of(types.Varchar), NotNull: true, Constant: &functions.Constant{Text: text, IsText: true, Literal: true}}
}

func isLambda(n ast.Node) bool {
	_, _, ok := asLambda(n)
	return ok
}

// isUnboundLambda tells x -> y from a JSON path, in a call of a function that we do not know.
func (c *checker) isUnboundLambda(n ast.Node, s *scope) bool {
	parameters, _, ok := asLambda(n)
	if !ok || parameters.Kind() != ast.Column {
		return ok
	}
	_, found := c.lookUp(parameters.First(), parameters.Child(ast.None), s)
	return !found
}

func (c *checker) unpack(list *operands, n ast.Node, s *scope) {
	expanded := c.columnsOf(n, s)
	list.uncounted = list.uncounted || expanded.open
	for _, col := range expanded.columns {
		if c.unpacked == nil {
			c.unpacked = map[int]string{}
		}
		c.unpacked[len(c.args)] = col.name
		c.push(list, n, col.value)
	}
}

// call checks an [ast.Call], an [ast.Method] or an [ast.Special].
func (c *checker) call(n ast.Node, s *scope) value {
	f, name, receiver := c.callee(n, s)
	frame := c.enterCall(n, name, f, s)

	list, first := operands{start: len(c.args)}, n.First()
	for key := range n.Child(ast.Within).First().Children() {
		c.push(&list, key, c.expr(key.First(), s))
	}
	switch {
	case n.Kind() == ast.Method:
		c.push(&list, first, c.expr(first, s))
		first = name.Next()
	case receiver:
		v, _ := c.pathValue(first, first.First(), name, s)
		c.push(&list, first, v)
		fallthrough
	case n.Kind() == ast.Call:
		first = first.Next()
	}
	c.addArguments(&list, first, f, s)
	for part := range first.Onward() {
		if kind := part.Kind(); kind == ast.OrderBy || kind == ast.Filter || kind == ast.Modifier || kind == ast.Over {
			list.from = c.computed(list.from, c.callClause(part, s))
		}
	}
	if f != nil && f.Class == functions.Unnesting && len(c.args) > list.start && (f.Name == "unnest" || !c.exact) {
		c.unnested = unnested{call: n, argument: c.args[list.start].Type}
		c.unnested.shape, _ = c.rules.Table(f.Name, c.args[list.start:])
	}
	if f != nil && f.Name == "grouping" { // its arguments must be keys
		frame.mentions = len(c.mentions)
	}
	c.request.NonEmpty = frame.aggregate && s.block.grouped && !n.Child(ast.Filter).Exists()
	v := c.apply(n, f, list, s)
	if c.leaveCall(n, frame, s); frame.aggregate || frame.window && f != nil && f.Class == functions.Aggregate {
		v.from = c.flow.join(Aggregated, v.from, 0)
	}
	if n.Has(ast.Exported) {
		v.Value = functions.Value{Constant: &functions.Constant{State: v.Type}}
	}
	c.noteValue(n, v)
	return v
}

// callee finds the function of a call. In x.f(y), x is the first argument if it is a column.
func (c *checker) callee(n ast.Node, s *scope) (f *functions.Function, name ast.Node, receiver bool) {
	switch path := n.First(); {
	case n.Kind() == ast.Special:
		if !c.exact && n.Word() == "date_part" { // EXTRACT need not have the type of DATE_PART
			return c.rules.Function("extract"), n, false
		}
		return c.rules.Function(n.Word()), n, false
	case n.Kind() == ast.Method:
		name = n.Child(ast.Name)
	case !path.First().Next().Exists():
		name = path.First()
	case c.Dialect != dialect.DuckDB:
		return c.rules.Function(path.Path().String()), path, false
	default:
		name = path.Last()
		builtIn := slices.Contains([]string{"main", "system", "pg_catalog"}, ident.Lower(c.name(path.First())))
		b, found := c.lookUp(path.First(), name, s)
		if receiver = found && (!builtIn || !b.assumed); !receiver && !builtIn {
			c.unknownFunction(path, path.Path().String())
			return nil, path, false
		}
	}
	if f = c.rules.Function(name.Ident().Text); f == nil {
		c.unknownFunction(name, name.Ident().Text)
	}
	return f, name, receiver
}

// unknownFunction only warns: an extension or the database itself may define it.
func (c *checker) unknownFunction(at ast.Node, name string) {
	if c.exact && c.reports() {
		c.report(diag.UnknownFunction, at.Span(), diag.DidYouMean(name, c.rules.Names), "the function %q is not one of the warehouse's own, so its result is not checked", name)
	}
}

// callClause checks the expressions in a call's ORDER BY, FILTER or OVER.
func (c *checker) callClause(n ast.Node, s *scope) (from origin) {
	for part := range n.Children() {
		switch kind := part.Kind(); {
		case kind == ast.Name && n.Kind() == ast.Over:
			from = c.computed(from, c.namedWindow(part, s))
		case kind == ast.Columns || kind == ast.Star:
		case kind.IsExpression():
			from = c.computed(from, c.expr(part, s).from)
		default:
			from = c.computed(from, c.callClause(part, s))
		}
	}
	return from
}

// namedWindow checks a definition of the WINDOW clause where it is first used.
func (c *checker) namedWindow(name ast.Node, s *scope) origin {
	for level := range s.levels() {
		for definition := range level.block.windows.Children() {
			if !c.fold.Equal(c.name(definition.First()), c.name(name)) {
				continue
			}
			if c.windows == nil {
				c.windows = map[ast.Node]origin{}
			}
			if _, seen := c.windows[definition]; !seen {
				c.windows[definition] = 0 // a definition that names itself ends here
				c.windows[definition] = c.callClause(definition.Last(), s)
			}
			return c.windows[definition]
		}
	}
	return c.reject(name, "define it after HAVING: WINDOW name AS (...)", "there is no window named %q", c.name(name)).from
}

// apply types a call whose arguments are checked, and takes them off the stack.
func (c *checker) apply(n ast.Node, f *functions.Function, list operands, s *scope) value {
	v, ok := value{from: list.from}, true
	args, nodes := c.args[list.start:], c.argNodes[list.start:]
	switch {
	case f == nil || list.uncounted:
	case f.Macro != nil:
		v.Value, ok = c.expandMacro(f.Macro, args, nodes, s)
	default:
		c.request.Args, c.requestStart = args, list.start
		v.Value, ok = f.Result(&c.request)
	}
	if c.request.NonEmpty = false; !ok {
		c.rejectCall(n, f, args)
		v.Value = functions.Value{}
	}
	c.args = c.args[:list.start]
	return v
}

// form types an expression that the rules know as a call, and that they cannot refuse.
func (c *checker) form(name string, args ...functions.Value) functions.Value {
	f := c.rules.Function(name)
	if f == nil {
		return functions.Value{}
	}
	v, _ := f.Result(&functions.Call{Args: args})
	return v
}

// argumentName implements [functions.Call.Name].
func (c *checker) argumentName(i int) (name string, explicit bool) {
	switch n := c.argNodes[c.requestStart+i].Unwrap(); n.Kind() {
	case ast.NamedArg:
		return c.name(n.First()), true
	case ast.Column, ast.Pseudo, ast.Field:
		return c.name(n.Last()), false
	case ast.Columns:
		return c.unpacked[c.requestStart+i], false
	}
	return "", false
}

// expandMacro types the warehouse's own macro as its body.
func (c *checker) expandMacro(macro *functions.Macro, args []functions.Value, nodes []ast.Node, s *scope) (functions.Value, bool) {
	if slices.ContainsFunc(nodes[:len(args)], func(n ast.Node) bool { return n.Kind() == ast.NamedArg }) {
		return functions.Value{}, true
	}
	if len(args) != len(macro.Parameters) {
		return functions.Value{}, len(args) < len(macro.Parameters) // the catalog does not show defaults
	}
	inner := &scope{block: &block{clause: selectClause, windows: s.block.windows, query: s.block.query}}
	for i, name := range macro.Parameters {
		inner.parameters = append(inner.parameters, column{name: name, value: value{Value: args[i]}})
	}
	before := c.rejections
	v := c.muteWhile(func() value { return c.expr(macro.Body, inner) })
	return functions.Value{Type: v.Type}, c.rejections == before
}

func (c *checker) rejectCall(n ast.Node, f *functions.Function, args []functions.Value) {
	const shown = 6
	if c.rejections++; !c.reports() {
		return
	}
	var given, usage []string
	for _, arg := range args[:min(len(args), 2*shown)] {
		given = append(given, c.spell(arg.Type))
	}
	if f.Usage != nil {
		usage = f.Usage()
	}
	help := "CAST an argument to a type that it takes"
	if len(usage) > 0 && len(usage) <= shown {
		help = "it takes (" + strings.Join(usage, ") or (") + ")"
	}
	subject := f.Name
	switch n.Kind() {
	case ast.Binary, ast.Unary:
		subject = fmt.Sprintf("the operator %s", n.Word())
	case ast.List, ast.Row, ast.Struct, ast.Index, ast.Slice:
		subject, help = "this expression", ""
	}
	c.reject(n, help, "%s cannot take (%s)", subject, strings.Join(given, ", "))
}
