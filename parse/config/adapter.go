package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strconv"

	"rocky/artifacts/diag"
)

// Adapter is one [adapter.NAME]: a connection to a warehouse or a source system.
type Adapter struct {
	Type string `toml:"type"`
	Kind string `toml:"kind"`

	// What identifies the warehouse. These are public: they appear in plans and output.
	Path      string `toml:"path"`
	Host      string `toml:"host"`
	Port      any    `toml:"port"` // a number, or a string for ${VAR}
	Account   string `toml:"account"`
	ProjectID string `toml:"project_id"`
	Database  string `toml:"database"`
	Schema    string `toml:"schema"`

	Warehouse      string `toml:"warehouse"`
	Location       string `toml:"location"`
	HTTPPath       string `toml:"http_path"`
	DestinationID  string `toml:"destination_id"`
	SSLMode        string `toml:"sslmode"`
	TimeoutSeconds int    `toml:"timeout_secs"`

	Role           string `toml:"role"`
	Username       string `toml:"username"`
	Password       string `toml:"password"`
	Token          string `toml:"token"`
	OAuthToken     string `toml:"oauth_token"`
	PAT            string `toml:"pat"`
	PrivateKeyPath string `toml:"private_key_path"`
	ClientID       string `toml:"client_id"`
	ClientSecret   string `toml:"client_secret"`
	APIKey         string `toml:"api_key"`
	APISecret      string `toml:"api_secret"`

	// Schemas is what a manual adapter finds.
	Schemas []struct {
		Name   string   `toml:"name"`
		Tables []string `toml:"tables"`
	} `toml:"schemas"`

	Extra map[string]any `toml:"extra"`

	name string
}

// Name is the adapter's name in rocky.toml.
func (a *Adapter) Name() string { return a.name }

// Credential says how the adapter logs in, without reading any secret.
func (a *Adapter) Credential() string {
	switch {
	case a.Token+a.PAT+a.APIKey != "":
		return "token"
	case a.OAuthToken != "":
		return "oauth_token"
	case a.ClientID != "":
		return "oauth_client"
	case a.PrivateKeyPath != "":
		return "key_pair"
	case a.Password != "":
		return "password"
	case a.Type == "bigquery":
		return "adc"
	case a.Type == "postgres":
		return "env"
	}
	return "none"
}

// checkAdapter takes any type, as it may be a program on PATH.
func (p *Project) checkAdapter(a *Adapter) diag.List {
	key := []string{"adapter", a.name, "type"}
	if a.Schema != "" && (a.Type == "duckdb" || a.Type == "ducklake" || a.Type == "postgres") {
		return diag.List{p.problem([]string{"adapter", a.name, "schema"}, "a %s adapter takes no schema", a.Type).WithHelp("set it under [target] in models/_defaults.toml")}
	}
	if a.Type == "" {
		return diag.List{p.problem(key, "the adapter %q has no type", a.name).WithHelp(`add type = "duckdb"`)}
	}
	return nil
}

// Identity returns a copy of the adapter with only what names its warehouse, expanded. It holds no secret.
func (p *Project) Identity(a *Adapter, env Lookup) (*Adapter, diag.List) {
	public := &Adapter{name: a.name, Type: a.Type, Path: a.Path, Host: a.Host, Port: a.Port, Account: a.Account, ProjectID: a.ProjectID, Database: a.Database, Schema: a.Schema}
	if unset := p.document.Expand(public, env); unset != nil || a.Type != "postgres" {
		return public, unset
	}
	variable := func(name string) string {
		value, _ := env(name)
		return value
	}
	public.Host, public.Database = cmp.Or(public.Host, variable("PGHOST")), cmp.Or(public.Database, variable("PGDATABASE"))
	if public.Port == nil {
		public.Port = cmp.Or(variable("PGPORT"), "5432")
	}
	if port, err := strconv.ParseUint(fmt.Sprint(public.Port), 10, 16); err != nil || port == 0 {
		return public, diag.List{p.problem([]string{"adapter", a.name, "port"}, "the port must be a number from 1 to 65535")}
	}
	return public, nil
}

// Login is what lets rocky into a server. It is for the moment of connecting, and must not be kept or shown.
type Login struct{ Username, Password, SSLMode string }

// Login expands the adapter's secrets.
func (p *Project) Login(a *Adapter, env Lookup) (Login, diag.List) {
	login := Login{a.Username, a.Password, a.SSLMode}
	unset := p.document.Expand(&login, env)
	return login, unset
}

// Unset reports each ${VAR} of the adapter that has no value, without reading the others into anything that lasts.
func (p *Project) Unset(a *Adapter, env Lookup) diag.List {
	_, unset := p.Expanded(a, env)
	return unset
}

// Expanded returns the keys that are set, with those of extra among them. Like a [Login], it must not be kept or shown.
func (p *Project) Expanded(a *Adapter, env Lookup) (map[string]any, diag.List) {
	var settings map[string]any
	all := map[string]any{}
	maps.Copy(all, a.Extra)
	for field, value := range reflect.ValueOf(a).Elem().Fields() {
		if key := field.Tag.Get("toml"); field.IsExported() && key != "extra" && !value.IsZero() {
			all[key] = value.Interface()
		}
	}
	text, err := json.Marshal(all) // a copy at every depth, in the form that a process adapter gets
	if decoder := json.NewDecoder(bytes.NewReader(text)); err == nil {
		decoder.UseNumber()
		err = decoder.Decode(&settings)
	}
	if err != nil {
		return nil, diag.List{p.problem([]string{"adapter", a.name, "extra"}, "a setting is not a value that JSON can hold")}
	}
	return settings, p.document.Expand(&settings, env)
}
