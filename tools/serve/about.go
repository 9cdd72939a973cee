package serve

import (
	_ "embed"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"rocky/artifacts"
	"rocky/exec/state"
	"rocky/tools/api"
	"rocky/tools/workspace"
)

// specification is generated from the routes by a test, so that no command pays for the generator at its start.
//
//go:generate go test -run TestOpenAPI -update
//go:embed openapi.json
var specification []byte

// Health is the reply of a server that is up.
type Health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
}

// Meta says what a server can do.
type Meta struct {
	Version      string `json:"engine_version"`
	StateVersion int    `json:"state_schema_version"`
	// SchemasHash changes with the shape of any reply, and ConfigHash with the text of rocky.toml.
	SchemasHash  string   `json:"schemas_hash"`
	ConfigHash   string   `json:"config_hash,omitempty"`
	Capabilities []string `json:"capabilities"`
	Routes       []string `json:"routes"`
}

var capabilities = []string{
	"compile", "lineage", "column_lineage", "dag", "history", "metrics", "meta", "error_envelope", "jobs", "job_cancel", "events", "graphql",
	"plans", "settings", "schedule", "webhooks", "review", "audit", "brief", "custody", "products",
}

// Settings is what a server enforces. It holds no secret.
type Settings struct {
	BindHost       string   `json:"bind_host"`
	AllowedOrigins []string `json:"allowed_origins"`
	AllowedHosts   []string `json:"allowed_hosts"`
	Scheduler      bool     `json:"scheduler"`
	UI             bool     `json:"ui"`
	Watch          bool     `json:"watch"`
	// Token is null if requests need none.
	Token         *Token `json:"token"`
	WebhookSecret string `json:"webhook_secret"`
	StoredSettings
}

// Token is where the server's came from, and what it may do.
type Token struct {
	Name  string `json:"name"`
	Scope string `json:"scope"`
}

// StoredSettings come from rocky.toml, as it was at the first request for them.
type StoredSettings struct {
	StateBackend       *string `json:"state_backend"`
	ConcurrencyControl *string `json:"concurrency_control"`
	ConfigStatus       string  `json:"config_status"`
}

func (s *Server) aboutRoutes() []route {
	return []route{
		get("/health", "Say that the server is up", func(*http.Request) (*Health, error) { return &Health{"ok", api.Version}, nil }).unguarded(),
		get("/meta", "Say what this server can do", func(*http.Request) (*Meta, error) {
			meta := &Meta{Version: api.Version, StateVersion: state.FormatVersion, SchemasHash: artifacts.Sum(specification).String(), Capabilities: capabilities}
			for _, r := range s.routes {
				meta.Routes = append(meta.Routes, r.method+" "+r.path)
			}
			facts, _ := api.DescribeConfig(s.options()) // a config that cannot be read has no hash
			meta.ConfigHash = facts.Hash
			return meta, nil
		}),
		get("/settings", "Say what this server enforces", s.settings),
		{method: http.MethodGet, path: prefix + "/openapi.json", summary: "Give this document", status: http.StatusOK, serve: func(w http.ResponseWriter, _ *http.Request) {
			send(w, http.StatusOK, specification, nil)
		}},
	}
}

func (s *Server) settings(*http.Request) (*Settings, error) {
	stored, err := s.stored.get(configTimeout, func() StoredSettings { return readStored(s.options()) })
	settings := &Settings{s.config.Host, s.origins, s.hosts, s.config.Scheduler, s.config.UI, s.config.Watch, nil, s.secretState, stored}
	if s.token != "" {
		settings.Token = &Token{s.tokenName, s.scope}
	}
	return settings, err
}

func readStored(options api.Options) StoredSettings {
	facts, err := api.DescribeConfig(options)
	switch {
	case errors.Is(err, workspace.ErrNoProject):
		return StoredSettings{ConfigStatus: "absent"}
	case err != nil:
		return StoredSettings{ConfigStatus: "unreadable"}
	}
	return StoredSettings{&facts.StateBackend, new("off"), "loaded"}
}

const configTimeout = 5 * time.Second

// storedSettings reads once. A file that never answers holds up one goroutine, however many ask.
type storedSettings struct {
	started atomic.Bool
	value   atomic.Pointer[StoredSettings]
}

func (s *storedSettings) get(timeout time.Duration, read func() StoredSettings) (StoredSettings, error) {
	if known := s.value.Load(); known != nil {
		return *known, nil
	}
	if s.started.Swap(true) {
		return StoredSettings{}, refuse(http.StatusServiceUnavailable, "engine_busy", "another request is reading rocky.toml", "try again")
	}
	done := make(chan struct{})
	go func() {
		s.value.Store(new(read()))
		close(done)
	}()
	select {
	case <-done:
		return *s.value.Load(), nil
	case <-time.After(timeout):
		return StoredSettings{}, refuse(http.StatusGatewayTimeout, "settings_config_timeout", "rocky.toml was not read in "+timeout.String(), "check the disk that it is on")
	}
}
