package serve

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"rocky/tools/jobs"
)

// JobRequest is the body of a submission. Each field is the flag of its name.
type JobRequest struct {
	Pipeline       string   `json:"pipeline,omitempty"`
	Model          string   `json:"model,omitempty"`
	Filter         string   `json:"filter,omitempty"`
	Select         []string `json:"select,omitempty"`
	Exclude        []string `json:"exclude,omitempty"`
	FullRefresh    bool     `json:"full_refresh,omitempty"`
	SkipUnchanged  bool     `json:"skip_unchanged,omitempty"`
	IdempotencyKey string   `json:"idempotency_key,omitempty"`
	// PlanID and ExpectSpecDigest are for apply, which takes only these and the idempotency key.
	PlanID           string `json:"plan_id,omitempty"`
	ExpectSpecDigest string `json:"expect_spec_digest,omitempty"`
}

// JobList holds the newest first, without their results.
type JobList struct {
	Jobs []jobs.Job `json:"jobs"`
}

const (
	principalHeader = "X-Rocky-Principal"
	maxPrincipal    = 256
	// apiTrigger is what the history says started a job.
	apiTrigger = "Api"
)

func (s *Server) jobRoutes() []route {
	submit := func(kind jobs.Kind) route {
		return post("/jobs/"+string(kind), "Start `rocky "+string(kind)+"` as a job", http.StatusAccepted, func(r *http.Request, body JobRequest) (*jobs.Job, error) {
			principal := r.Header.Get(principalHeader)
			if len(principal) > maxPrincipal || strings.ContainsFunc(principal, unicode.IsControl) {
				return nil, badRequest(principalHeader + " is too long, or has a control character")
			}
			args, err := body.arguments(kind)
			if err != nil {
				return nil, err
			}
			return pointer(s.jobs.Submit(kind, principal, args...))
		}).withHeaders(principalHeader)
	}
	return []route{
		submit(jobs.Run), submit(jobs.Plan), submit(jobs.Apply),
		get("/jobs", "List the last 200 jobs", func(*http.Request) (*JobList, error) {
			list, err := s.jobs.List()
			return &JobList{list}, err
		}),
		get("/jobs/{id}", "Give a job's progress, and its result once it has ended", func(r *http.Request) (*jobs.Job, error) { return pointer(s.jobs.Get(r.PathValue("id"))) }),
		answer(http.MethodPost, "/jobs/{id}/cancel", "Interrupt a job", http.StatusAccepted, func(r *http.Request) (*jobs.Job, error) { return pointer(s.jobs.Cancel(r.PathValue("id"))) }),
	}
}

func pointer[T any](value T, err error) (*T, error) { return &value, err }

// arguments joins each value to its flag, so that no value can be read as another flag.
func (j *JobRequest) arguments(kind jobs.Kind) (args []string, err error) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, "--"+flag+"="+value)
			}
		}
	}
	set := func(flag string, on bool) {
		if on {
			add(flag, "true")
		}
	}
	add("pipeline", j.Pipeline)
	add("model", j.Model)
	add("filter", j.Filter)
	add("select", j.Select...)
	add("exclude", j.Exclude...)
	set("full-refresh", j.FullRefresh)
	set("skip-unchanged", j.SkipUnchanged)
	switch {
	case slices.Contains(j.Select, ""):
		return nil, badRequest("select has an empty selector")
	case kind == jobs.Apply && j.PlanID == "":
		return nil, badRequest("apply needs a plan_id")
	case kind == jobs.Apply && args != nil:
		return nil, badRequest("a plan decides what apply builds, so it takes no " + strings.ReplaceAll(strings.Split(args[0][2:], "=")[0], "-", "_"))
	case kind != jobs.Apply && j.PlanID+j.ExpectSpecDigest != "":
		return nil, badRequest("plan_id and expect_spec_digest are for apply")
	}
	add("idempotency-key", j.IdempotencyKey)
	add("expect-spec-digest", j.ExpectSpecDigest)
	if kind != jobs.Plan {
		add("trigger", apiTrigger)
	}
	if kind == jobs.Apply {
		args = append(args, "--", j.PlanID)
	}
	return args, nil
}
