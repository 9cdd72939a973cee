package engine

import (
	"cmp"
	"slices"
	"strings"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
)

// condition binds a boolean expression, which may be missing.
func (s *scope) condition(e *syntax.Expr) expr {
	if e == nil {
		return expr{typ: cell.Bool, constant: cell.Flag(true)}
	}
	bound := s.bind(e)
	if bound.typ != cell.Bool && bound.typ != cell.Unknown {
		return s.fail(pgerr.DatatypeMismatch, "a condition must be of type boolean, not %s", bound.typ)
	}
	return s.cast(bound, cell.Bool)
}

func (s *scope) predicate(e *syntax.Expr) func() cell.Value {
	switch e.Op {
	case syntax.IsNull:
		operand := s.bind(&e.Args[0])
		return func() cell.Value { return cell.Flag(!operand.value().Valid) }
	case syntax.Not:
		operand := s.condition(&e.Args[0])
		return func() cell.Value {
			if v := operand.value(); v.Valid {
				return cell.Flag(!v.True())
			}
			return cell.Value{}
		}
	case syntax.In:
		return s.in(e)
	case syntax.Compare:
		return s.compare(e)
	}
	operands, decisive := make([]expr, len(e.Args)), e.Op == syntax.Or
	for i := range operands {
		operands[i] = s.condition(&e.Args[i])
	}
	return func() cell.Value {
		result := cell.Flag(!decisive)
		for i := range operands {
			if v := operands[i].value(); !v.Valid {
				result = v
			} else if v.True() == decisive {
				return v
			}
		}
		return result
	}
}

// alike gives an expression the type of the one that it is compared with, where that loses nothing.
func (s *scope) alike(e expr, other cell.Type) expr {
	switch {
	case e.typ.OID == other.OID, e.typ.IsInteger() && other.IsInteger(), e.typ.IsText() && other.IsText():
		return e
	case e.typ == cell.Unknown, e.typ.IsInteger() && (other == cell.Float8 || other.OID == cell.Numeric.OID):
		return s.cast(e, cell.Type{OID: other.OID})
	}
	return s.fail(pgerr.FeatureNotSupported, "cannot compare %s with %s", e.typ, other)
}

func (s *scope) compare(e *syntax.Expr) func() cell.Value {
	left, right := s.bind(&e.Args[0]), s.bind(&e.Args[1])
	if left.typ == cell.Unknown && right.typ == cell.Unknown && (e.Args[0].Op == syntax.Numeral || e.Args[1].Op == syntax.Numeral) {
		right = s.cast(right, cell.Numeric)
	}
	if left.typ == cell.Unknown || left.typ.IsInteger() && right.typ != cell.Unknown {
		left = s.alike(left, right.typ)
	} else {
		right = s.alike(right, left.typ)
	}
	symbol, order := strings.Replace(e.Text, "!=", "<>", 1), left.typ.Order()
	holds := [3]bool{strings.Contains(symbol, "<"), strings.Contains(symbol, "="), strings.Contains(symbol, ">")}
	if left.typ.IsInteger() && left.frame != nil && right.constant.Valid { // nearly every filter of a large scan
		bound := right.constant.Int()
		return func() cell.Value {
			if v := &left.frame.values[left.column]; v.Valid {
				return cell.Flag(holds[cmp.Compare(v.Int(), bound)+1])
			}
			return cell.Value{}
		}
	}
	return func() cell.Value {
		if a, b := left.value(), right.value(); a.Valid && b.Valid {
			return cell.Flag(holds[order(a.Data, b.Data)+1])
		}
		return cell.Value{}
	}
}

// members returns the sorted constants of an IN list, and whether one was NULL.
func (s *scope) members(list []syntax.Expr, t cell.Type) (members []string, hasNull bool) {
	for i := range list {
		if member := s.alike(s.bind(&list[i]), t); !member.isConstant() {
			s.fail(pgerr.FeatureNotSupported, "IN takes only constants here")
		} else if member.constant.Valid {
			members = append(members, member.constant.Data)
		} else {
			hasNull = true
		}
	}
	order := t.Order()
	slices.SortFunc(members, order)
	return slices.CompactFunc(members, func(a, b string) bool { return order(a, b) == 0 }), hasNull
}

func (s *scope) in(e *syntax.Expr) func() cell.Value {
	operand := s.bind(&e.Args[0])
	members, hasNull := s.members(e.Args[1:], operand.typ)
	order := operand.typ.Order()
	return func() cell.Value {
		if v := operand.value(); v.Valid {
			if _, found := slices.BinarySearchFunc(members, v.Data, order); found || !hasNull {
				return cell.Flag(found)
			}
		}
		return cell.Value{}
	}
}
