package config

import (
	"slices"
	"strings"

	"rocky/artifacts"
	"rocky/artifacts/diag"
)

// This stands for a model's own table in its [Statements].
const This = "@this"

// Statements is a [hooks] table: SQL of the user's own that runs around a model, or around a pipeline.
type Statements struct {
	Before []string `toml:"before"`
	After  []string `toml:"after"`
}

// Code implements [artifacts.Value].
func (s *Statements) Code(c *artifacts.Codec) {
	c.Strings(&s.Before)
	c.Strings(&s.After)
}

// check refuses what would end the transaction that keeps a failed write from readers.
func (s *Statements) check(locate func(key ...string) diag.Location) (problems diag.List) {
	if s == nil {
		return nil
	}
	for key, statements := range map[string][]string{"before": s.Before, "after": s.After} {
		for _, statement := range statements {
			words := strings.Fields(strings.ToUpper(strings.ReplaceAll(statement, ";", " ")))
			if len(words) == 0 {
				problems = append(problems, diag.New(diag.BadConfig, locate("hooks", key), "a hook's statement is empty"))
			} else if slices.Contains([]string{"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT"}, words[0]) {
				problem := diag.New(diag.BadConfig, locate("hooks", key), "a hook cannot be %s", words[0])
				problems = append(problems, problem.WithHelp("hooks run inside the transaction that rocky opens"))
			}
		}
	}
	return problems
}
