package dbt

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"rocky/artifacts/diag"
	"rocky/parse/config"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// RejectedFolder holds the SQL of the models that evaluated but could not be imported.
const RejectedFolder = "not-imported"

func (im *importer) add(path, text string) {
	im.result.Files = append(im.result.Files, File{path, text})
}

// write makes the files and the report. It is sequential, so that variables get the same names every time.
func (im *importer) write() {
	r := &im.result
	r.ProjectName, r.DbtVersion, r.Adapter, r.OriginalAdapter = im.Root().Name, im.DbtVersion, adapterType(im.Target), im.Target.Original
	r.Counts.Macros, r.Counts.UnitTests = len(im.Root().Macros), len(im.UnitTests)
	nodes := slices.DeleteFunc(slices.Clone(im.units), func(u *unit) bool { return u.Kind == project.Test })
	slices.SortStableFunc(nodes, func(a, b *unit) int { return cmp.Compare(a.level, b.level) })
	im.noteCalls()
	if vendor := im.options.Vendor; vendor != nil {
		for _, u := range nodes { // its SQL still finds it by the table that dbt gave it
			u.at.Database, u.at.Schema = im.Target.Database(), vendor.Schema
			if u.table = tableOf(u.at); u.Kind == project.Seed {
				u.err = errSeed
			}
		}
	}
	strategies := map[*unit]*config.Strategy{}
	for _, u := range nodes {
		if u.read = im.reads(u); u.err == nil && u.Kind != project.Seed {
			strategies[u] = im.strategyOf(u)
			im.rehearse(u)
		}
		for _, parent := range u.read {
			if parent.err != nil && parent.isEphemeral() {
				u.fail(errEphemeral(parent))
			}
		}
	}
	testNames := map[string]bool{}
	for _, u := range im.units {
		if u.Kind == project.Test {
			im.writeTest(u, testNames)
		}
	}
	for _, u := range nodes {
		switch {
		case u.err == nil && u.Kind == project.Seed:
			im.writeSeed(u)
		case u.err == nil:
			im.writeModel(u, strategies[u])
		}
	}
	whole := &unit{Node: &project.Node{Package: im.Root()}, name: im.Root().Name, level: math.MaxInt}
	if im.options.Vendor == nil {
		im.writeFunctions()
		im.writeSettings(whole)
	}
	im.report(nodes, whole)
	slices.SortFunc(r.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	if r.RequiredEnv = requiredEnv(r.Files); im.options.Vendor == nil {
		im.add(NotesFile, r.notes(whole.frozen))
	}
}

var (
	errSeed   = errors.New("a package's seeds are not vendored")
	errHollow = errors.New("dbt compiled it while the tables that it looks into did not exist, so its columns are NULL or a placeholder")
)

func isGarbled(err error) bool {
	mistake, inSQL := errors.AsType[*sqlError](err)
	return errors.Is(err, errHollow) || inSQL && mistake.Code != diag.TypeError
}

// rehearse spells a unit that prints an unknown input, since it fails if that cannot be a variable.
// Its readers must know that before they are written.
func (im *importer) rehearse(u *unit) {
	if !slices.ContainsFunc(u.inputs, func(in project.Input) bool { return in.Unknown }) {
		return
	}
	im.spellAll(u, []jinja.Text{*u.first, *cmp.Or(u.later, u.first)}, asQuery)
	im.spellAll(u, slices.Concat(u.before, u.after), asHook)
}

func (im *importer) report(nodes []*unit, whole *unit) {
	r := &im.result
	children := map[*unit][]*unit{}
	for _, u := range nodes {
		for _, parent := range u.parents {
			children[parent] = append(children[parent], u)
		}
	}
	slices.SortFunc(nodes, func(a, b *unit) int { return cmp.Compare(a.name, b.name) })
	for _, u := range nodes {
		if errors.Is(u.err, errSeed) {
			continue
		} else if u.err != nil {
			r.Failures = append(r.Failures, Failure{u.name, u.err.Error(), descendants(u, children), u.table, isGarbled(u.err)})
			if u.files = nil; u.rejected && im.options.Vendor == nil {
				im.add(RejectedFolder+"/"+u.name+".sql", layOut(jinja.Text{String: withoutEnvironment(u.first.Value())}, im.syntax)+"\n")
			}
			continue
		}
		model := Model{Name: u.name, Kind: u.Kind, Package: u.Package.Name, Table: u.table, Frozen: u.frozen, Tests: len(u.tests), HasContract: u.hasContract()}
		if u.Kind == project.Snapshot && u.config.Str("strategy") == "check" {
			model.Clocked = snapshotColumns()
		}
		if u.Kind == project.Seed { // its types are the warehouse's by nature
			model.Frozen = slices.DeleteFunc(model.Frozen, func(what string) bool { return what == "target.type" })
		}
		if model.Description = im.description(u, u.Properties); u.isEphemeral() {
			model.Table = Table{}
		}
		if !u.schema().Open {
			model.Columns = ColumnsOf(u.schema(), im.syntax)
		}
		for _, parent := range u.read {
			if parent.err != nil {
				u.warn(MissingParent, "it reads %s, which was not imported, as the table %s", parent.name, parent.table)
			}
		}
		im.reportSettings(u)
		r.Models = append(r.Models, model)
	}
	im.reportProject(whole)
	for _, u := range append(slices.Clone(im.units), whole) {
		r.Files, r.Warnings = append(r.Files, u.files...), append(r.Warnings, u.warnings...)
		if u.Kind == project.Test && u.err == nil && u.frozen != nil {
			whole.freeze(strings.Join(u.frozen, "; ") + ", in the test " + u.name)
		}
	}
	slices.SortStableFunc(r.Warnings, func(a, b Warning) int { return cmp.Compare(a.Model, b.Model) })
}

func descendants(u *unit, children map[*unit][]*unit) []string {
	seen, queue := map[string]bool{}, slices.Clone(children[u])
	for ; len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0].name] {
			seen[queue[0].name], queue = true, append(queue, children[queue[0]]...)
		}
	}
	return append([]string{}, slices.Sorted(maps.Keys(seen))...)
}

func (im *importer) reportProject(whole *unit) {
	read := map[*project.Source]bool{}
	for _, u := range im.units {
		for _, s := range u.sources {
			read[s] = read[s] || u.Kind != project.Test && u.err == nil
		}
	}
	for _, s := range im.Sources {
		if s.Enabled && s.Err == nil {
			at := Table{withoutEnvironment(cmp.Or(s.Database, "")), withoutEnvironment(s.Schema), withoutEnvironment(s.Identifier)}
			im.result.Sources = append(im.result.Sources, Source{sourceName(s), at, read[s]})
		}
	}
	for _, problem := range im.Problems {
		im.result.Warnings = append(im.result.Warnings, Warning{Model: problem.Place, Category: Unreadable, Message: problem.Message})
	}
	if !im.HasProfile && im.options.Vendor == nil {
		whole.warn(Profile, "no profile was found, so the target is taken to be %s; pass --profiles-dir to name the folder of profiles.yml", im.Target.Type)
	}
}

// requiredEnv lists the variables that the TOML files name without a value to fall back on.
func requiredEnv(files []File) []string {
	required := map[string]bool{}
	for _, file := range files {
		if strings.HasSuffix(file.Path, ".toml") {
			for name := range config.EnvNames(file.Text) {
				if strings.Contains(file.Text, "${"+name+"}") || strings.Contains(file.Text, "${"+name+":-}") {
					required[name] = true
				}
			}
		}
	}
	return append([]string{}, slices.Sorted(maps.Keys(required))...)
}
