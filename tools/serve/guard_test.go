//go:build unix

package serve_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestRefusalsAtStart(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"--host 0.0.0.0":                                    "needs a token",
		"--host 0.0.0.0 --ui":                               "needs a token",
		"--host 0.0.0.0 --ui --token t":                     "add --read-only",
		"--token-scope read-only":                           "there is none",
		"--read-only":                                       "there is none",
		"ROCKY_SERVE_TOKEN_SCOPE=full":                      "there is none",
		"ROCKY_SERVE_TOKEN=":                                "set and empty",
		"--token=":                                          "is empty",
		"--token t --token-scope admin":                     "full or read-only",
		"--token t --read-only --token-scope full":          "conflicts",
		"--ui --allowed-host proxy --token-scope full":      "is shared",
		"--ui --allowed-origin https://a.example --token t": "is shared",
		"--ui --scheduler":                                  "set ROCKY_WEBHOOK_SECRET",
		"ROCKY_WEBHOOK_SECRET= --scheduler":                 "blank or not UTF-8",
		"ROCKY_WEBHOOK_SECRET=\xff --scheduler":             "blank or not UTF-8",
		"--scheduler --poll-interval-seconds 0":             "from 1",
		"--open":                                            "add --ui",
	} {
		p, args := &project{T: t, dir: t.TempDir()}, strings.Fields(line)
		if strings.HasPrefix(line, "ROCKY_") {
			p.env, args = args[:1], args[1:]
		}
		if said, err := p.command(append([]string{"serve", "--port=0"}, args...)...).CombinedOutput(); err == nil || !strings.Contains(string(said), want) {
			t.Errorf("serve %s: %v, %s; want %q", line, err, said, want)
		}
	}
}

func TestWithNoTokenOnlyNamesAreChecked(t *testing.T) {
	t.Parallel()
	s := newProject(t).serve("--allowed-host", "Proxy.internal", "--allowed-origin", "https://app.example/", "--allowed-origin", "*")
	s.get("models").is(200)
	s.call("POST compile", "").is(200)
	s.call("POST jobs/run", "{").refuses(400, "bad_request")
	s.get("/ui/").refuses(404, "route_not_found")
	s.get("/login?t=").refuses(404, "route_not_found")
	for _, host := range []string{"localhost", "LOCALHOST:1", "127.0.0.1:9", "[::1]", "[::1]:80", "proxy.internal:8443"} {
		s.get("models", "Host: "+host).is(200)
	}
	for _, host := range []string{"page.example", "localhost.page.example", "127.0.0.1.page.example", "10.0.0.1"} {
		s.get("no/such/route", "Host: "+host).refuses(421, "host_not_allowed")
		s.get("health", "Host: "+host, "Origin: https://"+host).is(200)
	}
	for _, origin := range []string{"https://page.example", "null", "http://127.0.0.1:1", "https://app.example.page.example"} {
		s.call("POST jobs/run", "", "Origin: "+origin).refuses(403, "origin_not_allowed")
	}
	s.get("models", "Origin: "+s.url).is(200).has("Access-Control-Allow-Origin", "")
	s.get("models", "Origin: https://app.example").is(200).has("Access-Control-Allow-Origin", "https://app.example")
	s.get("settings").is(200, `"allowed_origins":["https://app.example"],"allowed_hosts":["proxy.internal"]`, `"token":null,"webhook_secret":"absent"`)
	s.get("jobs").is(200, `"jobs":[]`)
}

// eachRoute gives each that needs a token, with a value for each parameter.
func (s *server) eachRoute(try func(line string)) {
	var meta struct{ Routes []string }
	s.check(json.Unmarshal([]byte(s.get("meta").is(200).body), &meta))
	for _, line := range meta.Routes {
		if !strings.HasSuffix(line, "/health") && !strings.Contains(line, "/hooks/trigger/") {
			try(regexp.MustCompile(`\{\w+\}`).ReplaceAllString(line, "x"))
		}
	}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	t.Parallel()
	s := newProject(t, "ROCKY_SERVE_TOKEN=s3cret", "ROCKY_SERVE_TOKEN_SCOPE=read-only", "ROCKY_WEBHOOK_SECRET=h00k").serve("--allowed-origin", "https://app.example")
	s.token = "s3cret"
	s.eachRoute(func(line string) {
		for _, wrong := range []string{"", "Bearer", "Bearer s3cre", "Bearer s3cret2", "Basic s3cret"} {
			s.call(line, "", "Authorization: "+wrong).refuses(401, "unauthorized")
		}
		if strings.HasPrefix(line, "POST") {
			s.call(line, "").refuses(403, "forbidden_read_only_token")
		}
	})
	s.call("DELETE no/such/route", "").refuses(403, "forbidden_read_only_token")
	s.call("HEAD dag", "").is(200)
	settings := s.get("settings").is(200, `"token":{"name":"ROCKY_SERVE_TOKEN","scope":"read-only"},"webhook_secret":"present"`)
	if strings.Contains(settings.body, "s3cret") || strings.Contains(settings.body, "h00k") {
		t.Errorf("a secret is in %s", settings.body)
	}

	s.token = ""
	s.get("health").is(200)
	s.call("POST health", "").refuses(405, "method_not_allowed")
	s.call("POST hooks/trigger/a/b", "").refuses(401, "unauthorized")
	s.get("no/such/route").refuses(401, "unauthorized")
	preflight := func(method, headers string) reply {
		return s.call("OPTIONS jobs/run", "", "Origin: https://app.example", "Access-Control-Request-Method: "+method, "Access-Control-Request-Headers: "+headers).is(204)
	}
	preflight("POST", "authorization,content-type").has("Access-Control-Allow-Origin", "https://app.example").has("Access-Control-Allow-Credentials", "")
	preflight("DELETE", "authorization").has("Access-Control-Allow-Origin", "")
	preflight("POST", "x-rocky-ui").has("Access-Control-Allow-Origin", "")
}

func TestAWideBindChecksNamesOnlyWithTheUI(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.serve("--host", "0.0.0.0", "--token", "t", "--allowed-host", "proxy")
	s.token = "t"
	s.get("settings", "Host: rocky.svc", "Origin: https://page.example").is(200, `"bind_host":"0.0.0.0"`, `"allowed_hosts":[]`).has("Access-Control-Allow-Origin", "")

	s = p.serve("--host", "0.0.0.0", "--token", "t", "--ui", "--read-only")
	s.get("models").is(200)
	s.get("/ui/", "Host: rocky.svc").refuses(421, "host_not_allowed")
	s.get("health", "Host: 10.1.2.3").is(200)
}

func TestGeneratedTokens(t *testing.T) {
	t.Parallel()
	p, seen := newProject(t), map[string]bool{}
	for flags, scope := range map[string]string{"": "full", "--read-only": "read-only", "--allowed-host proxy": "read-only", "--allowed-origin https://a.example": "read-only"} {
		s := p.serve(append(strings.Fields(flags), "--ui")...)
		if !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(s.token) || seen[s.token] {
			t.Errorf("the token is %q", s.token)
		}
		seen[s.token] = true
		s.get("settings").is(200, `"ui":true`, `{"name":"generated","scope":"`+scope+`"}`)
		if s.stop(); strings.Contains(s.stderr.String(), s.token) || strings.Contains(s.stderr.String(), "operator mode") != (scope == "full") {
			t.Errorf("serve --ui %s said: %s", flags, &s.stderr)
		}
	}
}

// signIn returns the cookie's header, and stops sending the token.
func (s *server) signIn() string {
	token := s.token
	s.token = ""
	cookie := s.get("/login?t="+token).is(303).has("Location", "/ui/").has("Cache-Control", "no-store").has("Referrer-Policy", "no-referrer").Header.Get("Set-Cookie")
	if !regexp.MustCompile(`^rocky_ui_\w+=[0-9a-f]{64}; Path=/; HttpOnly; SameSite=Strict$`).MatchString(cookie) || strings.Contains(cookie, token) {
		s.Errorf("the cookie is %s", cookie)
	}
	return "Cookie: " + strings.Split(cookie, ";")[0]
}

func TestTheSessionCookie(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.serve("--ui", "--token", "s3cret")
	cookie, own := s.signIn(), "Origin: "+s.url
	for _, file := range []string{"/ui/", "/ui/app.js", "/ui/app.css"} {
		if policy := s.get(file).is(200).Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") || !strings.HasSuffix(policy, "frame-ancestors 'none'") {
			t.Errorf("the policy of %s is %q", file, policy)
		}
	}
	s.get("models").refuses(401, "unauthorized")
	s.get("models", cookie+"0").refuses(401, "unauthorized")
	s.get("models", cookie).is(200)
	s.call("POST compile", "", cookie, own).refuses(403, "ui_write_not_from_ui")
	s.call("POST compile", "", cookie, "X-Rocky-UI: 1").refuses(403, "ui_write_not_from_ui")
	s.call("POST compile", "", cookie, own, "X-Rocky-UI: 1").is(200)

	const form = "Content-Type: application/x-www-form-urlencoded"
	s.get("/login?t=wrong").is(401, `method="post" action="/login"`).has("Set-Cookie", "")
	s.call("POST /login", "t=s3cret", form).refuses(403, "origin_not_allowed")
	s.call("POST /login", "t=wrong", form, own).is(401)
	if secure := s.call("POST /login", "t=s3cret", form, own, "X-Forwarded-Proto: https").is(303).Header.Get("Set-Cookie"); !strings.Contains(secure, "; Secure") {
		t.Errorf("behind TLS the cookie is %s", secure)
	}

	other := p.serve("--ui", "--token", "s3cret", "--read-only")
	otherCookie := other.signIn()
	other.call("POST compile", "", otherCookie, "Origin: "+other.url, "X-Rocky-UI: 1").refuses(403, "forbidden_read_only_token")
	if strings.Split(cookie, "=")[0] == strings.Split(otherCookie, "=")[0] {
		t.Errorf("two servers share %s", cookie)
	}

	if s.stop(); strings.Contains(s.stderr.String(), "s3cret") || strings.Contains(s.stderr.String(), "/login") {
		t.Errorf("the log holds a request: %s", &s.stderr)
	}
	restarted := p.serve("--ui", "--token", "s3cret", "--port", s.url[strings.LastIndex(s.url, ":")+1:])
	restarted.token = ""
	restarted.get("models", cookie).refuses(401, "unauthorized")
}

func TestOpenHandsOverTheAddress(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, opener := range []string{"xdg-open", "open"} {
		p.write("bin/"+opener, "#!/bin/sh\necho \"$1\" > opening; mv opening opened; exit 3\n")
		p.check(os.Chmod(filepath.Join(p.dir, "bin", opener), 0o777))
	}
	p.env = []string{"PATH=" + filepath.Join(p.dir, "bin") + ":" + os.Getenv("PATH")}
	s := p.serve("--ui", "--open")
	if opened := p.awaitFile("opened"); opened != s.login+"\n" {
		t.Errorf("it opened %q, want %q", opened, s.login)
	}
	s.get("models").is(200)
}

func (p *project) awaitFile(name string) string {
	for deadline := time.Now().Add(patience / 2); ; time.Sleep(20 * time.Millisecond) {
		if text, err := os.ReadFile(filepath.Join(p.dir, name)); err == nil || time.Now().After(deadline) {
			p.check(err)
			return string(text)
		}
	}
}

func TestSettingsReadTheConfigOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, "ROCKY_WEBHOOK_SECRET= ")
	const loaded = `"webhook_secret":"set_but_unusable","state_backend":"local","concurrency_control":"off","config_status":"loaded"`
	first, second := p.serve(), p.serve()
	first.get("settings").is(200, loaded)
	p.write("rocky.toml", "[adapter")
	first.get("settings").is(200, loaded)
	second.get("settings").is(200, `"state_backend":null,"concurrency_control":null,"config_status":"unreadable"`)

	none := (&project{T: t, dir: t.TempDir()}).serve()
	none.get("settings").is(200, `"config_status":"absent"`)
	none.get("models").refuses(503, "engine_not_ready").is(503, "rocky init")
}
