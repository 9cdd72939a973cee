package serve

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"rocky/artifacts/diag"
	"rocky/exec/schedule"
	"rocky/tools/api"
)

const (
	signatureHeader = "X-Rocky-Signature"
	deliveryHeader  = "X-Rocky-Delivery"
	// The webhooks that are taken in a second, and at once.
	webhookRate, webhookBurst = 10, 100
)

func (s *Server) scheduleRoutes() []route {
	hold := func(verb string, paused bool) route {
		return answer(http.MethodPost, "/schedule/{pipeline}/"+verb, "The same as `rocky state schedule "+verb+"`", http.StatusOK, func(r *http.Request) (*api.ScheduleHold, error) {
			return api.HoldSchedule(s.options(), r.PathValue("pipeline"), paused)
		})
	}
	limit := rate.NewLimiter(webhookRate, webhookBurst)
	webhook := answer(http.MethodPost, "/hooks/trigger/{pipeline}", "Ask the scheduler to run a pipeline", http.StatusAccepted, func(r *http.Request) (*api.Triggered, error) {
		return s.takeWebhook(r, limit)
	})
	serve := webhook.serve
	webhook.serve = func(w http.ResponseWriter, r *http.Request) { serve(retryHint{w}, r) }
	return []route{
		get("/schedule", "The same as `rocky state schedule`", func(r *http.Request) (*api.ScheduleStatus, error) { return api.ShowSchedule(r.Context(), s.options()) }),
		hold("pause", true), hold("resume", false), webhook.withHeaders(signatureHeader, deliveryHeader).unguarded(),
	}
}

// retryHint tells a sender that is turned away when to come back.
type retryHint struct{ http.ResponseWriter }

func (w retryHint) WriteHeader(status int) {
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.ResponseWriter.WriteHeader(status)
}

// takeWebhook checks the signature first, so that a stranger can neither learn the pipelines' names nor use up the rate.
func (s *Server) takeWebhook(r *http.Request, limit *rate.Limiter) (*api.Triggered, error) {
	if !s.config.Scheduler || s.secret == "" && !s.loopback {
		return nil, refuse(http.StatusNotFound, "webhook_disabled", "this server takes no webhooks", "start it with --scheduler, and set "+SecretVariable)
	}
	body, err := io.ReadAll(r.Body)
	switch {
	case err != nil:
		return nil, err
	case s.secret != "" && !isSigned(body, s.secret, r.Header.Get(signatureHeader)):
		return nil, refuse(http.StatusUnauthorized, "invalid_signature", signatureHeader+" is missing or wrong", "send the HMAC-SHA256 of the body, in hex")
	case !limit.Allow():
		return nil, refuse(http.StatusTooManyRequests, "rate_limited", "webhooks are coming too fast", "try again")
	}
	triggered, err := api.Trigger(s.options(), r.PathValue("pipeline"), r.Header.Get(deliveryHeader), body)
	if _, misconfigured := errors.AsType[diag.List](err); misconfigured {
		return nil, refuse(http.StatusServiceUnavailable, "config_invalid", "rocky.toml has a mistake, so nothing was kept", "send it again")
	} else if errors.Is(err, schedule.ErrSpoolFull) {
		return nil, refuse(http.StatusTooManyRequests, "spool_full", err.Error(), "see GET "+prefix+"/schedule")
	}
	return triggered, err
}

func isSigned(body []byte, secret, signature string) bool {
	given, err := hex.DecodeString(strings.TrimPrefix(signature, "sha256="))
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return err == nil && hmac.Equal(given, mac.Sum(nil))
}

// runScheduler ticks until ctx ends. The server stops when it returns, after it has drained the jobs.
// Each tick reads rocky.toml again, and one that fails is only logged.
func (s *Server) runScheduler(ctx context.Context) error {
	for before := map[string]bool{}; ; {
		said := map[string]bool{}
		for _, line := range tickLog(api.Tick(ctx, s.options(), api.TickRequest{Launch: s.jobs.Launch})) {
			if said[line] = true; !before[line] {
				s.config.Log("scheduler: %s", line)
			}
		}
		pause := s.config.Poll
		if before = said; pause == 0 {
			pause = api.PollInterval(s.options())
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

func tickLog(result *api.TickResult, err error) []string {
	if err != nil {
		return []string{"error: " + err.Error()}
	}
	lines := result.Notes
	for _, run := range result.Executed {
		lines = append(lines, strings.TrimSpace(run.Pipeline+", by "+string(run.Source)+": "+string(run.Outcome)+" in "+run.Submission+" "+run.Error))
	}
	for _, skipped := range result.Skipped {
		if skipped.Detail != "" {
			lines = append(lines, skipped.Pipeline+": "+skipped.Detail)
		}
	}
	return lines
}
