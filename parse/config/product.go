package config

import (
	"cmp"
	"path"
	"strings"

	"rocky/artifacts/diag"
)

// Product is products/NAME.toml: what a table must be for those who use it.
type Product struct {
	Name   string `toml:"name"   json:"name"`
	Intent string `toml:"intent" json:"intent"`
	Source struct {
		Tables []string `toml:"tables" json:"tables"`
	} `toml:"source" json:"source"`
	Output struct {
		// Model is the product's name unless the file gives another.
		Model           string            `toml:"model"           json:"model"`
		Grain           []string          `toml:"grain"           json:"grain"`
		Columns         []ProductColumn   `toml:"columns"         json:"columns"`
		Checks          []string          `toml:"checks"          json:"checks,omitempty"`
		Classifications map[string]string `toml:"classifications" json:"classifications,omitempty"`
		Freshness       *struct {
			MaxLag     string `toml:"max_lag"     json:"max_lag"`
			TimeColumn string `toml:"time_column" json:"time_column"`
			Severity   string `toml:"severity"    json:"severity,omitempty"`
		} `toml:"freshness" json:"freshness,omitempty"`
	} `toml:"output" json:"output"`
	Trust struct {
		Agent string `toml:"agent" json:"agent"`
	} `toml:"trust" json:"trust"`
}

// ProductColumn is one that a product promises.
type ProductColumn struct {
	Name     string `toml:"name"     json:"name"`
	Type     string `toml:"type"     json:"type"`
	Nullable bool   `toml:"nullable" json:"nullable"`
}

// ParseProduct reads one.
func ParseProduct(file diag.File) (*Product, diag.List) {
	var spec struct {
		Version int     `toml:"spec_version"`
		Product Product `toml:"product"`
	}
	d, p := Whole(file), &spec.Product
	if problems := d.decode(&spec); problems != nil {
		return nil, problems
	}
	switch name := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path)); {
	case p.Name != name:
		return nil, diag.List{d.problem([]string{"product", "name"}, "the product's name is %q, and its file's is %q", p.Name, name)}
	case len(p.Output.Columns) == 0 || len(p.Output.Grain) == 0:
		return nil, diag.List{d.problem([]string{"product", "output"}, "a product's output needs columns and a grain")}
	}
	p.Output.Model = cmp.Or(p.Output.Model, p.Name)
	return p, nil
}
