package serve

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"rocky/tools/api"
	"rocky/tools/driver"
)

// Recompiled is the reply to POST /compile.
type Recompiled struct {
	Outcome string `json:"status"`
	Status
}

func (s *Server) projectRoutes() []route {
	p := s.project
	return []route{
		readAll(p, "/models", "List the models", (*api.View).Models),
		read(p, "/models/{name}", "Show a model or a source", func(v *api.View, r *http.Request) (*api.ModelPage, error) { return v.Model(r.PathValue("name")) }),
		read(p, "/models/{name}/lineage", "The same as `rocky lineage NAME`", lineage).withQuery("direction"),
		read(p, "/models/{name}/lineage/{column}", "The same as `rocky lineage NAME --column COLUMN`", lineage).withQuery("direction"),
		readAll(p, "/dag", "The same as `rocky dag`", (*api.View).Graph),
		readAll(p, "/dag/layers", "List the models, parents first", (*api.View).Layers),
		readAll(p, "/dag/outline", "Give the models, sources and exposures as a compact graph", (*api.View).Outline),
		s.unlessBroken(readAll(p, "/compile", "The same as `rocky compile`", (*api.View).Compile)),
		answer(http.MethodPost, "/compile", "Look at every file again, and compile what has changed", http.StatusOK, func(r *http.Request) (*Recompiled, error) {
			status, err := p.recompile(r.Context(), driver.Change{Files: []string{"."}, Sources: true})
			if err == nil && status.Problem != "" {
				err = notReady(status.Problem)
			}
			return &Recompiled{"recompiled", status}, err
		}),
		get("/compile/status", "Say how the last compile went", func(r *http.Request) (*Status, error) {
			c, err := p.current(r.Context())
			if err != nil {
				return nil, err
			}
			return &c.Status, nil
		}),
		read(p, "/compile/diagnostics", "List the errors and warnings", func(v *api.View, _ *http.Request) (*api.Findings, error) {
			return &api.Findings{Diagnostics: v.Diagnostics()}, nil
		}),
		get("/cache", "The same as `rocky cache stats`", func(*http.Request) (*api.CacheStats, error) { return api.StatCache(s.options()) }),
		{method: http.MethodGet, path: prefix + "/events", summary: "Stream a `compiled` event after each compile, and a `job` event as a job moves", status: http.StatusOK, serve: s.events.ServeHTTP},
	}
}

// unlessBroken keeps an earlier compile from vouching for a project that cannot be read now.
func (s *Server) unlessBroken(r route) route {
	serve := r.serve
	r.serve = func(w http.ResponseWriter, request *http.Request) {
		if c := s.project.latest.Load(); c != nil && c.Problem != "" {
			fail(w, notReady(c.Problem))
			return
		}
		serve(w, request)
	}
	return r
}

func lineage(v *api.View, r *http.Request) (*api.LineageResult, error) {
	direction := api.Direction(r.URL.Query().Get("direction"))
	if direction != "" && direction != api.Upstream && direction != api.Downstream {
		return nil, badRequest("direction is upstream or downstream")
	}
	return v.Lineage(api.LineageRequest{Target: r.PathValue("name"), Column: r.PathValue("column"), Direction: direction})
}

func (s *Server) historyRoutes() []route {
	return []route{
		get("/runs", "The same as `rocky history`. With brief=true a run has no list of models", s.runs).withQuery("limit", "brief"),
		get("/runs/{id}", "The same as `rocky trace ID`", func(r *http.Request) (*api.Trace, error) { return api.TraceRun(s.options(), r.PathValue("id"), "") }),
		get("/dag/status", "Give the last run", func(*http.Request) (*api.PastRun, error) {
			history, err := api.LastRuns(s.options(), 1)
			if err != nil {
				return nil, err
			} else if history.Count == 0 {
				return nil, refuse(http.StatusServiceUnavailable, "engine_not_ready", "the project has had no run", "POST "+prefix+"/jobs/run")
			}
			return &history.Runs[0], nil
		}),
		get("/models/{name}/history", "The same as `rocky history --model NAME`", func(r *http.Request) (*api.ModelHistory, error) {
			return api.ListExecutions(s.options(), r.PathValue("name"), time.Time{})
		}),
		get("/models/{name}/metrics", "Give a model's row count at each run", func(r *http.Request) (*api.Metrics, error) {
			return api.ListMetrics(s.options(), r.PathValue("name"))
		}),
		get("/plans", "List the stored plans", func(*http.Request) (*api.PlanList, error) { return api.ListPlans(s.options()) }),
		get("/plans/{id}", "Show a stored plan, as `rocky plan` did", func(r *http.Request) (*api.PlanResult, error) { return api.ShowPlan(s.options(), r.PathValue("id")) }),
	}
}

func (s *Server) runs(r *http.Request) (history *api.History, err error) {
	query, limit := r.URL.Query(), math.MaxInt
	if query.Has("limit") {
		if limit, err = strconv.Atoi(query.Get("limit")); err != nil || limit < 1 {
			return nil, badRequest("limit is a number from 1")
		}
	}
	if history, err = api.LastRuns(s.options(), limit); err == nil && query.Get("brief") == "true" {
		for i := range history.Runs {
			history.Runs[i].Models = []api.PastModel{}
		}
	}
	return history, err
}
