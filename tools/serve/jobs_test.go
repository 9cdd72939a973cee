//go:build unix

package serve_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"rocky/tools/jobs"
)

func (p *project) rename(from, to string) {
	p.check(os.Rename(filepath.Join(p.dir, from), filepath.Join(p.dir, to)))
}

func TestPlanThenApply(t *testing.T) {
	t.Parallel()
	p := newProject(t, "ROCKY_SERVE_TOKEN=s3cret")
	p.add("rocky.toml", "[env.dev]\nschema = 'dev'\n[[hook.on_pipeline_complete]]\ncommand = 'echo \"[$ROCKY_SERVE_TOKEN]\" > seen'\n")
	p.write("models/day.sql", "SELECT '@var(day)' AS day")
	s := p.serve("--env", "dev", "--var", "day=monday, late")
	s.token = "s3cret"

	run := s.await("jobs/"+s.call("POST jobs/run", `{"unknown": 1}`, "X-Rocky-Principal: nightly").is(202).job().ID, `"finished_at"`).job()
	if run.State != jobs.Succeeded || run.Principal != "nightly" || run.Progress.Built != 8 || run.Progress.Total != 8 || !strings.Contains(string(run.Result), run.RunID) {
		t.Fatalf("the run: %+v\n%s", run.Progress, run.Result)
	}
	if rows := p.rocky("query", "--env", "dev", "--var", "day=x", "SELECT day FROM dev.day"); !strings.Contains(rows, "monday, late") {
		t.Errorf("the job did not get the server's flags: %s", rows)
	}
	if seen := p.awaitFile("seen"); seen != "[]\n" {
		t.Errorf("a hook saw the token: %s", seen)
	}
	s.get("dag/status").is(200, run.RunID, `"trigger":"Api"`)
	s.get("models/top_customers/metrics").is(200, `"row_count":2`)

	p.write("models/top_customers.sql", "SELECT name::BLOB AS name, 1 AS rank FROM customer_revenue")
	plan := s.finish("plan", `{"model": "top_customers"}`)
	s.get("plans").is(200, plan.PlanID)
	s.get("plans/"+plan.PlanID).is(200, `"models":["top_customers"]`, `{"kind":"retyped","column":"name","from":"VARCHAR","to":"BLOB"}`,
		`{"kind":"added","column":"rank","to":"INTEGER"}`, `{"kind":"removed","column":"lifetime_value"`)
	if applied := s.finish("apply", `{"plan_id": "`+plan.PlanID+`"}`); applied.State != jobs.Succeeded || applied.PlanID != plan.PlanID {
		t.Errorf("the apply: %s", applied.Error)
	}
	s.get("runs?limit=1&brief=true").is(200, `"count":1`, `"models_executed":1,"models":[]`)
}

func TestAJobsValuesStayValues(t *testing.T) {
	t.Parallel()
	s := newProject(t).serve()
	for _, c := range [][3]string{
		{"run", `{"model": "--help"}`, `no model named "--help"`},
		{"apply", `{"plan_id": "--help"}`, `"--help" is not a plan's ID`},
		{"plan", `{"select": ["top_customers; rm x"]}`, ""},
	} {
		if job := s.finish(c[0], c[1]); job.State != jobs.Failed || !strings.Contains(job.Error, c[2]) {
			t.Errorf("%s %s: %s, %s", c[0], c[1], job.State, job.Error)
		}
	}
	s.call("POST jobs/apply", "").refuses(400, "bad_request")
	s.call("POST jobs/apply", `{"plan_id": "a", "full_refresh": true}`).is(400, "takes no full_refresh")
	s.call("POST jobs/run", `{"plan_id": "a"}`).refuses(400, "bad_request")
	s.call("POST jobs/run", `{"select": [""]}`).refuses(400, "bad_request")
}

// hold starts a run that stays under way until the file "go" is there, and returns its job's ID.
func (s *server) hold() string {
	s.add("rocky.toml", "[[hook.on_after_model_run]]\ncommand = 'touch held; while [ -e held -a ! -e go ]; do sleep 0.05; done'\ntimeout_ms = 100000\n")
	id := s.call("POST jobs/run", "").is(202).job().ID
	s.awaitFile("held")
	s.await("jobs/"+id, `"run_id"`)
	return id
}

func TestOneJobWritesAtATime(t *testing.T) {
	t.Parallel()
	s := newProject(t).serve()
	id := s.hold()
	s.call("POST jobs/run", "").refuses(409, "mutation_in_progress").is(409, `"running_job_id":"`+id)
	s.call("POST jobs/apply", `{"plan_id": "0123abcd"}`).refuses(409, "mutation_in_progress")
	s.get("runs").is(200, `"status":"Running"`)
	s.project.serve().get("jobs/"+id).is(200, `"state":"running"`)

	s.call("POST jobs/"+id+"/cancel", "").is(202)
	s.await("jobs/"+id, `"finished_at"`).is(200, `"state":"failed"`, `"cancelled":true`)
	s.write("go", "")
	if again := s.finish("run", ""); again.State != jobs.Succeeded {
		t.Errorf("the next run: %s", again.Error)
	}
}

func TestJobsOutliveTheirServerAsRecords(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.serve()
	ended := s.finish("plan", "")
	cut := s.hold()
	p.check(s.cmd.Process.Kill())
	if _ = s.cmd.Wait(); runtime.GOOS != "linux" { // there the job ends with its server
		p.write("go", "")
	}

	s = p.serve()
	s.get("jobs/"+ended.ID).is(200, `"state":"succeeded"`, string(ended.Result))
	s.get("jobs/"+cut).is(200, `"state":"failed"`, "interrupted by engine restart", `"run_id":"run-`)
	s.await("runs", `"interrupted":true`)
}

func TestAStoppingServerDrainsItsJob(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.serve()
	id := s.hold()
	p.check(s.cmd.Process.Signal(syscall.SIGTERM))
	for s.call("POST jobs/plan", `{"model": "absent"}`).StatusCode != 503 {
		s.get("models").is(200)
	}
	p.write("go", "")
	p.check(s.cmd.Wait())

	s = p.serve("--drain-timeout-seconds=0")
	s.get("jobs/"+id).is(200, `"state":"succeeded"`)
	p.rename("go", "gone")
	p.rename("held", "gone")
	id = s.hold()
	s.stop()
	p.serve().get("jobs/"+id).is(200, `"cancelled":true`)
}

func TestAWebhookIsToldToComeBackWhileTheConfigIsBroken(t *testing.T) {
	t.Parallel()
	s := newProject(t).serve("--scheduler")
	s.add("rocky.toml", "bad =")
	s.call("POST hooks/trigger/any", "").refuses(503, "config_invalid").has("Retry-After", "1")
}
