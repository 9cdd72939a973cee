package api

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rocky/artifacts"
	"rocky/exec"
	"rocky/exec/state"
	"rocky/parse/config"
	"rocky/tools/driver"
	"rocky/typecheck/lineage"
)

// CatalogRequest says what a catalog holds and where it goes.
type CatalogRequest struct {
	// Out is a folder. It is .rocky/catalog if empty.
	Out string
	// Format is json, parquet or both.
	Format string
	// Catalog, if set, keeps only the assets in the warehouse catalog of that name.
	Catalog string
}

// Catalog is the document of `rocky catalog`, and the content of catalog.json.
type Catalog struct {
	Envelope
	GeneratedAt time.Time     `json:"generated_at"`
	Project     string        `json:"project_name"`
	ConfigHash  string        `json:"config_hash"`
	LastRunID   *string       `json:"last_run_id,omitempty"`
	Assets      []Asset       `json:"assets"`
	Edges       []CatalogEdge `json:"edges"`
	Conditions  []Condition   `json:"conditions"`
	Stats       CatalogStats  `json:"stats"`
	Coverage

	// Written holds the paths of the files.
	Written []string `json:"-"`
}

// Asset is a model or a source.
type Asset struct {
	FQN        string             `json:"fqn"`
	Name       string             `json:"model_name"`
	Kind       string             `json:"kind"`
	Intent     *string            `json:"intent,omitempty"`
	Columns    []DocumentedColumn `json:"columns"`
	Upstream   []string           `json:"upstream_models"`
	Downstream []string           `json:"downstream_models"`
	Sources    []string           `json:"sources,omitempty"`
	HasStar    bool               `json:"has_star,omitempty"`
	LastRunID  *string            `json:"last_run_id,omitempty"`
	BuiltAt    *time.Time         `json:"last_materialized_at,omitempty"`
}

// CatalogEdge is a [ColumnEdge] in the catalog's form.
type CatalogEdge struct {
	SourceModel  string `json:"source_model"`
	SourceColumn string `json:"source_column"`
	TargetModel  string `json:"target_model"`
	TargetColumn string `json:"target_column"`
	Transform    string `json:"transform"`
	// Confidence is High for a column that the query names, Medium for one that a * passes on, and
	// Low for one that a relation with unknown columns is taken to have.
	Confidence string `json:"confidence"`
}

// CatalogStats counts the parts of a [Catalog]. An orphan is a model's column that no other column feeds.
type CatalogStats struct {
	Assets     int   `json:"asset_count"`
	Edges      int   `json:"edge_count"`
	Columns    int   `json:"column_count"`
	WithStar   int   `json:"assets_with_star"`
	Orphans    int   `json:"orphan_columns"`
	DurationMS int64 `json:"duration_ms"`
}

// WriteCatalog stores the columns and the lineage of the whole project.
func WriteCatalog(ctx context.Context, options Options, request CatalogRequest) (*Catalog, error) {
	start := time.Now()
	if err := request.check(); err != nil {
		return nil, err
	}
	return withBuild(ctx, options, fullCompile, func(build *driver.Build) (*Catalog, error) {
		t := newTracer(build)
		relations, err := t.Relations(request.Catalog)
		if err != nil {
			return nil, err
		}
		settings, _ := build.Read(build.ConfigPath()) // a project may have none
		catalog := &Catalog{
			Envelope: envelope("catalog"), GeneratedAt: start.UTC(), Project: projectName(build),
			ConfigHash: artifacts.Sum([]byte(settings.Text)).String()[:16],
		}
		catalog.fill(t, relations)
		catalog.addHistory(build.State())
		catalog.Stats.DurationMS = time.Since(start).Milliseconds()
		if err := build.Err(); err != nil {
			return nil, err
		}
		return catalog, catalog.write(ctx, request.folder(build), request.Format)
	})
}

func projectName(build *driver.Build) string {
	if len(build.Pipelines) > 0 && build.Pipelines[0].Name() != config.DefaultName {
		return build.Pipelines[0].Name()
	}
	return filepath.Base(build.Root)
}

func (c *Catalog) fill(t tracer, relations []lineage.Relation) {
	var models []int32
	kept := make(map[lineage.Relation]bool, len(relations))
	for _, r := range relations {
		if kept[r] = true; !r.IsSource {
			models = append(models, r.Index)
		}
	}
	trace := t.Into(models)
	leavesCatalog := func(e lineage.Edge) bool { return !kept[e.From.Relation] }
	c.Stats.Orphans = -len(trace.Targets())
	c.Edges = mapAll(slices.DeleteFunc(trace.Edges, leavesCatalog), func(e lineage.Edge) CatalogEdge {
		confidence := [...]string{lineage.Named: "High", lineage.Starred: "Medium", lineage.Assumed: "Low", lineage.Guessed: "Low"}[e.Certainty]
		return CatalogEdge{t.Name(e.From.Relation), e.From.Name, t.Name(e.To.Relation), e.To.Name, e.Role.String(), confidence}
	})
	c.Conditions, c.Coverage = t.conditions(slices.DeleteFunc(trace.Conditions, leavesCatalog)), t.coverage(trace.Gaps)
	c.Assets = mapAll(relations, t.asset)
	c.Stats.Assets, c.Stats.Edges = len(c.Assets), len(c.Edges)
	for i, asset := range c.Assets {
		if c.Stats.Columns += len(asset.Columns); !relations[i].IsSource {
			c.Stats.Orphans += len(asset.Columns)
		}
		if asset.HasStar {
			c.Stats.WithStar++
		}
	}
	slices.SortStableFunc(c.Assets, func(a, b Asset) int { return strings.Compare(a.FQN, b.FQN) })
}

func (t tracer) asset(r lineage.Relation) Asset {
	asset := Asset{FQN: t.FullName(r), Name: t.Name(r), Kind: "Source", Columns: t.columns(r)}
	if asset.Upstream, asset.Sources, asset.Downstream = t.neighbours(r); r.IsSource {
		return asset
	}
	switch asset.HasStar = t.Checked(r.Index).HasStar; t.Models[r.Index].Strategy {
	case config.View:
		asset.Kind = "View"
	case "materialized_view":
		asset.Kind = "MaterializedView"
	default:
		asset.Kind = "Model"
	}
	if intent := t.Notes(r.Index).Intent; intent != "" {
		asset.Intent = &intent
	}
	return asset
}

// addHistory says when each model was last built. A history that cannot be read is no history.
func (c *Catalog) addHistory(store state.Store) {
	runs, _ := store.Runs()
	lastBuilt := map[string]*state.Run{} // by target, which differs between environments
	for i := range runs {
		if runs[i].Status == Success {
			c.LastRunID = &runs[i].ID
		}
		for _, model := range runs[i].Models {
			if model.Status == exec.Built.String() {
				lastBuilt[model.Target] = &runs[i]
			}
		}
	}
	for i := range c.Assets {
		if run := lastBuilt[c.Assets[i].FQN]; run != nil {
			c.Assets[i].LastRunID, c.Assets[i].BuiltAt = &run.ID, &run.Finished
		}
	}
}
