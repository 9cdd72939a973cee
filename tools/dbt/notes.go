package dbt

import (
	"fmt"
	"slices"
	"strings"
)

// NotesFile is the account of an import, for people.
const NotesFile = "MIGRATION-NOTES.md"

// Names returns those of the imported nodes of some kinds.
func (r *Result) Names(kinds ...string) []string {
	names := []string{}
	for _, model := range r.Models {
		if slices.Contains(kinds, model.Kind) {
			names = append(names, model.Name)
		}
	}
	return names
}

func (r *Result) notes(frozenInProject []string) string {
	var out strings.Builder
	section := func(title, introduction string, items []string) {
		if len(items) == 0 {
			items = []string{"None."}
		} else if introduction != "" {
			title += "\n\n" + introduction
		}
		fmt.Fprintf(&out, "\n## %s\n\n", title)
		for _, item := range items {
			out.WriteString("- " + strings.Join(strings.Fields(item), " ") + "\n")
		}
	}
	c := r.Counts
	fmt.Fprintf(&out, "# Migration notes\n\nImported from the dbt project `%s` (%s), for a %s adapter.\n", r.ProjectName, r.OriginalAdapter, r.Adapter)
	section("Counts", "", []string{
		fmt.Sprintf("Models: %d imported, %d failed, %d disabled in dbt", len(r.Names("model", "snapshot")), len(r.Failures), c.Disabled),
		fmt.Sprintf("Seeds: %d", len(r.Names("seed"))),
		fmt.Sprintf("Tests: %d of %d, of which %d are queries under tests/", c.TestsConverted, c.Tests, c.TestsAsQueries),
		fmt.Sprintf("Unit tests: %d of %d", c.UnitTestsConverted, c.UnitTests),
		fmt.Sprintf("Macros: %d, of which %d became functions and the others were expanded where they are called", c.Macros, c.Functions),
		fmt.Sprintf("Contracts with a part dropped (contracts_dropped): %d", r.Count(DroppedContract)),
	})
	section("Required env vars", "Export these before `rocky run`.", lines(r.RequiredEnv, func(name string) string { return "`" + name + "`" }))
	section("Failed models", "The SQL of one that does not compile is under "+RejectedFolder+"/. Its readers fail until its table is there.", lines(r.Failures, func(f Failure) string {
		if len(f.Dependents) == 0 {
			return fmt.Sprintf("`%s`: %s", f.Name, f.Reason)
		}
		return fmt.Sprintf("`%s`: %s. These depend on it: %s", f.Name, f.Reason, strings.Join(f.Dependents, ", "))
	}))
	section("Items to translate manually", "", r.warningsOf(ChangedStrategy, DroppedHook, DroppedContract, UnsupportedTest))
	section("Not Translated", "", r.warningsOf(Profile, DroppedConstruct, UnsupportedSetting))
	section("Warnings", "", r.warningsOf(MissingParent, MissingTable, CompiledSQL, SeedValues, Unreadable))
	section("Evaluated once", "dbt evaluates these on every run. Here the SQL is what they gave at the import, so import again if one changes.",
		slices.Concat(lines(r.Models, func(m Model) string {
			if len(m.Frozen) == 0 {
				return ""
			}
			return fmt.Sprintf("`%s`: %s", m.Name, strings.Join(m.Frozen, "; "))
		}), frozenInProject))
	section("Sources", "", lines(r.Sources, func(s Source) string { return fmt.Sprintf("`%s` is %s", s.Name, s.Table) }))
	section("Known limitations", "", []string{
		"Python models and custom materializations are not imported.",
		"A merge refuses new rows that repeat a key, and matches a NULL key with a NULL key.",
		"`rocky run` checks a model's tests before it publishes the model. `rocky test` also runs those under tests/, and the unit tests.",
		"Seeds stay in the default target's schema in every environment.",
	})
	return out.String()
}

// lines leaves out the items for which there is nothing to say.
func lines[T any](items []T, say func(T) string) (said []string) {
	for _, item := range items {
		if line := say(item); line != "" {
			said = append(said, line)
		}
	}
	return said
}

// warningsOf says each message once, with all that it is about.
func (r *Result) warningsOf(categories ...string) []string {
	var messages []string
	about := map[string][]string{}
	for _, w := range r.Warnings {
		if message := w.Category + ": " + w.Message; slices.Contains(categories, w.Category) {
			if about[message] = append(about[message], "`"+w.Model+"`"); len(about[message]) == 1 {
				messages = append(messages, message)
			}
		}
	}
	return lines(messages, func(message string) string { return message + " (" + strings.Join(about[message], ", ") + ")" })
}
