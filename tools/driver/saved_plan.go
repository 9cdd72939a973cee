package driver

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/emit"
	"rocky/exec"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/parse/ident"
	"rocky/plan"
	"rocky/tools/workspace"
)

// PlanFormat is the version of the plans that this release writes.
const PlanFormat = 1

// SavedPlan is all that `rocky apply` needs, as JSON in .rocky/plans. Its ID is the digest of that file.
//
// Users keep it across releases. A change to the JSON of any type in it needs a new [PlanFormat], and a migration.
type SavedPlan struct {
	Format int
	// Warehouse is the public identity of the one that the plan is for.
	Warehouse, Environment, Pipeline string
	Schemas                          []ident.Table
	Setup                            []string
	Hooks                            config.Statements
	Steps                            []SavedStep
	// Texts lead from a place in the SQL back to a model's file.
	Texts []SavedText

	id artifacts.Digest
}

// SavedStep is a step with its SQL, and with what must still be at its target.
type SavedStep struct {
	plan.Step
	Script *emit.Script
	Guard  plan.Existing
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

// Save stores an emitted plan, with the state of the warehouse that it was made for.
func (b *Build) Save(emitted *Emitted, state *plan.State) (*SavedPlan, error) {
	saved := &SavedPlan{
		Format: PlanFormat, Warehouse: b.Destination(), Environment: b.Options.Environment, Pipeline: b.Options.Pipeline,
		Schemas: emitted.Plan.Schemas, Setup: emitted.Setup, Hooks: emitted.Plan.Hooks,
	}
	existing, quoted := b.existingAt(state), map[string]bool{}
	for i, step := range emitted.Plan.Steps {
		saved.Steps = append(saved.Steps, SavedStep{step, emitted.Scripts[i], existing(step.Target)})
		for _, part := range append(slices.Clip(step.Query.Inlined), step.Query.Main) {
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

// existingAt looks up what a state has at a target, with its records in one order.
func (p *Project) existingAt(state *plan.State) func(ident.Table) plan.Existing {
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

// ReadPlan loads the plan whose ID starts with the given digits, from the project at root.
func ReadPlan(root, id string) (*SavedPlan, error) {
	if !regexp.MustCompile(`^[0-9a-f]{8,64}$`).MatchString(id) {
		return nil, fmt.Errorf("%q is not a plan's ID, or its first 8 digits or more; `rocky plan` prints one", id)
	}
	dir := filepath.Join(root, workspace.StoreFolder, "plans")
	files, _ := os.ReadDir(dir) // with no folder there are no plans
	files = slices.DeleteFunc(files, func(file os.DirEntry) bool { return !strings.HasPrefix(file.Name(), id) })
	if len(files) != 1 {
		return nil, fmt.Errorf("%d plans in .rocky/plans have an ID that starts with %s", len(files), id)
	}
	text, err := os.ReadFile(filepath.Join(dir, files[0].Name()))
	if err != nil {
		return nil, err
	}
	saved := &SavedPlan{id: artifacts.Sum(text)}
	if saved.ID()+".json" != files[0].Name() {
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
	return bundle.thawIn(p), nil
}

// Guard returns a saved plan's work, unless one of its targets is no longer as it was.
func (b *Build) Guard(saved *SavedPlan, state *plan.State) (*Emitted, error) {
	d, err := b.Dialect()
	if err != nil {
		return nil, err
	}
	emitted := &Emitted{Key: artifacts.Key(saved.id), Job: exec.Job{Plan: &plan.Plan{Schemas: saved.Schemas, Hooks: saved.Hooks}, Setup: saved.Setup, Dialect: d}}
	existing := b.existingAt(state)
	var stale []string
	for _, step := range saved.Steps {
		emitted.Plan.Steps, emitted.Scripts = append(emitted.Plan.Steps, step.Step), append(emitted.Scripts, step.Script)
		if change := step.Guard.ChangeTo(existing(step.Target)); change != "" && step.Kind != plan.Nothing {
			stale = append(stale, step.Target.String()+" "+change)
		}
	}
	if stale != nil {
		if shown := 5; len(stale) > shown {
			stale = append(stale[:shown], fmt.Sprintf("and %d more have changed", len(stale)-shown))
		}
		return nil, fmt.Errorf("since the plan was made, %s; run `rocky plan` again", strings.Join(stale, ", "))
	}
	return emitted, nil
}
