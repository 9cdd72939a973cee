package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec"
	"rocky/exec/adapter"
	"rocky/parse"
	"rocky/plan"
	"rocky/tools/driver"
)

// TestRequest says which models to test.
type TestRequest struct {
	Selection
	Partitions plan.Partitions
	// Declarative builds nothing, and runs only the assertions, on the tables in the warehouse.
	Declarative bool
}

// Test builds the selected models and their ancestors in a sandbox, and runs every kind of test on those selected.
// It writes no table that outlasts it.
func Test(ctx context.Context, options Options, request TestRequest) (_ *TestResult, err error) {
	if request.Declarative {
		return testInPlace(ctx, options, request)
	}
	project, err := driver.Open(options)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	sandbox, err := withProject(ctx, project, graphAndSeeds, func(build *driver.Build) (*driver.Sandbox, error) { return build.OpenSandbox(ctx) })
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sandbox.Close()) }()
	return withProject(ctx, project, driver.Request{Through: driver.Lint, Sandbox: sandbox}, func(build *driver.Build) (*TestResult, error) {
		selected, err := request.apply(build)
		if err != nil {
			return nil, err
		}
		t := &testRun{
			TestResult: newTestResult(), build: build, sandbox: sandbox, selected: selected, unbuilt: map[string]bool{},
			options: sandbox.Options(build.Rules()),
		}
		t.options.Partitions = request.Partitions
		needed := build.TestNeeds(selected)
		found := slices.DeleteFunc(slices.Clone(relevant(build, needed)), func(d diag.Diagnostic) bool { return d.Code == diag.ContractUnverified })
		if !found.HasErrors() {
			err = t.perform(ctx, needed)
		}
		if refusals, refused := errors.AsType[diag.List](err); refused {
			found, err = append(found, refusals...), nil
		}
		t.conclude(found, len(slices.Collect(needed.All())))
		return t.TestResult, cmp.Or(ctx.Err(), err)
	})
}

func testInPlace(ctx context.Context, options Options, request TestRequest) (*TestResult, error) {
	return withPlanning(ctx, options, &RunRequest{Selection: request.Selection, All: true}, func(p *planning, warehouse adapter.Warehouse) (*TestResult, error) {
		t := &testRun{TestResult: newTestResult(), build: p.build}
		err := p.build.WithTester(ctx, warehouse, p.options, func(tester *driver.Tester) error {
			for model := range p.selected.All() {
				t.assert(ctx, tester, model)
			}
			return nil
		})
		t.conclude(nil, len(p.build.Models))
		return t.TestResult, err
	})
}

type testRun struct {
	*TestResult
	build    *driver.Build
	sandbox  *driver.Sandbox
	selected plan.Selection
	options  plan.Options
	unbuilt  map[string]bool
}

func (t *testRun) perform(ctx context.Context, needed plan.Selection) error {
	if err := t.buildModels(ctx, needed); err != nil {
		return err
	}
	err := t.build.WithTester(ctx, t.sandbox, t.options, func(tester *driver.Tester) error {
		for model := range t.selected.All() {
			t.build.Progress("testing", int(model), len(t.selected))
			t.assert(ctx, tester, model)
			t.unitTest(ctx, tester, model)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	files, err := t.build.QueryTests()
	for i := 0; i < len(files) && err == nil; i++ {
		err = t.queryTest(ctx, files[i])
	}
	return err
}

// buildModels also checks the contracts. An ancestor that is not selected is reported only if it fails.
func (t *testRun) buildModels(ctx context.Context, needed plan.Selection) error {
	before, err := t.sandbox.State(ctx)
	if err != nil {
		return err
	}
	emitted, err := t.build.Emit(ctx, needed, before, t.options)
	if err != nil {
		return err
	}
	emitted.Parallel = driver.DefaultParallel
	outcomes, err := t.build.Exec(ctx, t.sandbox, &emitted.Job)
	for i := range outcomes {
		name := emitted.Plan.Steps[i].Query.Main.Model
		model, _ := t.build.Find(name) // the plan has only the build's models
		result := TestCase{Kind: "model", Model: name, Name: name, Status: TestPassed, File: t.build.Models[model].Path}
		switch outcomes[i].Status {
		case exec.Failed:
			result.Status, result.Detail = TestFailed, t.build.StepFindings(emitted, i, &outcomes[i]).Errors().Error()
		case exec.Skipped:
			result.Status, result.Detail = TestSkipped, "a model before it failed"
		}
		if t.unbuilt[name] = result.Status != TestPassed; t.selected[model] || result.Status == TestFailed {
			t.add(result)
		}
	}
	return err
}

func (t *testRun) assert(ctx context.Context, tester *driver.Tester, model int32) {
	m := t.build.Models[model]
	for _, asserted := range tester.Assert(ctx, model) {
		result := TestCase{Kind: "assertion", Model: m.Name, Name: m.Name + ": " + asserted.Type, Status: TestPassed, File: asserted.At.File, Line: asserted.At.Line}
		if asserted.Column != "" {
			result.Name += "(" + asserted.Column + ")"
		}
		switch {
		case t.unbuilt[m.Name]:
			result.Status, result.Detail = TestSkipped, "its model was not built"
		case asserted.Err != nil:
			result.Status, result.Detail = TestErrored, asserted.Err.Error()
		case asserted.Broken != "" && asserted.Severity == "warning":
			result.Status, result.Detail = TestWarned, asserted.Broken
		case asserted.Broken != "":
			result.Status, result.Detail = TestFailed, asserted.Broken
		}
		t.addAssertion(result, &asserted, m.Target.String())
	}
}

func (t *testRun) unitTest(ctx context.Context, tester *driver.Tester, model int32) {
	m := t.build.Models[model]
	for i, unit := range t.build.UnitTests(model) {
		name, at := cmp.Or(unit.Name, fmt.Sprint("test ", i+1)), t.build.Notes(model).Config.Item("test", i).Locate("test", "name")
		result := TestCase{Kind: "unit", Model: m.Name, Name: m.Name + ": " + name, Status: TestPassed, File: at.File, Line: at.Line}
		mismatches, err := tester.Unit(ctx, model, &unit)
		if err != nil {
			result.Status, result.Detail = TestErrored, err.Error()
		} else if mismatches != nil {
			result.Status, result.Detail = TestFailed, rowDiff(mismatches)
		}
		t.addUnit(result, name, mismatches)
	}
}

// rowsShown is the most rows that the text of a failure has.
const rowsShown = 10

func rowDiff(mismatches []driver.Mismatch) string {
	lines := []string{"the rows differ (- expected, + actual)"}
	for _, mismatch := range mismatches[:min(len(mismatches), 2*rowsShown)] {
		if mismatch.Expected != "" {
			lines = append(lines, "- "+mismatch.Expected)
		}
		if mismatch.Actual != "" {
			lines = append(lines, "+ "+mismatch.Actual)
		}
	}
	if more := len(mismatches) - 2*rowsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// queryTest runs a file of tests/, unless there is a selection and it names no model of that.
func (t *testRun) queryTest(ctx context.Context, path string) error {
	result := TestCase{Kind: "query", Name: path, Status: TestPassed, File: path}
	file, unreadable := t.build.Read(path)
	file, warns, mistakes := parse.QueryTest(file)
	if problems := append(unreadable, mistakes...); problems != nil {
		result.Status, result.Detail = TestErrored, problems.Error()
		t.add(result)
		return nil
	}
	build, err := t.build.Compile(ctx, driver.Request{Through: driver.Lint, Sandbox: t.sandbox, Extra: &driver.Extra{File: file}})
	if err != nil {
		return err
	}
	defer build.Close()
	if slices.Contains(t.selected, false) && !build.ExtraReads(t.selected) {
		return nil
	}
	return build.WithTester(ctx, t.sandbox, t.options, func(tester *driver.Tester) error {
		if count, first, err := tester.Offenders(ctx, rowsShown); err != nil {
			result.Status, result.Detail = TestErrored, err.Error()
		} else if count > 0 {
			result.Status, result.Detail = TestFailed, fmt.Sprintf("rows that it gives: %d\n%s", count, strings.Join(first, "\n"))
		}
		if warns && result.Status == TestFailed {
			result.Status = TestWarned
		}
		t.add(result)
		return nil
	})
}

// CIResult is the document of `rocky ci`.
type CIResult struct {
	Envelope
	CompileOK   bool          `json:"compile_ok"`
	TestsOK     bool          `json:"tests_ok"`
	Compiled    int           `json:"models_compiled"`
	Passed      int           `json:"tests_passed"`
	Failed      int           `json:"tests_failed"`
	ExitCode    int           `json:"exit_code"`
	Diagnostics []Diagnostic  `json:"diagnostics"`
	Failures    []TestFailure `json:"failures"`

	Tests *TestResult `json:"-"`
}

// CI compiles the project, and tests it if it has no error.
func CI(ctx context.Context, options Options, request TestRequest) (*CIResult, error) {
	tests, err := Test(ctx, options, request)
	if err != nil {
		return nil, err
	}
	result := &CIResult{
		Envelope: envelope("ci"), CompileOK: !tests.HasErrors, TestsOK: tests.Failed == 0, Compiled: tests.Compiled,
		Passed: tests.Passed, Failed: tests.Failed, Diagnostics: tests.Diagnostics, Failures: tests.Failures, Tests: tests,
	}
	if !result.TestsOK {
		result.ExitCode = 1
	} else if tests.Warned > 0 || slices.ContainsFunc(tests.Diagnostics, func(d Diagnostic) bool { return d.Source.Severity == diag.Warning }) {
		result.ExitCode = 4 // only in the document: Rocky's process ends with 0 too
	}
	return result, nil
}
