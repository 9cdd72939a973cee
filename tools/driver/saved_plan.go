package driver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/exec/policy"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/resolve"
	"rocky/tools/pipeline"
	"rocky/tools/workspace"
)

// PlanFormat is the version of the plans that this release writes.
const PlanFormat = 1

// SavedPlan is all that `rocky apply` needs, as JSON in .rocky/plans. Its ID is the digest of that file.
//
// Users keep it across releases. A change to the JSON of any type in it needs a new [PlanFormat], and a migration.
type SavedPlan struct {
	Format int
	Kind   PlanKind
	// Warehouse is the public identity of the one that the plan is for.
	Warehouse, Environment, Pipeline string
	// Aside is set if it writes no model's own table.
	Aside bool
	Again
	Around
	Schemas   []ident.Table
	Setup     []string
	Hooks     config.Statements
	Steps     []SavedStep
	Unchanged []plan.Unchanged
	Expanded  Expanded
	// Texts lead from a place in the SQL back to a model's file.
	Texts []SavedText
	// Proposal is what a policy judges it by. It is nil where nothing asked for one.
	Proposal *policy.Proposal `json:",omitempty"`

	id artifacts.Digest
}

// Around is what a run does before its steps and after them.
type Around struct {
	// Sources are loaded first, from the files that are there then.
	Sources SourceLoad
	// Perishables are held to their ages at the end.
	Perishables []Perishable
}

// Around returns that of a run of some models. One that writes aside loads only what is missing, and checks no age.
func (b *Build) Around(selected plan.Selection, options plan.Options) Around {
	around := Around{Sources: SourceLoad{Names: b.SourcesFor(selected), Adopt: options.Adopt, OnlyMissing: options.Route.WritesAside()}}
	if !options.Route.WritesAside() && !options.SkipTests {
		around.Perishables = b.Perishables(selected)
	}
	return around
}

// PlanKind says which command made a plan.
type PlanKind string

// The kinds of plan.
const (
	RunPlan      PlanKind = "run"
	BackfillPlan PlanKind = "backfill"
	PromotePlan  PlanKind = "promote"
	OrphansPlan  PlanKind = "orphans"
)

// Again names the earlier runs whose work a run does not repeat.
type Again struct {
	// Resume is the ID of one that failed, or [Latest].
	Resume string
	// IdempotencyKey is shared by the runs that together write each table once.
	IdempotencyKey string
}

// Latest stands for the last run.
const Latest = "latest"

// SavedStep is a step with its SQL, and with what must still be at its target.
type SavedStep struct {
	plan.Step
	Script *emit.Script
	Guard  plan.Existing
	// Copied is what must still be at the table that it copies, if any.
	Copied plan.Existing `json:",omitzero"`
	// Reshapes is how the columns of the table at its target are known to change.
	Reshapes []plan.ColumnChange `json:",omitempty"`
}

// SavedText is one model as it was planned.
type SavedText struct {
	Model   string
	File    diag.File
	SQL     string
	Origins []diag.SourceMap
}

// ID names the plan.
func (s *SavedPlan) ID() string { return s.id.String() }

// Save stores an emitted plan. Of saved, the caller gives Kind, Aside, Again, Around and Proposal.
func (b *Build) Save(emitted *Emitted, saved *SavedPlan) (*SavedPlan, error) {
	saved.Format, saved.Warehouse, saved.Environment, saved.Pipeline = PlanFormat, b.Destination(), b.Options.Environment, b.Options.Pipeline
	saved.Schemas, saved.Setup, saved.Hooks, saved.Unchanged, saved.Expanded = emitted.Plan.Schemas, emitted.Setup, emitted.Plan.Hooks, emitted.Plan.Unchanged, b.Expanded()
	existing, quoted := b.ExistingAt(emitted.Before), map[string]bool{}
	reshapes := plan.Reshapes(b.planInputs(nil, emitted.Before, plan.Options{}))
	for i, step := range emitted.Plan.Steps {
		saved.Steps = append(saved.Steps, SavedStep{Step: step, Script: emitted.Scripts[i], Guard: existing(step.Target), Copied: existing(step.Copy)})
		if model, isModel := b.byName()[step.Query.Main.Model]; isModel && !step.Drop {
			saved.Steps[i].Reshapes = reshapes(model, step.Target)
		}
		for _, part := range emitted.Scripts[i].Build.Parts {
			if body := b.Body(b.byName()[part.Model]); !quoted[part.Model] {
				quoted[part.Model], saved.Texts = true, append(saved.Texts, SavedText{part.Model, body.File, body.SQL, body.Origins})
			}
		}
	}
	text, err := json.Marshal(saved)
	if err != nil {
		return nil, err
	}
	saved.id = artifacts.Sum(text)
	defer b.hideFromGit()
	return saved, artifacts.Publish(b.Store("plans", saved.ID()+".json"), func(to io.Writer) error {
		_, err := to.Write(text)
		return err
	})
}

// ExistingAt looks up what a state has at a target, with its records in one order.
func (p *Project) ExistingAt(state *plan.State) func(ident.Table) plan.Existing {
	fold, byName := p.Settings.Dialect.Case, map[ident.Table]plan.Existing{}
	for _, relation := range state.Relations {
		byName[fold.TableKey(relation.Name)] = relation
	}
	return func(target ident.Table) plan.Existing {
		existing := byName[fold.TableKey(target)]
		existing.Records = slices.SortedFunc(slices.Values(existing.Records), func(a, b plan.Record) int { return strings.Compare(a.Partition, b.Partition) })
		return existing
	}
}

// PlanFile is one in .rocky/plans.
type PlanFile struct {
	ID   string
	Made time.Time
}

// ListPlans returns those of the project at root, the newest first.
func ListPlans(root string) (plans []PlanFile) {
	files, _ := os.ReadDir(plansFolder(root)) // with no folder there are no plans
	for _, file := range files {
		id, isPlan := strings.CutSuffix(file.Name(), ".json")
		if info, err := file.Info(); isPlan && err == nil {
			plans = append(plans, PlanFile{id, info.ModTime().UTC()})
		}
	}
	slices.SortStableFunc(plans, func(a, b PlanFile) int { return b.Made.Compare(a.Made) })
	return plans
}

func plansFolder(root string) string { return filepath.Join(root, workspace.StoreFolder, "plans") }

// ReadPlan loads the plan whose ID starts with the given digits, from the project at root.
func ReadPlan(root, id string) (*SavedPlan, error) {
	if !regexp.MustCompile(`^[0-9a-f]{8,64}$`).MatchString(id) {
		return nil, fmt.Errorf("%q is not a plan's ID, or its first 8 digits or more; `rocky plan` prints one", id)
	}
	files := slices.DeleteFunc(ListPlans(root), func(file PlanFile) bool { return !strings.HasPrefix(file.ID, id) })
	if len(files) != 1 {
		return nil, fmt.Errorf("%d plans in .rocky/plans have an ID that starts with %s", len(files), id)
	}
	text, err := os.ReadFile(filepath.Join(plansFolder(root), files[0].ID+".json"))
	if err != nil {
		return nil, err
	}
	saved := &SavedPlan{id: artifacts.Sum(text)}
	if saved.ID() != files[0].ID {
		return nil, fmt.Errorf("the plan %s was edited or damaged; make it again", id)
	}
	if err = json.Unmarshal(text, saved); saved.Format > PlanFormat {
		return nil, fmt.Errorf("the plan %s has format %d, and needs a newer rocky", id, saved.Format)
	}
	return saved, err
}

// Restore returns a build that can run a saved plan. It compiles nothing, and needs no Close.
func (p *Project) Restore(saved *SavedPlan) (*Build, error) {
	if err := p.checkDestination(saved.Warehouse); err != nil {
		return nil, err
	}
	bundle := &Bundle{}
	for _, text := range saved.Texts {
		model := &parse.Model{}
		model.Name, model.Path = text.Model, text.File.Path
		bundle.Models = append(bundle.Models, Bundled{Model: model, Query: &parse.Body{File: text.File, SQL: text.SQL, Origins: text.Origins}})
	}
	b := bundle.thawIn(p)
	b.thawed.expanded = saved.Expanded
	for _, name := range p.Config.PipelineNames() {
		if slices.ContainsFunc(slices.Collect(maps.Values(saved.Expanded.Origins)), func(o pipeline.Origin) bool { return o.Pipeline == name }) {
			p.others = append(p.others, p.Config.Pipelines[name])
		}
	}
	return b, nil
}

// AddColumns gives a state the columns of every table, by which a stored plan is guarded. A run that holds the warehouse needs none.
func AddColumns(ctx context.Context, warehouse adapter.Warehouse, state *plan.State) error {
	catalog, err := warehouse.Catalog(ctx)
	if err != nil {
		return err
	}
	columns := map[ident.Table][]resolve.Column{}
	for _, relation := range catalog.Relations {
		columns[relation.Name] = relation.Columns
	}
	for i := range state.Relations {
		if relation := &state.Relations[i]; relation.Kind == plan.Table {
			relation.Columns = columns[relation.Name]
		}
	}
	return nil
}

// Guard returns a saved plan's work, and notes which of its targets are no longer as they were.
func (b *Build) Guard(saved *SavedPlan, state *plan.State) (*Emitted, error) {
	d, err := b.Dialect()
	if err != nil {
		return nil, err
	}
	planned := &plan.Plan{Schemas: saved.Schemas, Hooks: saved.Hooks, Unchanged: saved.Unchanged}
	emitted := &Emitted{Key: artifacts.Key(saved.id), Job: exec.Job{Plan: planned, Setup: saved.Setup, Dialect: d}, Before: state, IsStored: true, changed: map[int]string{}}
	existing := b.ExistingAt(state)
	for i, step := range saved.Steps {
		planned.Steps, emitted.Scripts = append(planned.Steps, step.Step), append(emitted.Scripts, step.Script)
		if step.Kind != plan.Nothing || step.Drop {
			emitted.changed[i] = step.Guard.ChangeTo(existing(step.Target))
		}
		if change := step.Copied.ChangeTo(existing(step.Copy)); change != "" {
			emitted.changed[i] = "is to be a copy of " + step.Copy.String() + ", which " + change
		}
	}
	return emitted, nil
}
