//go:build unix

package serve_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestGovernanceRoutesAreTheirCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.add("rocky.toml", `
[policy]
version = 1
rules = [{ principal = "human", capability = "apply", effect = "require_review", scope = { classifications = ["pii"] } }]
tests = [{ principal = "human", capability = "apply", expect = "allow" }]
`)
	p.write("products/people.toml", "[product]\nname = 'people'\noutput = { model = 'stg_customers', grain = ['email'], columns = [{ name = 'email' }] }")
	s := p.serve()
	plan := s.finish("plan", "").PlanID
	apply := `{"plan_id":"` + plan + `"}`
	if job := s.finish("apply", apply); !strings.Contains(job.Error, "needs review") {
		t.Error(job)
	}
	moments := regexp.MustCompile(`"(generated_at|now|since_timestamp|staleness_seconds)":[^,]*`)
	compare := func() {
		for path, command := range map[string]string{
			"review/queue": "review --queue", "review/" + plan: "review " + plan, "review/" + plan + "/status": "review --status " + plan,
			"audit": "audit", "audit/scorecard?by=rule": "audit --scorecard --by rule", "custody/stg_customers": "audit --for stg_customers",
			"brief?since=24h": "brief --since 24h", "products": "product list", "products/people": "product status people", "schedule": "state schedule",
			"policy/test": "policy test", "policy/check?principal=agent&capability=apply&model=stg_customers": "policy check --model stg_customers",
		} {
			if got, want := moments.ReplaceAllString(s.get(path).is(200).body, ""), moments.ReplaceAllString(p.rocky(strings.Fields(command)...), ""); got != want {
				t.Errorf("%s gave\n%s\nand `rocky %s`\n%s", path, got, command, want)
			}
		}
	}
	s.get("review/queue").is(200, `"total":1`)
	compare()
	s.call("POST policy/freeze", `{"scope":"table=x"}`).refuses(400, "bad_request")
	s.call("POST policy/freeze", "").is(200)
	s.call("POST review/"+plan+"/approve", "").refuses(403, "policy_denied")
	s.call("POST policy/unfreeze", "").is(200)
	p.serve("--principal=agent").call("POST review/"+plan+"/approve", "").refuses(403, "human_required")
	s.call("POST review/"+plan+"/approve", "").is(200, `"approved":true`)
	if job := s.finish("apply", `{"plan_id":"`+plan+`","expect_spec_digest":"sha256:00"}`); !strings.Contains(job.Error, "builds no product") {
		t.Error(job)
	}
	if job := s.finish("apply", apply); job.Error != "" {
		t.Error(job)
	}
	compare()
	s.get("review/00000000/status").refuses(404, "plan_not_found")
	s.get("products/none").refuses(404, "product_not_found")
}
