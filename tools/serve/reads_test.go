//go:build unix

package serve_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestRoutesGiveTheBytesOfTheirCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.rocky("run")
	p.write("models/mistyped.sql", "SELECT paid_on + amount AS sum, absent FROM stg_payments")
	p.write("models/unparsed.sql", "SELECT FROM WHERE <b>")
	s := p.serve()
	const query = "{ models { name columns { name dataType } } }"
	work := regexp.MustCompile(`"stages":.*"total_ms":\d+`)
	for path, args := range map[string][]string{
		"compile":                                {"compile"},
		"dag":                                    {"dag"},
		"models/customer_revenue/lineage":        {"lineage", "customer_revenue"},
		"models/payments/lineage":                {"lineage", "payments"},
		"models/monthly_revenue/lineage/revenue": {"lineage", "monthly_revenue", "--column", "revenue"},
		"models/stg_payments/lineage/amount?direction=downstream": {"lineage", "stg_payments.amount", "--downstream"},
		"models/top_customers/history":                            {"history", "--model", "top_customers"},
		"runs":                                                    {"history"},
		"runs/latest":                                             {"trace", "latest"},
		"graphql?query=" + url.QueryEscape(query):                 {"graphql", query},
	} {
		got, want := s.get(path).is(200).body, p.rocky(append(args, "--output", "json")...)
		if work.ReplaceAllString(got, "") != work.ReplaceAllString(want, "") {
			t.Errorf("GET %s gives\n%s\nand rocky %s gives\n%s", path, got, args, want)
		}
	}
	s.get("cache").is(200, p.rocky("cache", "stats", "--output", "json"))
}

func TestReadsAndTheirFailures(t *testing.T) {
	t.Parallel()
	s := newProject(t).serve()
	s.get("models").is(200, `"count":5`, `"name":"top_customers","columns":2`)
	s.get("models/CUSTOMER_revenue").is(200, `"name":"customer_revenue"`, `{"name":"revenue","data_type":"DECIMAL(38,2)","nullable":true}`,
		`"upstream":["stg_customers","stg_payments"]`, `"detail":"one of starter, enterprise"`, `"tags":{"owner":"finance"}`)
	s.get("models/customers").is(200, `"kind":"source"`, "as the billing tool exports it", `"downstream":["stg_customers"]`)
	s.get("models/top_customers").is(200, `"exposures":["board_report"]`)
	s.get("dag/layers").is(200, `[["stg_customers","stg_payments"],["customer_revenue"],["monthly_revenue","top_customers"]],"total_models":5`)
	s.get("dag/outline").is(200, `{"name":"board_report","kind":"exposure","parents":[1,4]}`)
	s.get("dag/status").refuses(503, "engine_not_ready")

	s.get("models/top_customer").refuses(404, "model_not_found").is(404, "top_customers")
	s.get("models/top_customers/lineage/absent").refuses(404, "column_not_found")
	s.get("models/top_customers/lineage?direction=up").refuses(400, "bad_request")
	s.get("runs/absent").refuses(404, "run_not_found")
	s.get("runs?limit=0").refuses(400, "bad_request")
	s.get("plans/..%2F..%2Frocky.toml").refuses(404, "plan_not_found")
	s.get("jobs/..%2Fruns").refuses(404, "job_not_found")
	s.get("jobs/%00").refuses(404, "job_not_found")
	s.get("absent").refuses(404, "route_not_found")
	s.call("PUT compile", "").refuses(405, "method_not_allowed").has("Allow", "GET, POST")
	s.call("POST graphql", strings.Repeat(" ", 1<<20+1)).refuses(413, "payload_too_large")
}

func TestRepliesFitTheOpenAPIDocument(t *testing.T) {
	t.Parallel()
	s := newProject(t).serve()
	run, plan := s.finish("run", ""), s.finish("plan", "")
	text := s.get("openapi.json").is(200, `"openapi": "3.1.0"`).body
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	s.check(err)
	compiler := jsonschema.NewCompiler()
	s.check(compiler.AddResource("openapi.json", document))
	var described struct {
		Paths map[string]struct {
			Get struct {
				Responses map[string]struct {
					Content map[string]struct {
						Schema struct {
							Ref string `json:"$ref"`
						}
					}
				}
			}
		}
	}
	s.check(json.Unmarshal([]byte(text), &described))
	values := strings.NewReplacer("{name}", "customer_revenue", "{table}", "customer_revenue", "{column}", "revenue", "{plan}", plan.PlanID,
		"plans/{id}", "plans/"+plan.PlanID, "runs/{id}", "runs/"+run.RunID, "jobs/{id}", "jobs/"+run.ID)
	for path, item := range described.Paths {
		if item.Get.Responses["200"].Content == nil {
			continue
		}
		got, status := s.get(values.Replace(path)), "200"
		if strings.Contains(path, "/products/") || strings.Contains(path, "/policy/") { // the project has neither
			status = "default"
		}
		schema, err := compiler.Compile("openapi.json" + item.Get.Responses[status].Content["application/json"].Schema.Ref)
		s.check(err)
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(got.body))
		if s.check(err); schema.Validate(value) != nil {
			t.Errorf("GET %s: %v", path, schema.Validate(value))
		}
	}
}

func TestOnlyARequestOrWatchRecompiles(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	plain, watching := p.serve(), p.serve("--watch")
	plain.get("models").is(200, `"count":5`)
	watching.get("models").is(200, `"count":5`)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, watching.url+"/api/v1/events", nil)
	p.check(err)
	stream, err := http.DefaultClient.Do(request)
	p.check(err)
	defer stream.Body.Close() //nolint:errcheck // it is only read

	p.write("models/new/deep.sql", "SELECT 1 AS n")
	for lines := bufio.NewScanner(stream.Body); !strings.Contains(lines.Text(), `"models":6,"errors":0`); {
		if !lines.Scan() {
			t.Fatal("no event told of the new model")
		}
	}
	watching.get("models/deep").is(200)
	plain.get("models/deep").is(404)
	plain.call("POST compile", "").is(200, `"status":"recompiled","generation":2,"models":6`)
	plain.get("models/deep").is(200)

	p.add("rocky.toml", "[broken")
	watching.await("compile/status", `"problem":"rocky.toml`)
	watching.get("compile").refuses(503, "engine_not_ready")
	watching.get("models/deep").is(200)
	plain.call("POST compile", "").refuses(503, "engine_not_ready")
}

// With -race the server is built with the detector, and fails the test when it stops.
func TestReadsAnswerDuringRunsAndCompiles(t *testing.T) {
	t.Parallel()
	s := newProject(t).serve("--watch")
	done := make(chan struct{})
	var readers sync.WaitGroup
	for _, path := range []string{"models", "compile", "runs", "jobs", "models/customer_revenue", "models/payments/lineage", "models/monthly_revenue/lineage/revenue"} {
		readers.Go(func() {
			for {
				if got := s.get(path); got.StatusCode != 200 {
					t.Errorf("GET %s: %s", path, got.body)
					return
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	defer readers.Wait()
	defer close(done)
	for i := range 2 {
		job := s.call("POST jobs/run", "").is(202).job()
		s.write("models/sub/.draft", fmt.Sprintf("SELECT %d AS n%[1]d FROM stg_payments", i))
		s.rename("models/sub/.draft", "models/sub/edited.sql")
		s.await("models/edited", fmt.Sprintf(`"name":"n%d"`, i))
		s.await("jobs/"+job.ID, `"finished_at"`).is(200, `"state":"succeeded"`)
	}
}
