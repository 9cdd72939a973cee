package serve

import (
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"rocky/tools/api"
)

const prefix = "/api/v1"

// route is one operation. The router, /meta and the OpenAPI document are all made from the same list.
type route struct {
	method, path, summary string
	// status is that of success.
	status int
	// query and headers name the optional parameters.
	query, headers []string
	body, reply    reflect.Type
	// open is set if it needs no token.
	open  bool
	serve http.HandlerFunc
}

// answer makes a route of a function that gives a document.
func answer[T any](method, path, summary string, status int, document func(*http.Request) (*T, error)) route {
	serve := func(w http.ResponseWriter, r *http.Request) {
		body, err := encoded(document(r))
		send(w, status, body, err)
	}
	return route{method: method, path: prefix + path, summary: summary, status: status, reply: reflect.TypeFor[T](), serve: serve}
}

func encoded[T any](document *T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return encode(document)
}

func get[T any](path, summary string, document func(*http.Request) (*T, error)) route {
	return answer(http.MethodGet, path, summary, http.StatusOK, document)
}

// post gives its function the request's JSON.
func post[In, Out any](path, summary string, status int, document func(*http.Request, In) (*Out, error)) route {
	made := answer(http.MethodPost, path, summary, status, func(r *http.Request) (*Out, error) {
		body, err := decode[In](r)
		if err != nil {
			return nil, err
		}
		return document(r, body)
	})
	made.body = reflect.TypeFor[In]()
	return made
}

// read is a route that looks at the latest compile, and at nothing else. So its replies are kept until the next.
func read[T any](p *project, path, summary string, document func(*api.View, *http.Request) (*T, error)) route {
	made := get[T](path, summary, nil)
	made.serve = func(w http.ResponseWriter, r *http.Request) {
		c, err := p.readable(r.Context())
		if err != nil {
			fail(w, err)
			return
		}
		body, err := c.replies.get(r.URL.RequestURI(), func() ([]byte, error) { return encoded(document(c.view, r)) })
		send(w, http.StatusOK, body, err)
	}
	return made
}

// readAll is [read] for a document that takes no parameter.
func readAll[T any](p *project, path, summary string, document func(*api.View) (*T, error)) route {
	return read(p, path, summary, func(v *api.View, _ *http.Request) (*T, error) { return document(v) })
}

func (r route) withQuery(names ...string) route {
	r.query = names
	return r
}

func (r route) withHeaders(names ...string) route {
	r.headers = names
	return r
}

// unguarded lifts the token check. Such a route carries no data, or checks a signature of its own.
func (r route) unguarded() route {
	r.open = true
	return r
}

// methods holds the handlers of one path.
type methods map[string]http.HandlerFunc

func (m methods) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method := r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if serve := m[method]; serve != nil {
		serve(w, r)
		return
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
	w.Header().Set("Allow", allowed)
	fail(w, refuse(http.StatusMethodNotAllowed, "method_not_allowed", fmt.Sprintf("this route takes %s, not %s", allowed, r.Method), ""))
}

// handler puts every route behind the token, but for those that are open and the UI's files.
func (s *Server) handler() http.Handler {
	public, guarded := http.NewServeMux(), http.NewServeMux()
	byPath := map[string]methods{}
	for _, r := range s.routes {
		if byPath[r.path] == nil {
			if byPath[r.path] = (methods{}); r.open {
				public.Handle(r.path, byPath[r.path])
			} else {
				guarded.Handle(r.path, byPath[r.path])
			}
		}
		byPath[r.path][r.method] = r.serve
	}
	guarded.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fail(w, refuse(http.StatusNotFound, "route_not_found", "there is no such route", "GET "+prefix+"/meta lists them"))
	})
	if public.Handle("/", s.requireToken(guarded)); s.config.UI {
		s.addUI(public)
	}
	return s.protect(public)
}
