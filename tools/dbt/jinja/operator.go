package jinja

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

// comparison bounds the work on lists that hold themselves, or hold one list many times.
type comparison struct{ steps, depth int }

func (c *comparison) enter() (leave func()) {
	if c.steps, c.depth = c.steps+1, c.depth+1; c.steps > MaxItems || c.depth > MaxDepth {
		Fail("the values are too large to compare")
	}
	return func() { c.depth-- }
}

// Equal is Python's ==.
func Equal(a, b any) bool { return new(comparison).equal(a, b) }

func (c *comparison) equal(a, b any) bool {
	a, b = Plain(a), Plain(b)
	switch a := a.(type) {
	case nil:
		return b == nil
	case string:
		return b == any(a)
	case Undefined:
		return isUndefined(b)
	case *List, Tuple:
		defer c.enter()()
		return TypeName(a) == TypeName(b) && slices.EqualFunc(Items(a), Items(b), c.equal)
	case *Dict:
		defer c.enter()()
		other, ok := b.(*Dict)
		return ok && a.Len() == other.Len() && !slices.ContainsFunc(a.keys, func(key any) bool {
			mine, _ := a.Lookup(key)
			theirs, found := other.Lookup(key)
			return !found || !c.equal(mine, theirs)
		})
	case *Set:
		other, ok := b.(*Set)
		return ok && c.equal(&a.members, &other.members)
	}
	if order, ordered := c.order(a, b); ordered {
		return order == 0
	}
	return TypeName(a) == TypeName(b) && Repr(a) == Repr(b)
}

// Compare orders two values as Python's < does.
func Compare(a, b any) int { return new(comparison).compare(a, b) }

func (c *comparison) compare(a, b any) int {
	order, ordered := c.order(Plain(a), Plain(b))
	if !ordered {
		mismatch("<", a, b)
	}
	return order
}

func (c *comparison) order(a, b any) (int, bool) {
	switch a := a.(type) {
	case string:
		other, ok := b.(string)
		return strings.Compare(a, other), ok
	case *List, Tuple:
		if TypeName(a) != TypeName(b) {
			return 0, false
		}
		defer c.enter()()
		return slices.CompareFunc(Items(a), Items(b), func(x, y any) int {
			if c.equal(x, y) {
				return 0
			}
			return c.compare(x, y)
		}), true
	case Operand:
		result, ok := a.Operate("<=>", b, false)
		order, _ := result.(int)
		return order, ok
	}
	if m, n, ok := both(asInt, a, b); ok {
		return cmp.Compare(m, n), true
	}
	x, y, ok := both(asFloat, a, b)
	return cmp.Compare(x, y), ok
}

func both[T any](as func(any) (T, bool), a, b any) (x, y T, ok bool) {
	x, first := as(a)
	y, second := as(b)
	return x, y, first && second
}

func mismatch(operator string, a, b any) {
	for _, v := range []any{a, b} {
		if u, undefined := v.(Undefined); undefined {
			u.fail()
		}
	}
	Fail("%s does not apply to %s and %s", operator, TypeName(a), TypeName(b))
}

func holds(operator string, a, b any) bool {
	switch operator {
	case "==":
		return Equal(a, b)
	case "!=":
		return !Equal(a, b)
	case "in":
		return contains(b, a)
	case "not in":
		return !contains(b, a)
	}
	order := Compare(a, b)
	return order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2
}

func contains(whole, part any) bool {
	switch whole := Plain(whole).(type) {
	case string:
		text, ok := Plain(part).(string)
		if !ok {
			mismatch("in", part, whole)
		}
		return strings.Contains(whole, text)
	case *Dict:
		return whole.Has(part)
	default:
		return slices.ContainsFunc(Items(whole), func(item any) bool { return Equal(item, part) })
	}
}

func signed(sign string, v any) any {
	if l, live := v.(*Live); live && sign == "-" {
		if n, ok := l.value.(int); ok && n > 0 {
			return &Live{-n, TextOf("-", l).Marks}
		}
	}
	if _, isNumber := asFloat(Plain(v)); !isNumber && TypeName(v) != "duration" {
		mismatch(sign, 0, v)
	}
	return Binary("*", v, map[string]int{"-": -1, "+": 1}[sign])
}

func isText(v any) bool {
	_, ok := Peek(v).(string)
	return ok
}

// Binary applies an arithmetic operator.
func Binary(operator string, a, b any) any {
	if operator == "+" && isText(a) && isText(b) {
		return Concat(a, b)
	}
	if operator == "%" && isText(a) {
		return percentFormat(Str(a), b)
	}
	a, b = Plain(a), Plain(b)
	if m, n, ok := both(asInt, a, b); ok && operator != "/" && (operator != "**" || n >= 0) {
		return integers(operator, m, n)
	}
	if x, y, ok := both(asFloat, a, b); ok {
		return floats(operator, x, y)
	}
	for i, pair := range [][2]any{{a, b}, {b, a}} {
		switch v := pair[0].(type) {
		case Operand:
			if result, ok := v.Operate(operator, pair[1], i == 1); ok {
				return result
			}
		case string, *List, Tuple:
			if times, ok := asInt(pair[1]); ok && operator == "*" {
				return repeat(v, max(0, times))
			} else if operator == "+" && TypeName(a) == TypeName(b) {
				return like(a, slices.Concat(Items(a), Items(b)))
			}
		}
	}
	mismatch(operator, a, b)
	return nil
}

func repeat(v any, times int) any {
	checkSize(times, MaxOutput)
	if text, ok := v.(string); ok {
		checkSize(len(text)*times, MaxOutput)
		return strings.Repeat(text, times)
	}
	checkSize(length(v)*times, MaxItems)
	return like(v, slices.Repeat(Items(v), times))
}

func integers(operator string, a, b int) int {
	x, y := big.NewInt(int64(a)), big.NewInt(int64(b))
	switch operator {
	case "+":
		x.Add(x, y)
	case "-":
		x.Sub(x, y)
	case "*":
		x.Mul(x, y)
	case "**":
		x.Exp(x, big.NewInt(int64(min(b, 64+b%2))), nil)
	default:
		if b == 0 {
			Fail("division by zero")
		}
		quotient, rest := a/b, a%b
		if rest != 0 && rest < 0 != (b < 0) {
			quotient, rest = quotient-1, rest+b
		}
		if operator == "%" {
			return rest
		}
		return quotient
	}
	if !x.IsInt64() {
		Fail("%d %s %d does not fit in 64 bits", a, operator, b)
	}
	return int(x.Int64())
}

func floats(operator string, a, b float64) float64 {
	switch {
	case operator == "+":
		return a + b
	case operator == "-":
		return a - b
	case operator == "*":
		return a * b
	case operator == "**":
		return math.Pow(a, b)
	case b == 0:
		Fail("division by zero")
	case operator == "/":
		return a / b
	}
	rest := math.Mod(a, b)
	if rest == 0 {
		rest = math.Copysign(0, b)
	} else if rest < 0 != (b < 0) {
		rest += b
	}
	if operator == "%" {
		return rest
	}
	return math.Copysign(math.Round((a-rest)/b), a/b)
}
