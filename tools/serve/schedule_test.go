//go:build unix

package serve_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const webhookSecret = "a secret"

func signed(body string) string {
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	mac.Write([]byte(body))
	return fmt.Sprintf("X-Rocky-Signature: %x", mac.Sum(nil))
}

// newEventLog has a table that gets a row from each run, and then a model that waits until the file `go` is there.
func newEventLog(t *testing.T) *project {
	p := &project{t, t.TempDir(), []string{"ROCKY_WEBHOOK_SECRET=" + webhookSecret}}
	p.write("rocky.toml", `adapter = { type = "duckdb", path = "w.duckdb" }
pipeline.log = { type = "transformation", schedule = { cron = "0 0 29 2 *" } }
[[hook.on_after_model_run]]
command = "echo yes > written; until [ -e go ] || ! kill -0 $PPID; do sleep 0.05; done"
`)
	p.write("models/events.sql", "---toml\nstrategy.type = 'append'\n---\nselect 1 as id")
	p.write("models/counted.sql", "select count(*) as n from events")
	return p
}

func (p *project) hasEvents(want int) {
	if got := p.rocky("query", "select 'events=' || n from counted"); !strings.Contains(got, fmt.Sprintf(`"events=%d"`, want)) {
		p.Errorf("want %d events: %s", want, got)
	}
}

var ticking = []string{"--scheduler", "--poll-interval-seconds=1"}

func TestAWebhookIsSignedAndRunsOnce(t *testing.T) {
	t.Parallel()
	p := newEventLog(t)
	p.write("go", "")
	s := p.serve(append(ticking, "--token=t")...)
	const hook, delivery = "POST hooks/trigger/log", "X-Rocky-Delivery: one"
	s.call(hook, "news").refuses(401, "invalid_signature")
	s.call(hook, "news", signed("other")).refuses(401, "invalid_signature")
	s.call("POST hooks/trigger/none", "").refuses(401, "invalid_signature")
	s.call("POST hooks/trigger/none", "", signed("")).refuses(404, "pipeline_not_found")
	s.call(hook, "news", signed("news"), delivery).is(202, `"demand":"accepted"`)
	s.token = "t"
	s.await("schedule", `"last_attempt_outcome":"success"`)
	s.get("jobs").is(200, `"principal":"scheduler"`)
	s.stop()

	s = p.serve(ticking...)
	s.call(hook, "news", signed("news"), delivery).is(202, `"demand":"duplicate"`)
	s.call("POST schedule/log/pause", "").is(200, `"paused":true`)
	s.call(hook, "more", signed("more")).is(202)
	s.get("schedule").is(200, `"paused":true`, `"pending_webhooks":1`)
	for sent := 0; sent < 10_000; sent++ {
		if r := s.call(hook, "more", signed("more")); r.StatusCode != http.StatusAccepted {
			r.refuses(429, "rate_limited").has("Retry-After", "1")
			break
		} else if sent == 9_999 {
			t.Error("no flood was shed")
		}
	}
	s.stop()
	p.hasEvents(1)
	p.rocky("state", "schedule", "resume", "log")
	p.rocky("tick")
	p.hasEvents(2)
	if history, checkup := p.rocky("history"), p.rocky("doctor", "--check=spool"); !strings.Contains(history, `"Webhook"`) || !strings.Contains(checkup, "webhooks that wait: 0") {
		t.Error(history, checkup)
	}
}

func TestWebhooksAreOffWithoutTheScheduler(t *testing.T) {
	t.Parallel()
	p := newEventLog(t)
	p.serve().call("POST hooks/trigger/log", "", signed("")).refuses(404, "webhook_disabled")
	p.env = nil
	p.write("go", "")
	p.serve(ticking...).call("POST hooks/trigger/log", "").is(202)
}

func TestARunThatIsCutShortIsFinishedAfterARestart(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*server){
		"drain": (*server).stop,
		"kill": func(s *server) {
			s.check(s.cmd.Process.Kill())
			_ = s.cmd.Wait() // it was killed
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newEventLog(t)
			s := p.serve(append(ticking, "--drain-timeout-seconds=0")...)
			s.call("POST hooks/trigger/log", "", signed("")).is(202)
			p.awaitFile("written")
			s.get("schedule").is(200, `"state":"submitted"`, `"tick_lock":{"state":"held"`)
			end(s)
			p.write("go", "")
			s = p.serve(ticking...)
			s.await("schedule", `"last_attempt_outcome":"success"`)
			s.stop()
			p.hasEvents(1)
		})
	}
}

func TestTheSchedulerOutlivesABadConfig(t *testing.T) {
	t.Parallel()
	p := newEventLog(t)
	p.write("rocky.toml", "[pipeline")
	s := p.serve(ticking...)
	s.get("schedule").refuses(500, "config_invalid")
	p.write("rocky.toml", `pipeline.log = { type = "transformation", schedule = { cron = "0 0 29 2 *" } }`)
	s.await("schedule", `"awaiting_first_anchor":false`)
}
