// Package discovery holds the adapters that only say which schemas a source system fills.
package discovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"rocky/exec/adapter"
	"rocky/parse/ident"
)

// finder is an [adapter.Discoverer] that runs no SQL.
type finder func(ctx context.Context, prefix string) ([]adapter.Discovered, error)

func (f finder) Discover(ctx context.Context, prefix string) ([]adapter.Discovered, error) {
	return f(ctx, prefix)
}
func (finder) Close() error { return nil }
func (finder) Connect(context.Context) (adapter.Conn, error) {
	return nil, errors.New("the adapter only discovers sources")
}

func starts(schema, prefix string) bool {
	return ident.EqualFold(schema[:min(len(schema), len(prefix))], prefix)
}

// Manual opens the adapter whose settings list the schemas and their tables.
func Manual(_ context.Context, settings adapter.Config) (adapter.Client, error) {
	var listed []struct {
		Name   string
		Tables []string
	}
	text, err := json.Marshal(settings["schemas"])
	if err != nil || json.Unmarshal(text, &listed) != nil || listed == nil {
		return nil, fmt.Errorf(`the adapter needs schemas = [{ name = "...", tables = ["..."] }]`)
	}
	return finder(func(_ context.Context, prefix string) (found []adapter.Discovered, _ error) {
		for _, schema := range listed {
			found = append(found, adapter.Discovered{ID: schema.Name, Schema: schema.Name, Type: "manual", Tables: schema.Tables})
		}
		return slices.DeleteFunc(found, func(d adapter.Discovered) bool { return !starts(d.Schema, prefix) }), nil
	}), nil
}
