package api

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/exec/adapter"
	"rocky/parse/ident"
	"rocky/resolve"
	"rocky/tools/dbt"
	"rocky/tools/dbt/compare"
	"rocky/tools/dbt/project"
	"rocky/tools/driver"
)

// MigrationRequest names a dbt project, and the rocky project that should match it.
type MigrationRequest struct {
	dbt.Options
	// RockyProject is a folder. Without one, the result only says what would import.
	RockyProject string
	// SampleSize is the number of rows to compare in each model, or 0 for all.
	SampleSize int
}

// MigrationResult is the document of `rocky validate-migration`.
type MigrationResult struct {
	Envelope
	ProjectName string  `json:"project_name"`
	DbtVersion  *string `json:"dbt_version"`
	Imported    int     `json:"models_imported"`
	Failed      int     `json:"models_failed"`
	Differing   int     `json:"models_differing"`
	Tests       int     `json:"total_tests"`
	Contracts   int     `json:"total_contracts"`
	Warnings    int     `json:"total_warnings"`
	// Notes say why rows were not compared.
	Notes       []string           `json:"notes"`
	Validations []*ModelValidation `json:"validations"`
}

// ModelValidation is one model's comparison.
type ModelValidation struct {
	Model       string  `json:"model"`
	InDbt       bool    `json:"present_in_dbt"`
	InRocky     bool    `json:"present_in_rocky"`
	CompileOK   bool    `json:"compile_ok"`
	Tests       int     `json:"test_count"`
	Contracts   int     `json:"contracts_generated"`
	Description *string `json:"dbt_description"`
	Intent      *string `json:"rocky_intent"`
	// ColumnsCompared is false if either side's columns are not known. Rows is null if they were not compared.
	ColumnsCompared bool          `json:"columns_compared"`
	Rows            *compare.Rows `json:"rows"`
	// Differs is set if a warning is of a difference between the two.
	Differs  bool     `json:"differs"`
	Warnings []string `json:"warnings"`
}

func (v *ModelValidation) differ(how ...string) {
	v.Warnings, v.Differs = append(v.Warnings, how...), v.Differs || len(how) > 0
}

// ValidateMigration compares a dbt project's models with a rocky project's: names, columns, types and, where both are built, rows.
func ValidateMigration(ctx context.Context, options Options, request MigrationRequest) (*MigrationResult, error) {
	if request.SampleSize < 0 || request.SampleSize > 0 && request.RockyProject == "" {
		return nil, errors.New("--sample-size takes a number of rows, and needs --rocky-project")
	}
	asked, err := dbtOptions(options, request.Options, true)
	if err != nil {
		return nil, err
	}
	imported, err := dbt.Import(ctx, asked, driver.Cache{})
	if err != nil {
		return nil, err
	}
	result := &MigrationResult{
		Envelope: envelope("validate-migration"), ProjectName: imported.ProjectName, DbtVersion: orNull(imported.DbtVersion),
		Failed: len(imported.Failures), Tests: imported.Counts.TestsConverted, Notes: []string{}, Validations: []*ModelValidation{},
	}
	m := &migration{ctx: ctx, request: request, result: result}
	for _, model := range imported.Models {
		if model.Kind != project.Seed {
			v := m.add(model, imported)
			result.Imported, result.Contracts = result.Imported+1, result.Contracts+v.Contracts
		}
	}
	for _, failure := range imported.Failures {
		v := m.add(dbt.Model{Name: failure.Name, Table: failure.Table}, imported)
		v.CompileOK, v.Warnings = false, append(v.Warnings, "it does not import: "+failure.Reason)
	}
	if request.RockyProject != "" {
		options.Config = filepath.Join(request.RockyProject, "rocky.toml")
		if _, err := withBuild(ctx, options, fullCompile, func(build *driver.Build) (*migration, error) { return m, m.compare(build, asked.Options) }); err != nil {
			return nil, err
		}
	}
	for _, v := range result.Validations {
		if result.Warnings += len(v.Warnings); v.Differs {
			result.Differing++
		}
	}
	return result, nil
}

type migration struct {
	ctx     context.Context
	request MigrationRequest
	result  *MigrationResult
	models  []dbt.Model // one for each of the first validations
}

func (m *migration) add(model dbt.Model, imported *dbt.Result) *ModelValidation {
	v := &ModelValidation{Model: model.Name, InDbt: true, CompileOK: true, Tests: model.Tests, Description: orNull(model.Description), Warnings: []string{}}
	if model.HasContract {
		v.Contracts = 1
	}
	for _, w := range imported.Warnings {
		if w.Model == model.Name && w.Category != dbt.UnsupportedSetting {
			v.Warnings = append(v.Warnings, w.Message)
		}
	}
	m.models, m.result.Validations = append(m.models, model), append(m.result.Validations, v)
	return v
}

// side is one project's warehouse. It has no tables if it could not be opened.
type side struct {
	session adapter.Session
	tables  []resolve.Relation
}

func (m *migration) open(whose string, connect func() (adapter.Warehouse, error)) (s side, done func()) {
	warehouse, err := connect()
	if done = func() {}; err == nil {
		done = func() { _ = warehouse.Close() } // it was only read
		var catalog *resolve.Catalog
		if catalog, err = warehouse.Catalog(m.ctx); err == nil {
			if s.session, err = warehouse.Session(m.ctx); err == nil {
				s.tables, done = catalog.Relations, func() { _, _ = s.session.Close(), warehouse.Close() }
			}
		}
	}
	if err != nil {
		m.result.Notes = append(m.result.Notes, fmt.Sprintf("no rows were compared, for want of %s's tables: %v", whose, err))
	}
	return s, done
}

// complete gives a table its session and its true columns, if it is built.
func (s side) complete(t compare.Table) compare.Table {
	for _, built := range s.tables {
		if ident.EqualFold(built.Name.Schema, t.Name.Schema) && ident.EqualFold(built.Name.Name, t.Name.Name) && ident.EqualFold(built.Name.Catalog, t.Name.Catalog) {
			t.Name, t.Columns, t.Session = built.Name, built.Columns, s.session
		}
	}
	return t
}

func (m *migration) compare(build *driver.Build, options project.Options) error {
	p, err := project.Open(options)
	if err == nil {
		err = p.LoadTargets()
	}
	if err != nil {
		return err
	}
	var theirs, ours side
	if !m.request.NoWarehouse {
		var closeTheirs, closeOurs func()
		theirs, closeTheirs = m.open("dbt", func() (adapter.Warehouse, error) { return dbt.Connect(m.ctx, p) })
		ours, closeOurs = m.open("rocky", func() (adapter.Warehouse, error) { return build.Connect(m.ctx, driver.Read) })
		defer closeTheirs()
		defer closeOurs()
	}
	oneWarehouse := p.Target.Fields.Str("host") == build.Adapter.Host && p.Target.Fields.Str("port") == fmt.Sprint(build.Adapter.Port)
	if file, err := filepath.EvalSymlinks(build.Abs(build.Adapter.Path)); err == nil && build.Adapter.Path != "" {
		oneWarehouse = file == dbt.DatabaseFile(p)
	}
	for i, model := range build.Models {
		at := slices.IndexFunc(m.models, func(other dbt.Model) bool { return ident.EqualFold(other.Name, model.Name) })
		if at < 0 {
			at, m.result.Validations = len(m.result.Validations), append(m.result.Validations, &ModelValidation{Model: model.Name, Warnings: []string{"it is only in rocky"}})
		}
		v := m.result.Validations[at]
		v.InRocky, v.Intent, v.CompileOK = true, orNull(build.Notes(int32(i)).Intent), true
		if j := slices.IndexFunc(build.Diagnostics, func(d diag.Diagnostic) bool { return d.Model == model.Name && d.Severity == diag.Error }); j >= 0 {
			v.CompileOK = false
			v.differ("it does not compile: " + build.Diagnostics[j].Message)
		}
		if !v.InDbt {
			continue
		}
		left := theirs.complete(compare.Table{Name: ident.Table(m.models[at].Table), Columns: m.models[at].Columns, Syntax: p.Target.Dialect()})
		right := compare.Table{Name: model.Target, Syntax: build.Project.Settings.Dialect}
		if schema := &build.Checked(int32(i)).Schema; !schema.Open {
			right.Columns = dbt.ColumnsOf(schema, right.Syntax)
		}
		if built := ours.complete(right); oneWarehouse && built.Name == left.Name && built.Session != nil {
			v.Warnings = append(v.Warnings, "its rows were not compared, as both projects name one table; build rocky's under an --env with another schema")
		} else {
			right = built
		}
		m.compareTables(v, left, right, m.models[at].Clocked, len(ours.tables) > 0 && !oneWarehouse)
	}
	for _, v := range m.result.Validations {
		if !v.InRocky {
			v.differ("it is only in dbt")
		}
	}
	return m.ctx.Err()
}

func (m *migration) compareTables(v *ModelValidation, left, right compare.Table, clocked []string, expectsBuilt bool) {
	if v.ColumnsCompared = left.Columns != nil && right.Columns != nil; v.ColumnsCompared {
		v.differ(compare.Columns(left, right)...)
	}
	if left.Session != nil && right.Session == nil && expectsBuilt {
		v.differ("dbt has built it, and rocky has not")
	}
	if left.Session == nil || right.Session == nil {
		return
	}
	if clocked != nil {
		left.Columns = slices.DeleteFunc(slices.Clone(left.Columns), func(c resolve.Column) bool { return slices.Contains(clocked, ident.Lower(c.Name)) })
		v.Warnings = append(v.Warnings, "its rows are compared without "+strings.Join(clocked, ", ")+", which come from the time of a run")
	}
	var err error
	switch v.Rows, err = compare.RowsOf(m.ctx, left, right, m.request.SampleSize); {
	case err != nil:
		v.differ("its rows could not be compared: " + err.Error())
	case v.Rows.Dbt != v.Rows.Rocky:
		v.differ(fmt.Sprintf("it has %d rows in dbt and %d in rocky", v.Rows.Dbt, v.Rows.Rocky))
	case len(v.Rows.Columns) > 0:
		v.differ("its rows differ in " + strings.Join(v.Rows.Columns, ", "))
	case !v.Rows.Equal:
		v.differ("its rows differ")
	}
}
