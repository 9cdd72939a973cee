// Package databrickstest serves Databricks' Statement Execution API on loopback, in front of any connection.
// It takes every slow way that the API has: it is busy at times, no statement ends at once, rows come in chunks, and a token serves once.
package databrickstest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"rocky/exec/adapter"
)

type object = map[string]any

// Server runs no statement that is "wait". That one stays pending until it is cancelled.
type Server struct {
	Settings object
	// Pending and Cancelled get the id of such a statement.
	Pending, Cancelled chan string

	conn            adapter.Conn
	tokens, results sync.Map
	count           atomic.Int64
}

type result struct {
	rows *adapter.Rows
	err  error
}

// Start serves until the test ends.
func Start(t *testing.T, conn adapter.Conn) *Server {
	s := &Server{conn: conn, Pending: make(chan string, 1), Cancelled: make(chan string, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /oidc/v1/token", s.token)
	for route, answer := range map[string]func(*http.Request) object{
		"POST /api/2.0/sql/statements":                       s.submit,
		"GET /api/2.0/sql/statements/{id}":                   s.status,
		"GET /api/2.0/sql/statements/{id}/result/chunks/{n}": s.chunk,
		"POST /api/2.0/sql/statements/{id}/cancel":           func(r *http.Request) object { s.Cancelled <- r.PathValue("id"); return object{} },
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", "0")
			if _, issued := s.tokens.LoadAndDelete(r.Header.Get("Authorization")); !issued {
				http.Error(w, `{"message": "Token is expired"}`, http.StatusForbidden)
			} else if s.count.Add(1)%7 == 0 {
				w.WriteHeader(http.StatusTooManyRequests)
			} else {
				_ = json.NewEncoder(w).Encode(answer(r)) // the client may have left
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.Settings = object{"host": server.URL, "http_path": "/sql/1.0/warehouses/abc", "database": "spark_catalog", "client_id": "id", "client_secret": "canary-secret"}
	return s
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	if id, secret, _ := r.BasicAuth(); id != "id" || secret != "canary-secret" || r.FormValue("scope") != "all-apis" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	token := fmt.Sprint("t", s.count.Add(1))
	s.tokens.Store("Bearer "+token, true)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{"access_token": token, "expires_in": 1}) // the client may have left
}

func (s *Server) submit(r *http.Request) object {
	var request struct{ Statement string }
	id, done := fmt.Sprint(s.count.Add(1)), result{&adapter.Rows{}, json.NewDecoder(r.Body).Decode(&request)}
	switch {
	case request.Statement == "wait":
		s.Pending <- id
	case regexp.MustCompile(`^(SELECT|SHOW|DESC)`).MatchString(request.Statement):
		done.rows, done.err = s.conn.Query(r.Context(), request.Statement)
		s.results.Store(id, done)
	default:
		_, done.err = s.conn.Exec(r.Context(), request.Statement)
		s.results.Store(id, done)
	}
	return object{"statement_id": id, "status": object{"state": "PENDING"}}
}

func (s *Server) status(r *http.Request) object {
	stored, ended := s.results.Load(r.PathValue("id"))
	if !ended {
		return object{"status": object{"state": "RUNNING"}}
	}
	done := stored.(result)
	if done.err != nil {
		return object{"status": object{"state": "FAILED", "error": object{"message": done.err.Error()}}}
	}
	var columns []object
	for _, column := range done.rows.Columns {
		columns = append(columns, object{"name": column.Name})
	}
	return object{"status": object{"state": "SUCCEEDED"}, "manifest": object{"schema": object{"columns": columns}}, "result": s.chunk(r)}
}

func (s *Server) chunk(r *http.Request) object {
	stored, _ := s.results.Load(r.PathValue("id"))
	n, _ := strconv.Atoi(r.PathValue("n")) // the first has none
	rest := stored.(result).rows.Values[2*n:]
	if len(rest) <= 2 {
		return object{"data_array": rest}
	}
	return object{"data_array": rest[:2], "next_chunk_internal_link": fmt.Sprintf("/api/2.0/sql/statements/%s/result/chunks/%d", r.PathValue("id"), n+1)}
}
