package config

import (
	"cmp"

	"rocky/artifacts/diag"
)

// Governance says who may use the schemas that a pipeline writes, and how they are labelled.
type Governance struct {
	AutoCreateCatalogs *bool             `toml:"auto_create_catalogs"`
	AutoCreateSchemas  *bool             `toml:"auto_create_schemas"`
	SchemaGrants       []Grant           `toml:"schema_grants"`
	Tags               map[string]string `toml:"tags"`
}

// Grant gives a role or a user some of the [Permissions].
type Grant struct {
	Principal   string   `toml:"principal"`
	Permissions []string `toml:"permissions"`
}

// Permissions lists what can be granted on a schema.
func Permissions() []string { return []string{"USE SCHEMA", "SELECT", "MODIFY"} }

func (p *Project) checkGovernance(pipeline *Pipeline) (problems diag.List) {
	key := []string{"pipeline", pipeline.name, "target", "governance", "schema_grants"}
	for _, grant := range pipeline.Target.Governance.SchemaGrants {
		if grant.Principal == "" || len(grant.Permissions) == 0 {
			problems = append(problems, p.problem(key, `a grant needs "principal" and "permissions"`))
		}
		for _, permission := range grant.Permissions {
			problems = append(problems, p.document.oneOf(cmp.Or(permission, " "), key, Permissions()...)...)
		}
	}
	return problems
}

// Principal expands the name that a grant is to. It is public, and appears in plans.
func (p *Project) Principal(grant Grant, env Lookup) (string, diag.List) {
	unset := p.document.Expand(&grant.Principal, env)
	return grant.Principal, unset
}
