package config

import "rocky/artifacts/diag"

// Expand is [Document.Expand] for a setting of rocky.toml that another program is given.
func (p *Project) Expand(setting *string, env Lookup) diag.List {
	return p.document.Expand(setting, env)
}
