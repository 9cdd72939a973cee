package config

// Exposure is one [exposure.NAME]: a dashboard, or anything else outside the project that reads its tables.
type Exposure struct {
	Type        string `toml:"type"        json:"type,omitempty"`
	Label       string `toml:"label"       json:"label,omitempty"`
	URL         string `toml:"url"         json:"url,omitempty"`
	Owner       string `toml:"owner"       json:"owner,omitempty"`
	Description string `toml:"description" json:"description,omitempty"`
	// DependsOn names models, and the project's [Source].
	DependsOn []string `toml:"depends_on" json:"depends_on"`
}
