package serve

import (
	"encoding/json"
	"net/http"

	"rocky/tools/graphql"
)

func (s *Server) graphQLRoutes() []route {
	const summary = "Answer a GraphQL query"
	execute := func(r *http.Request, request graphql.Request) (*graphql.Response, error) {
		c, err := s.project.readable(r.Context())
		if err != nil {
			return nil, err
		}
		return graphql.Execute(r.Context(), c.view, s.options(), request), nil
	}
	return []route{
		get("/graphql", summary+", also for a read-only token", func(r *http.Request) (*graphql.Response, error) {
			query := r.URL.Query()
			request := graphql.Request{Query: query.Get("query"), OperationName: query.Get("operationName")}
			if variables := query.Get("variables"); variables != "" && json.Unmarshal([]byte(variables), &request.Variables) != nil {
				return nil, badRequest("variables is not a JSON object")
			}
			return execute(r, request)
		}).withQuery("query", "variables", "operationName"),
		post("/graphql", summary, http.StatusOK, execute),
	}
}
