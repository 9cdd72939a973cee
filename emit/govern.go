package emit

import (
	"strconv"
	"strings"

	"rocky/parse/ident"
)

// Governor is a [Dialect] that can say who may use a schema. Each method gives nothing for what the warehouse lacks.
type Governor interface {
	// Grant and Revoke take one of [rocky/parse/config.Permissions].
	Grant(schema ident.Table, permission, principal string) []string
	Revoke(schema ident.Table, permission, principal string) []string
	// Grants returns a query for each principal and permission on a schema.
	Grants(schema ident.Table) string
	// Tag labels a schema.
	Tag(schema ident.Table, key, value string) []string
}

// Together returns one query for several that each give one value. Its rows have a query's index, and that value.
func Together(queries []string) string {
	parts := make([]string, len(queries))
	for i, query := range queries {
		parts[i] = "SELECT " + strconv.Itoa(i) + " AS n, (" + query + ") AS found"
	}
	return strings.Join(parts, "\nUNION ALL ")
}
