package serve

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"

	"rocky/tools/ui"
)

// sessions is the one cookie that stands for the token. Its key dies with the process.
type sessions struct{ name, value string }

// newSessions names the cookie for the address, as browsers share cookies among the ports of a host.
func newSessions(address, token string) sessions {
	tag, keyed := sha256.Sum256([]byte(address)), hmac.New(sha256.New, []byte(rand.Text()))
	keyed.Write([]byte(token))
	return sessions{"rocky_ui_" + hex.EncodeToString(tag[:4]), hex.EncodeToString(keyed.Sum(nil))}
}

func (s sessions) admits(r *http.Request) bool {
	cookie, err := r.Cookie(s.name)
	return err == nil && sameSecret(cookie.Value, s.value)
}

func (s *Server) addUI(mux *http.ServeMux) {
	mux.Handle("/ui/", methods{http.MethodGet: http.StripPrefix("/ui/", http.FileServerFS(ui.Files())).ServeHTTP})
	mux.Handle("/{$}", methods{http.MethodGet: http.RedirectHandler("/ui/", http.StatusSeeOther).ServeHTTP})
	mux.Handle("/login", methods{
		http.MethodGet: func(w http.ResponseWriter, r *http.Request) { s.login(w, r, r.URL.Query().Get("t")) },
		http.MethodPost: func(w http.ResponseWriter, r *http.Request) {
			if !s.trustsOrigin(r) {
				fail(w, originNotAllowed(r))
				return
			}
			s.login(w, r, strings.TrimSpace(r.PostFormValue("t")))
		},
	})
}

func (s *Server) login(w http.ResponseWriter, r *http.Request, token string) {
	if !sameSecret(token, s.token) {
		page, _ := fs.ReadFile(ui.Files(), "login.html") // it is embedded
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = w.Write(page) // the client has gone
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: s.sessions.name, Value: s.sessions.value, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: strings.EqualFold(r.Header.Get("X-Forwarded-Proto"), "https"),
	})
	http.Redirect(w, r, "/ui/", http.StatusSeeOther)
}
