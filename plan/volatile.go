package plan

import (
	"slices"
	"strings"

	"rocky/parse"
	"rocky/parse/ast"
	"rocky/parse/dialect"
	"rocky/parse/ident"
)

var (
	// ambient names what reads the clock or the session, though a warehouse may call it stable.
	ambient = strings.Fields(`now today ago age localtime localtimestamp transaction_timestamp statement_timestamp
		user session_user system_user version getvariable getenv txid_current to_regclass query_to_xml table_to_xml`)
	// generators are the table functions that read only their arguments.
	generators = strings.Fields(`range generate_series unnest repeat string_to_table regexp_split_to_table regexp_matches generate_subscripts`)
	// moments are the strings that PostgreSQL reads as a time by the clock.
	moments = strings.Fields(`now today tomorrow yesterday`)
)

func isAmbient(name string) bool {
	return slices.Contains(ambient, name) || strings.HasPrefix(name, "current_") || strings.HasPrefix(name, "pg_")
}

// volatility names something in a query that the contents of its reads do not decide, or returns "".
// unstable is the sorted, lower-case names of the functions that the warehouse does not vouch for.
func volatility(body *parse.Body, d *dialect.Dialect, unstable []string) (cause string) {
	isUnstable := func(name ast.Node) bool {
		_, listed := slices.BinarySearch(unstable, lowerName(name))
		return listed || isAmbient(lowerName(name))
	}
	body.Tree(d).Root().Walk(func(n ast.Node) bool {
		switch n.Kind() {
		case ast.Call:
			if name := n.First().Last(); isUnstable(name) {
				cause = name.Text()
			}
		case ast.Method:
			if name := n.First().Next(); isUnstable(name) {
				cause = name.Text()
			}
		case ast.Column:
			if name := lowerName(n.First()); n.Len() == 1 && isNiladic(name) {
				cause = n.Text()
			}
		case ast.TableFunc:
			call := n.Child(ast.Call)
			name := lowerName(call.First().Last())
			if _, isRead := body.ReadAt(call.Span().Start); isRead {
				return false
			} else if !slices.Contains(generators, name) && !strings.HasPrefix(name, "json") {
				cause = name
			}
		case ast.String:
			if d != dialect.DuckDB && slices.Contains(moments, ident.Lower(strings.Trim(n.Text(), "' "))) {
				cause = n.Text()
			}
		case ast.Pseudo:
			cause = n.Text()
		case ast.Sample:
			cause = "a sample"
		case ast.Opaque, ast.OpaqueRelation, ast.Describe, ast.AsOf:
			cause = "syntax whose inputs are not known"
		}
		return cause == ""
	})
	return cause
}

func isNiladic(name string) bool {
	return slices.Contains(strings.Fields(`current_date current_time current_timestamp current_user current_role current_schema
		current_catalog localtime localtimestamp user session_user`), name)
}

func lowerName(name ast.Node) string { return ident.Lower(name.Ident().Text) }
