package api

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/tools/driver"
	"rocky/typecheck"
	"rocky/typecheck/types"
)

// Description is the document of `rocky describe`.
type Description struct {
	Envelope
	Models []ModelSchema `json:"models"`
	Findings
}

// ModelSchema is a model's columns.
type ModelSchema struct {
	Name string `json:"name"`
	// Description is Markdown. Where the config has none it is the intent.
	Description string         `json:"description,omitempty"`
	Columns     []ColumnSchema `json:"columns"`
	// Open is set if the model may have other columns than these.
	Open bool `json:"open,omitempty"`
}

// ColumnSchema is one column.
type ColumnSchema struct {
	Name string `json:"name"`
	// Type is spelled as the warehouse spells it, and is nil if it is not known.
	Type *string `json:"type"`
	// Nullable is false only with proof that the column never holds NULL.
	Nullable bool `json:"nullable"`
}

// Describe lists the columns of the selected models, by the models' names.
func Describe(ctx context.Context, options Options, selection Selection) (*Description, error) {
	return withBuild(ctx, options, fullCompile, func(build *driver.Build) (*Description, error) {
		selected, err := selection.apply(build)
		if err != nil {
			return nil, err
		}
		result := &Description{Envelope: envelope("describe"), Models: []ModelSchema{}, Findings: errorsIn(relevant(build, selected))}
		for model := range selected.All() {
			schema := &build.Checked(model).Schema
			columns := make([]ColumnSchema, len(schema.Columns))
			for i, column := range schema.Columns {
				columns[i] = ColumnSchema{column.Name, spell(build, column.Type), !column.NotNull}
			}
			notes := build.Notes(model)
			result.Models = append(result.Models, ModelSchema{build.Models[model].Name, cmp.Or(notes.Description, notes.Intent), columns, schema.Open})
		}
		slices.SortStableFunc(result.Models, func(a, b ModelSchema) int { return strings.Compare(a.Name, b.Name) })
		return result, nil
	})
}

func errorsIn(found diag.List) Findings {
	return Findings{diagnostics(found.Errors())}
}

// spell returns a type as the project's warehouse spells it, or nil if it is not known.
func spell(build *driver.Build, t *types.Type) *string {
	if name, known := typecheck.Spell(t, build.Project.Settings.Dialect); known {
		return &name
	}
	return nil
}
