package config_test

import (
	"fmt"
	"strings"
	"testing"

	"rocky/artifacts/diag"
	"rocky/parse/config"
)

func env(name string) (string, bool) {
	value, set := map[string]string{"SET": "a\"\n${SET}", "EMPTY": ""}[name]
	return value, set
}

func configure(folder *config.Folder, text string) (*config.Model, diag.List) {
	return folder.Configure(config.Whole(diag.File{Path: "m.toml", Text: text}), env)
}

func extend(t *testing.T, outer *config.Folder, files ...diag.File) *config.Folder {
	t.Helper()
	inner, problems := outer.Extend(files, env)
	if problems != nil {
		t.Fatal(problems)
	}
	return inner
}

func sampleFolder(t *testing.T) *config.Folder {
	outer := extend(t, new(config.Folder),
		diag.File{Path: "_defaults.toml", Text: "target = { catalog = 'c', schema = 'outer' }\nstrategy.type = 'view'\ntags = { a = '1', b = '1' }"},
		diag.File{Path: "groups/loose.toml", Text: "schema_template = 'g_{team}'\nstrategy.type = 'ephemeral'\ntags.b = '3'"},
		diag.File{Path: "groups/strict.toml", Text: "enforce = true\nstrategy.type = 'view'"},
	)
	return extend(t, outer, diag.File{Path: "sub/_defaults.toml", Text: "target.schema = 'inner'\ntags.b = '2'"})
}

func TestPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "c.inner view map[a:1 b:2]",
		"group = 'loose'\nargs.team = 'x'":    "c.g_x ephemeral map[a:1 b:3]",
		"group = 'strict'":                    "c.inner view map[a:1 b:2]",
		"target.schema = '${SET}'":            "c.a\"\n${SET} view map[a:1 b:2]",
		"target.schema = '${EMPTY:-d}${X:-}'": "c.d view map[a:1 b:2]",
		"group = 'loose'\ntarget.schema = 'own'\nstrategy.type = 'full_refresh'\ntags.b = '4'": "c.own full_refresh map[a:1 b:4]",
	} {
		m, problems := configure(sampleFolder(t), text)
		if got := fmt.Sprint(m.Target.Catalog, ".", m.Target.Schema, " ", m.Strategy.Type, " ", m.Tags); got != want || problems != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, problems, want)
		}
	}
}

func expectProblem(t *testing.T, text string, problems diag.List, want string) {
	t.Helper()
	if !strings.Contains(problems.Error(), want) {
		t.Errorf("%q:\n got %s\nwant %s", text, problems, want)
	}
}

func TestModelMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"\n[target]\nshema = 'x'":                  `m.toml:3:1: error[E103]: unknown key "target.shema"; did you mean "schema"?`,
		"depends_on = 'a'":                         `"depends_on" must be a list, each item a string`,
		"name = ${X}":                              "a variable is expanded inside a string",
		"name = '${X}'":                            "m.toml:1:9: error[E028]: the environment variable X is not set",
		"retention = '9d'":                         `error[E106]: "retention" is not supported yet`,
		"strategy.type = 'table'":                  `is "full_refresh"`,
		"strategy.type = 'merge'":                  `the merge strategy needs "unique_key"`,
		"strategy.unique_key = ['a']":              `"unique_key" has no meaning for the full_refresh strategy`,
		"group = 'lose'":                           `did you mean "loose"?`,
		"group = 'loose'":                          "needs {team}",
		"group = 'strict'\nstrategy.type = 'view'": "enforces its own strategy",
		"[[use_test]]\nname = 'x'":                 `defines no test "x"`,
		"[[tests]]\ntype = 'unique'":               `m.toml:2:1: error[E103]: the unique test needs "column"`,
		"[[tests]]\ntype = 'uniq'":                 `did you mean "unique"?`,
	} {
		_, problems := configure(sampleFolder(t), text)
		expectProblem(t, text, problems, want)
	}
}

func TestProjectMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"[adapter.a]\npath = 'x'":                   `the adapter "a" has no type`,
		"[pipeline.p.target]\nadapter = 'x'":        `there is no adapter named "x"`,
		"[pipeline.p]\nmodels = 'm/['":              "is not a valid glob",
		"[pipeline.p]\nexecution.concurrency = 0":   "concurrency must be a number from 1",
		"[pipeline.p]\nexecution.concurrency = [1]": "concurrency must be a number from 1",
		"[pipeline.p]\ntarget.schema = 's'":         "set it for the models",
		"vars.v = [1]":                              `the variable "v" must be`,
		"[env.dev]\nshema = 'x'":                    `unknown key "env.dev.shema"`,
	} {
		_, problems := config.ParseProject(diag.File{Path: "rocky.toml", Text: text}, env)
		expectProblem(t, text, problems, want)
	}
}

func TestVariablesKeepTheirSpelling(t *testing.T) {
	project, problems := config.ParseProject(diag.File{Text: "vars = { n = 1, f = 2.0, d = 2025-01-31, b = true, s = 'x' }\nenv.e.vars.s = 'y'"}, env)
	if problems != nil {
		t.Fatal(problems)
	}
	chosen, err := project.Environment("e", env)
	if got, want := fmt.Sprint(chosen.Vars), "map[b:true d:2025-01-31 f:2.0 n:1 s:y]"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
