package change

import (
	"rocky/parse/dialect"
	"rocky/typecheck"
)

// Holds reports whether one type is known to keep every value of another. Both are as a warehouse spells them.
func Holds(wide, narrow string, d *dialect.Dialect) bool {
	from, to := typecheck.ParseType(narrow, d), typecheck.ParseType(wide, d)
	return wide == narrow || from.Known() && to.Known() && !Narrows(from, to)
}
