package postgres

import "rocky/parse/ident"

// privilege returns what a permission is on a schema, up to the role. Those on rows are on each of its tables.
func privilege(schema ident.Table, permission string) string {
	name := syntax.Quote(schema.Schema)
	return map[string]string{
		"USE SCHEMA": "USAGE ON SCHEMA " + name,
		"SELECT":     "SELECT ON ALL TABLES IN SCHEMA " + name,
		"MODIFY":     "INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA " + name,
	}[permission]
}

func role(principal string) string {
	if ident.EqualFold(principal, "public") {
		return "PUBLIC"
	}
	return syntax.QuoteWritten(principal)
}

// Grant implements [rocky/emit.Governor].
func (Dialect) Grant(schema ident.Table, permission, principal string) []string {
	if what := privilege(schema, permission); what != "" {
		return []string{"GRANT " + what + " TO " + role(principal)}
	}
	return nil
}

// Revoke implements [rocky/emit.Governor].
func (Dialect) Revoke(schema ident.Table, permission, principal string) []string {
	if what := privilege(schema, permission); what != "" {
		return []string{"REVOKE " + what + " FROM " + role(principal)}
	}
	return nil
}

// Grants implements [rocky/emit.Governor]. It leaves out the owner's.
func (Dialect) Grants(schema ident.Table) string {
	return `SELECT DISTINCT coalesce(pg_get_userbyid(nullif(a.grantee, 0)), 'public'), CASE a.privilege_type WHEN 'USAGE' THEN 'USE SCHEMA' WHEN 'SELECT' THEN 'SELECT' ELSE 'MODIFY' END
		FROM pg_namespace n, LATERAL (SELECT n.nspacl, n.nspowner UNION ALL SELECT relacl, relowner FROM pg_class WHERE relnamespace = n.oid) AS o (acl, owner), aclexplode(o.acl) a
		WHERE n.nspname = ` + syntax.String(schema.Schema) + ` AND a.grantee <> o.owner AND a.privilege_type IN ('USAGE', 'SELECT', 'UPDATE') ORDER BY 1, 2`
}

// Tag implements [rocky/emit.Governor]. PostgreSQL has no tags.
func (Dialect) Tag(ident.Table, string, string) []string { return nil }
