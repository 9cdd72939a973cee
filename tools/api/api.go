// Package api is rocky's operations, and the JSON documents that they return. The command line
// is one caller; a Go program can be another. It holds no compiler logic: package driver does the work.
//
// An operation that returns an error did nothing. One that ran and found mistakes says so in its result.
package api

import (
	"context"
	"errors"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/selector"
	"rocky/plan"
	"rocky/tools/driver"
	"rocky/typecheck/change"
)

// Version is that of the product.
const Version = "0.1.0"

// Options says which project to work on, and how to read it.
type Options = driver.Options

// Envelope starts every document.
type Envelope struct {
	Version string `json:"version"`
	Command string `json:"command"`
}

func envelope(command string) Envelope { return Envelope{Version, command} }

// Selection says which models an operation is about. The zero value is all of them.
type Selection struct {
	// Model is one exact name.
	Model           string
	Select, Exclude []string
	// StateRef is the git ref that state selectors compare the working tree with. Without one that is
	// the main branch, or HEAD if StateWorkingTree is set.
	StateRef         string
	StateWorkingTree bool
}

// withBuild compiles a project and lends the build to use.
func withBuild[T any](ctx context.Context, options Options, request driver.Request, use func(*driver.Build) (*T, error)) (*T, error) {
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	return withProject(ctx, project, request, use)
}

func withProject[T any](ctx context.Context, project *driver.Project, request driver.Request, use func(*driver.Build) (*T, error)) (*T, error) {
	build, err := project.Compile(ctx, request)
	if err != nil {
		return nil, err
	}
	defer build.Close()
	result, err := use(build)
	if err == nil && build.Err() != nil {
		return nil, build.Err()
	}
	return result, err
}

var fullCompile = driver.Request{Through: driver.Lint}

func (s Selection) apply(build *driver.Build) (plan.Selection, error) {
	include, err := selector.Parse(s.Select)
	if err != nil {
		return nil, err
	}
	exclude, err := selector.Parse(s.Exclude)
	if err != nil {
		return nil, err
	}
	byState := include.Uses(selector.State) || exclude.Uses(selector.State)
	states, err := s.states(build, byState)
	if err != nil {
		return nil, err
	}
	chosen, err := build.Select(include, exclude, states)
	if err != nil {
		return nil, err
	}
	only := int32(-1)
	if s.Model != "" {
		if only, err = build.Find(s.Model); err != nil {
			return nil, err
		}
	}
	left := len(chosen) == 0 || byState // that nothing changed is an answer, and no mistake
	for model := range chosen.All() {
		chosen[model] = (only < 0 || model == only) && build.InPipeline(build.Models[model])
		left = left || chosen[model]
	}
	if !left {
		return nil, errors.New("the selection leaves no model")
	}
	return chosen, nil
}

func (s Selection) states(build *driver.Build, needed bool) ([]change.State, error) {
	switch {
	case !needed && (s.StateRef != "" || s.StateWorkingTree):
		return nil, errors.New("--state-ref and --state-working-tree need a state selector, such as --select state:modified")
	case !needed:
		return nil, nil
	case s.StateRef == "" && s.StateWorkingTree:
		return build.States("HEAD")
	}
	return build.States(s.StateRef)
}

// Diagnostic is a finding, as JSON.
type Diagnostic struct {
	Severity   string  `json:"severity"`
	Code       string  `json:"code"`
	Model      string  `json:"model"`
	Message    string  `json:"message"`
	Span       *Span   `json:"span"`
	Suggestion *string `json:"suggestion"`

	// Source is what the others were made from, for showing it with its line.
	Source diag.Diagnostic `json:"-"`
}

// Span is where a finding starts. Lines and columns count from 1, columns in characters.
type Span struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Col  int    `json:"col"`
}

func diagnostics(found diag.List) []Diagnostic {
	list := make([]Diagnostic, len(found))
	for i, d := range found {
		severity := d.Severity.String()
		list[i] = Diagnostic{Severity: strings.ToUpper(severity[:1]) + severity[1:], Code: string(d.Code), Model: d.Model, Message: d.Message, Source: d}
		if d.At.File != "" {
			list[i].Span = &Span{d.At.File, max(1, d.At.Line), max(1, d.At.Column)}
		}
		if d.Help != "" {
			list[i].Suggestion = &found[i].Help
		}
	}
	return list
}

// NotFound is the error of an operation on something that the project does not have.
type NotFound struct {
	// Kind is model, column, run, plan and so on.
	Kind string
	error
}

// Failure is the document of an operation that returned an error.
type Failure struct {
	Envelope
	Code        string       `json:"code"`
	Message     string       `json:"message"`
	HasErrors   bool         `json:"has_errors"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// NewFailure describes an error.
func NewFailure(command string, err error) *Failure {
	failure := &Failure{Envelope: envelope(command), Code: "failed", Message: err.Error(), HasErrors: true}
	found, isProject := errors.AsType[diag.List](err)
	if failure.Diagnostics = diagnostics(found); isProject {
		failure.Code = "invalid_project"
	} else if errors.Is(err, context.Canceled) {
		failure.Code, failure.Message = "interrupted", "interrupted"
	}
	return failure
}

// Stages counts, for each stage that a command went through, the models that it ran for and those that it reused.
type Stages struct {
	Parse     *StageCount `json:"parse,omitempty"`
	Resolve   *StageCount `json:"resolve,omitempty"`
	Typecheck *StageCount `json:"typecheck,omitempty"`
	Lint      *StageCount `json:"lint,omitempty"`
	Plan      *StageCount `json:"plan,omitempty"`
	Emit      *StageCount `json:"emit,omitempty"`
	Exec      *StageCount `json:"exec,omitempty"`
}

// StageCount is counted in models.
type StageCount struct {
	Ran    int `json:"ran"`
	Reused int `json:"reused"`
}

func stages(build *driver.Build, through driver.Stage) (s Stages) {
	for stage, count := range []**StageCount{&s.Parse, &s.Resolve, &s.Typecheck, &s.Lint, &s.Plan, &s.Emit, &s.Exec}[:through+1] {
		tally := build.Tally(driver.Stage(stage))
		*count = &StageCount{tally.Ran, max(0, tally.Needed-tally.Ran)}
	}
	return s
}

func modelNames(build *driver.Build, models []int32) []string {
	names := make([]string, len(models))
	for i, model := range models {
		names[i] = build.Models[model].Name
	}
	return names
}
