package serve

import (
	"errors"
	"net/http"

	"rocky/parse/config"
	"rocky/tools/api"
)

func (s *Server) governanceRoutes() []route {
	query := func(r *http.Request, name string) string { return r.URL.Query().Get(name) }
	freeze := func(verb string, lift bool) route {
		return post("/policy/"+verb, "The same as `rocky policy "+verb+"`", http.StatusOK, func(_ *http.Request, body api.FreezeRequest) (*api.Frozen, error) {
			return governed(api.Freeze(s.options(), body, lift))
		})
	}
	return []route{
		get("/review/queue", "The same as `rocky review --queue`", func(*http.Request) (*api.ReviewQueue, error) { return api.ListReviews(s.options()) }),
		get("/review/{plan}", "The same as `rocky review PLAN`", func(r *http.Request) (*api.Review, error) {
			return api.ReviewPlan(s.options(), r.PathValue("plan"), false)
		}),
		get("/review/{plan}/status", "The same as `rocky review PLAN --status`", func(r *http.Request) (*api.ReviewStatus, error) {
			return api.ShowReview(s.options(), r.PathValue("plan"))
		}),
		answer(http.MethodPost, "/review/{plan}/approve", "The same as `rocky review PLAN --approve`", http.StatusOK, func(r *http.Request) (*api.Review, error) {
			return governed(api.ReviewPlan(s.options(), r.PathValue("plan"), true))
		}),
		get("/policy/check", "The same as `rocky policy check`", func(r *http.Request) (*api.PolicyCheck, error) {
			return governed(api.CheckPolicy(r.Context(), s.options(), config.Principal(query(r, "principal")), config.Capability(query(r, "capability")), query(r, "model")))
		}).withQuery("principal", "capability", "model"),
		get("/policy/test", "The same as `rocky policy test`", func(*http.Request) (*api.PolicyTests, error) { return api.TestPolicy(s.options()) }),
		freeze("freeze", false), freeze("unfreeze", true),
		get("/audit", "The same as `rocky audit`", func(r *http.Request) (*api.Audit, error) {
			return governed(api.ListDecisions(s.options(), query(r, "window")))
		}).withQuery("window"),
		get("/audit/scorecard", "The same as `rocky audit --scorecard`", func(r *http.Request) (*api.Scorecard, error) {
			return governed(api.ScoreDecisions(s.options(), query(r, "by"), query(r, "window")))
		}).withQuery("by", "window"),
		get("/custody/{table}", "The same as `rocky audit --for TABLE`", func(r *http.Request) (*api.Custody, error) {
			return api.TraceCustody(r.Context(), s.options(), r.PathValue("table"))
		}),
		get("/brief", "The same as `rocky brief`, but marks nothing as read", func(r *http.Request) (*api.Brief, error) {
			return governed(api.WriteBrief(r.Context(), s.options(), query(r, "since"), false))
		}).withQuery("since"),
		get("/products", "The same as `rocky product list`", func(r *http.Request) (*api.ProductList, error) { return api.ListProducts(r.Context(), s.options()) }),
		get("/products/{name}", "The same as `rocky product status NAME`", func(r *http.Request) (*api.ProductStatus, error) {
			return api.ShowProduct(r.Context(), s.options(), r.PathValue("name"))
		}),
	}
}

// governed gives the policy's refusals, and a request that makes no sense, their statuses.
func governed[T any](document *T, err error) (*T, error) {
	if refused, is := errors.AsType[api.Refused](err); is {
		return nil, refuse(http.StatusForbidden, refused.Code, err.Error(), "")
	} else if _, is := errors.AsType[api.Invalid](err); is {
		return nil, badRequest(err.Error())
	}
	return document, err
}
