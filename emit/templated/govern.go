package templated

import "rocky/parse/ident"

// Grant implements [rocky/emit.Governor].
func (d Dialect) Grant(schema ident.Table, permission, principal string) []string {
	return d.Fill("grant", d.Holes(schema, "permission", permission, "principal", d.syntax.QuoteWritten(principal))...)
}

// Revoke implements [rocky/emit.Governor].
func (d Dialect) Revoke(schema ident.Table, permission, principal string) []string {
	return d.Fill("revoke", d.Holes(schema, "permission", permission, "principal", d.syntax.QuoteWritten(principal))...)
}

// Grants implements [rocky/emit.Governor].
func (d Dialect) Grants(schema ident.Table) string { return d.One("list_grants", d.Holes(schema)...) }

// Tag implements [rocky/emit.Governor].
func (d Dialect) Tag(schema ident.Table, key, value string) []string {
	return d.Fill("tag", d.Holes(schema, "key", d.syntax.String(key), "value", d.syntax.String(value))...)
}
