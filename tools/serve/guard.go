package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// contentPolicy lets a page load only from this server, and lets no page frame it.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// protect does what comes before routing: the headers of every reply, the host check, CORS and the limit on bodies.
func (s *Server) protect(next http.Handler) http.Handler {
	next = cors.New(cors.Options{
		AllowOriginFunc: s.listsOrigin,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost, http.MethodOptions},
		AllowedHeaders:  []string{"Authorization", "Content-Type"},
	}).Handler(http.MaxBytesHandler(next, maxBody))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer s.survive(w)
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", contentPolicy)
		if err := s.checkNames(r); err != nil {
			fail(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) survive(w http.ResponseWriter) {
	if cause := recover(); cause != nil {
		s.config.Log("error: a request failed: %v\n%s", cause, debug.Stack())
		fail(w, fmt.Errorf("a fault in rocky: %v", cause))
	}
}

// checkNames keeps a web page from reaching the server under a name of the page's own.
func (s *Server) checkNames(r *http.Request) error {
	if !s.checksHost || r.URL.Path == prefix+"/health" && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		return nil
	}
	name := hostname(r.Host)
	if !isLoopback(name) && name != hostname(s.config.Host) && !slices.Contains(s.hosts, name) && !slices.Contains(s.hosts, strings.ToLower(r.Host)) {
		return refuse(http.StatusMisdirectedRequest, "host_not_allowed", fmt.Sprintf("this server does not answer to the name %q", r.Host), "start it with --allowed-host")
	}
	if _, present := r.Header["Origin"]; present && !s.trustsOrigin(r) {
		return originNotAllowed(r)
	}
	return nil
}

func originNotAllowed(r *http.Request) error {
	return refuse(http.StatusForbidden, "origin_not_allowed", fmt.Sprintf("this server does not answer a page of the origin %q", r.Header.Get("Origin")), "start it with --allowed-origin")
}

func (s *Server) listsOrigin(origin string) bool {
	return slices.Contains(s.origins, strings.ToLower(origin))
}

// trustsOrigin reports whether a request comes from one of the server's own pages, or from a listed origin.
func (s *Server) trustsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host) || s.listsOrigin(origin)
}

// sameSecret takes a time that tells nothing of either, not even a length.
func sameSecret(a, b string) bool {
	hashA, hashB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(hashA[:], hashB[:]) == 1
}

func (s *Server) requireToken(next http.Handler) http.Handler {
	if s.token == "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		byBearer := strings.EqualFold(scheme, "Bearer") && sameSecret(token, s.token)
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions
		switch {
		case !byBearer && (!s.config.UI || !s.sessions.admits(r)):
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, refuse(http.StatusUnauthorized, "unauthorized", "the request has no token, or the wrong one", "send `Authorization: Bearer <token>`"))
		case !reads && s.scope == ReadOnly:
			fail(w, refuse(http.StatusForbidden, "forbidden_read_only_token", "the token is read-only", "use a server whose token has the scope full"))
		case !reads && !byBearer && (!s.trustsOrigin(r) || r.Header.Get("X-Rocky-UI") != "1"):
			fail(w, refuse(http.StatusForbidden, "ui_write_not_from_ui", "a write with the session cookie must come from the UI", "send `Authorization: Bearer <token>`"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}
