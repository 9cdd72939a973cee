package dbt

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"rocky/artifacts"
	"rocky/parse/config"
	"rocky/tools/dbt/project"
)

// question is something that an import learned from outside the project's files.
type question struct{ Kind, Text string }

// The kinds of question.
const (
	askEnv     = "env"
	askDate    = "date"
	askFile    = "file"    // whether the DuckDB file has changed
	askScan    = "scan"    // of data files, whose answer is never trusted again
	askCatalog = "catalog" // of a server
	askRows    = "rows"    // of a query on a server
)

// answer holds a digest, so that the cache keeps no value of the environment or the warehouse.
type answer struct {
	Question question
	Digest   string
}

// outside records the answers that a result depends on.
type outside struct {
	env   config.Lookup
	now   time.Time
	given sync.Map // from question to digest
}

func digestOf(values ...any) string {
	text, _ := json.Marshal(values) // they are plain data
	return artifacts.Sum(text).String()
}

func (o *outside) record(kind, text string, values ...any) {
	o.given.Store(question{kind, text}, digestOf(values...))
}

func (o *outside) lookUp(name string) (string, bool) {
	value, set := o.env(name)
	o.record(askEnv, name, value, set)
	return value, set
}

// usesDate notes that the result is only good for today.
func (o *outside) usesDate() { o.record(askDate, "", o.now.UTC().Format(time.DateOnly)) }

func (o *outside) answers() (all []answer) {
	for q, digest := range o.given.Range {
		all = append(all, answer{q.(question), digest.(string)})
	}
	slices.SortFunc(all, func(a, b answer) int {
		return slices.Compare([]string{a.Question.Kind, a.Question.Text}, []string{b.Question.Kind, b.Question.Text})
	})
	return all
}

// stillHolds asks each question again.
func (o *outside) stillHolds(ctx context.Context, p *project.Project, answers []answer) bool {
	defer o.given.Clear()
	look := &warehouse{ctx: ctx, project: p, outside: o}
	defer look.close()
	for _, a := range answers {
		if a.Question.Kind != askEnv && a.Question.Kind != askDate && p.Target == nil && p.LoadTargets() != nil {
			return false
		}
		switch a.Question.Kind {
		case askEnv:
			o.lookUp(a.Question.Text)
		case askDate:
			o.usesDate()
		case askFile:
			look.hasFile()
		case askCatalog:
			_, _ = look.catalog() // a failure is an answer too
		case askRows:
			_, _ = look.askServer(a.Question.Text)
		}
		if digest, _ := o.given.Load(a.Question); fmt.Sprint(digest) != a.Digest {
			return false
		}
	}
	return true
}
