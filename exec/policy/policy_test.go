package policy

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"rocky/artifacts/diag"
	"rocky/parse/config"
)

func rules(t *testing.T) *config.Policy {
	project, problems := config.ParseProject(diag.File{Path: "rocky.toml", Text: `[policy]
version = 1
rules = [
  { principal = "agent", capability = "apply", effect = "deny", scope = { contracted = true } },
  { principal = "agent", capability = "apply", effect = "require_review", scope = { any = true } },
  { principal = "agent", capability = "schema_change.additive", effect = "allow", scope = { layer = "bronze", max_downstreams = 5 } },
  { principal = "agent", capability = "schema_change.additive", effect = "allow", scope = { layer = "bronze", models = ["raw_*"] } },
  { principal = "agent", capability = "apply", effect = "require_review", scope = { classifications = ["pii"] } },
  { principal = "agent", capability = "backfill", effect = "allow", scope = { any = true }, verify_after = ["unique"], autonomy_budget = { failures = 2, window = "1d" } },
  { principal = "agent", capability = "promote", effect = "allow", scope = { tags = { team = "web" } } },
  { principal = "human", capability = "schema_change.breaking", effect = "require_review", scope = { exclude_classifications = ["scratch"] } },
]`}, os.LookupEnv)
	if problems != nil {
		t.Fatal(problems)
	}
	return project.Policy
}

func TestDecisionsDoNotDependOnTheOrderOfRules(t *testing.T) {
	const agent, human, additive, breaking = config.Agent, config.Human, config.AdditiveChange, config.BreakingChange
	bronze := func(reach *int) Attributes { return Attributes{Layer: "bronze", Reachable: reach} }
	web := Attributes{Tags: map[string]string{"team": "web"}}
	j, random := &Judge{Policy: rules(t)}, rand.New(rand.NewPCG(1, 2))
	for range 50 {
		for name, c := range map[string]struct {
			Request
			want config.Effect
		}{
			"a narrower rule wins":         {Ask(agent, additive, "m", bronze(new(5))), config.Allow},
			"past the ceiling":             {Ask(agent, additive, "m", bronze(new(6))), config.RequireReview},
			"no count":                     {Ask(agent, additive, "m", bronze(nil)), config.RequireReview},
			"a narrower rule lifts none":   {Ask(agent, additive, "RAW_m", bronze(new(6))), config.RequireReview},
			"neither is narrower":          {Ask(agent, additive, "m", Attributes{Layer: "bronze", Reachable: new(0), Classifications: []string{"pii"}}), config.RequireReview},
			"a denial beats all":           {Ask(agent, additive, "raw_m", Attributes{Layer: "bronze", Reachable: new(0), Contracted: true}), config.Deny},
			"and covers a backfill":        {Ask(agent, config.MayBackfill, "m", Attributes{Contracted: true}), config.Deny},
			"a backfill":                   {Ask(agent, config.MayBackfill, "m", Attributes{}), config.Allow},
			"a promotion":                  {Request{agent, config.MayPromote, Subject{"m", config.ValueChange, web}}, config.Allow},
			"is no leave to apply":         {Request{agent, config.MayApply, Subject{"m", config.ValueChange, web}}, config.RequireReview},
			"an agent's default":           {Ask(agent, config.MayCollect, "m", Attributes{}), config.RequireReview},
			"a read":                       {Ask(agent, config.MayRead, "m", Attributes{Contracted: true}), config.Allow},
			"a human's default":            {Ask(human, additive, "m", Attributes{Contracted: true}), config.Allow},
			"a backfill that drops column": {Request{human, config.MayBackfill, Subject{Model: "m", Change: breaking}}, config.RequireReview},
			"an excluded class":            {Ask(human, breaking, "m", Attributes{Classifications: []string{"scratch"}}), config.Allow},
		} {
			if got := j.Decide(c.Request); got.Effect != c.want {
				t.Fatalf("%s: got %s (%s), want %s", name, got.Effect, got.Reason, c.want)
			}
		}
		all := j.Policy.Rules
		random.Shuffle(len(all), func(a, b int) { all[a], all[b] = all[b], all[a] })
	}
}

func TestTheLedgerTightens(t *testing.T) {
	ledger, now := Ledger(t.TempDir()), time.Now()
	failure := Entry{Kind: Verified, Principal: config.Agent, Verb: config.MayBackfill, Failed: []FailedCheck{{"unique", Subject{Model: "m"}}}}
	for i, step := range []struct {
		entry Entry
		later time.Duration
		want  config.Effect
	}{
		{Entry{Kind: Frozen, Principal: config.Human, Scope: AnyModel}, 0, config.Allow},
		{Entry{Kind: Frozen, Principal: config.Agent, Scope: "model=m*"}, 0, config.Deny},
		{Entry{Kind: Unfrozen, Principal: config.Agent, Scope: AnyModel}, 0, config.Deny},
		{Entry{Kind: Unfrozen, Principal: config.Agent, Scope: "model=m*"}, 0, config.Allow},
		{failure, 0, config.Allow},
		{failure, 0, config.RequireReview},
		{failure, 25 * time.Hour, config.Allow},
	} {
		step.entry.At = now
		appended := ledger.Append(step.entry)
		j, err := ledger.Judge(rules(t), now.Add(step.later))
		if err := errors.Join(appended, err); err != nil {
			t.Fatal(err)
		}
		if got := j.Decide(Ask(config.Agent, config.MayBackfill, "m", Attributes{})); got.Effect != step.want {
			t.Errorf("step %d: got %s (%s), want %s", i, got.Effect, got.Reason, step.want)
		}
	}
}

func TestTheLedgerOutlivesACrashAndRefusesDamage(t *testing.T) {
	ledger := Ledger(t.TempDir())
	file := filepath.Join(string(ledger), actsFile)
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(`{"format":1,"kind":"approved"}` + "\n" + `{"format":1,"reason":"` + strings.Repeat("cut short ", 1000))
	var writing sync.WaitGroup
	for range 8 {
		writing.Go(func() {
			if err := ledger.Append(Entry{Kind: Approved, Reason: "two\nlines"}); err != nil {
				t.Error(err)
			}
		})
	}
	writing.Wait()
	if entries, err := ledger.Entries(); len(entries) != 9 {
		t.Errorf("%d entries: %v", len(entries), err)
	}
	for text, want := range map[string]string{"{\n": "line 1 of " + file + " is damaged", `{"format":2}` + "\n": "needs a newer rocky"} {
		write(text)
		if _, err := ledger.Judge(nil, time.Now()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
