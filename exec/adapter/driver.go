package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"rocky/emit/templated"
	"rocky/parse/config"
	"rocky/parse/ident"
)

// SDKVersion is that of the manifest and of the process protocol.
const SDKVersion = "1.0.0"

// Driver is a type of adapter.
type Driver struct {
	Manifest Manifest
	// Open may connect at once, or leave that to [Client.Connect].
	Open func(ctx context.Context, settings Config) (Client, error)
}

// Client is a warehouse's own client, with its settings. It is safe for concurrent use.
type Client interface {
	Connect(ctx context.Context) (Conn, error)
	Close() error
}

// Discoverer is a [Client] that knows which schemas some other system fills.
type Discoverer interface {
	// Discover lists those whose name starts with a prefix.
	Discover(ctx context.Context, prefix string) ([]Discovered, error)
}

// Describer is a [Client] with its own way to look a table up.
type Describer interface {
	Describe(ctx context.Context, table ident.Table) (columns []Column, exists bool, err error)
}

// Column is one in the process protocol.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"data_type"`
	Nullable bool   `json:"nullable"`
}

// Discovered is a schema that a source system fills.
type Discovered struct {
	ID     string   `json:"id"`
	Schema string   `json:"schema"`
	Type   string   `json:"source_type"`
	Tables []string `json:"tables"`
	// Failure says why its tables are not known.
	Failure string `json:"failure,omitempty"`
}

// Manifest says what an adapter is and can do. It takes no connection to read.
type Manifest struct {
	Name         string          `json:"name"`
	Version      string          `json:"version"`
	SDKVersion   string          `json:"sdk_version"`
	Dialect      string          `json:"dialect"`
	Capabilities Capabilities    `json:"capabilities"`
	AuthMethods  []string        `json:"auth_methods"`
	ConfigSchema json.RawMessage `json:"config_schema,omitempty"`
	// Templates overrides statements of the dialect.
	Templates templated.Templates `json:"templates,omitempty"`
	// Types maps the warehouse's names of types, in lower case, to the dialect's.
	Types map[string]string `json:"types,omitempty"`
	// Unsupported lists the strategies that it refuses, beside those that its capabilities rule out.
	Unsupported []string `json:"unsupported_strategies,omitempty"`
}

// Capabilities decide what rocky asks of an adapter.
type Capabilities struct {
	Warehouse     bool `json:"warehouse"`
	Discovery     bool `json:"discovery"`
	Governance    bool `json:"governance"`
	BatchChecks   bool `json:"batch_checks"`
	CreateCatalog bool `json:"create_catalog"`
	CreateSchema  bool `json:"create_schema"`
	Merge         bool `json:"merge"`
	Tablesample   bool `json:"tablesample"`
	FileLoad      bool `json:"file_load"`
	// Transactions is set if ROLLBACK undoes CREATE and DROP too. It needs Sessions.
	Transactions bool `json:"transactions"`
	// Sessions, ConcurrentCalls and Cancel are the process protocol's extensions.
	Sessions        bool `json:"sessions"`
	ConcurrentCalls bool `json:"concurrent_calls"`
	Cancel          bool `json:"cancel"`
}

// Refused lists the strategies that the adapter cannot build.
func (m *Manifest) Refused() []string {
	refused := slices.Clone(m.Unsupported)
	if !m.Capabilities.Merge {
		refused = append(refused, config.Merge)
	}
	if m.Dialect == "sqlite" { // it has no literal for a time
		refused = append(refused, config.TimeInterval, config.Microbatch, config.Snapshot)
	}
	return refused
}

// NewDialect returns the dialect that the manifest describes, for a warehouse with a default catalog and schema. Either may be empty.
func (m *Manifest) NewDialect(catalog, schema string) (templated.Dialect, error) {
	overrides, can := templated.Templates{}, m.Capabilities
	maps.Copy(overrides, m.Templates)
	for name, able := range map[string]bool{
		"merge": can.Merge, "create_schema": can.CreateSchema, "create_catalog": can.CreateCatalog, "grant": can.Governance, "tag": can.Governance,
		"begin": can.Transactions && can.Sessions,
	} {
		if !able {
			overrides[name] = ""
		}
	}
	d, err := templated.New(m.Dialect, overrides, catalog, schema)
	if err != nil {
		return d, fmt.Errorf("the manifest of the %s adapter: %w", m.Name, err)
	}
	d.Refused = m.Refused()
	return d, nil
}

// Config is the keys of an [adapter] with those of its extra table, every ${VAR} expanded. It must not be kept or shown.
type Config map[string]any

// Text returns a setting, or "" if it is not set.
func (c Config) Text(key string) string {
	if c[key] == nil {
		return ""
	}
	return fmt.Sprint(c[key])
}

// Need returns an error for the first of some keys that is not set.
func (c Config) Need(keys ...string) error {
	for _, key := range keys {
		if c.Text(key) == "" {
			return fmt.Errorf("the adapter needs %q", key)
		}
	}
	return nil
}

// Only returns an error for a setting that is not among some keys, or among those that every adapter takes. It would have no effect.
func (c Config) Only(keys string) error {
	taken := strings.Fields(keys + " type kind host port sslmode database schema catalogs principal timeout_secs")
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if !slices.Contains(taken, key) {
			return fmt.Errorf("the adapter takes no %q; its own settings are %s", key, strings.ReplaceAll(keys, " ", ", "))
		}
	}
	return nil
}

// Timeout returns timeout_secs, or a minute.
func (c Config) Timeout() time.Duration {
	timeout, _ := time.ParseDuration(c.Text("timeout_secs") + "s") // it is a number, or not set
	return cmp.Or(timeout, time.Minute)
}

// Redact takes the secrets out of an error, as a server or a driver may quote them. It keeps the error's type only for a [StatementError].
func (c Config) Redact(err error) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	for key := range c {
		isSecret := key == "pat" || slices.ContainsFunc([]string{"password", "token", "secret", "api_key"}, func(word string) bool { return strings.HasSuffix(key, word) })
		if secret := c.Text(key); isSecret && secret != "" {
			for _, form := range spellings(secret) {
				if len(secret) <= 3 { // alone, it would match parts of words
					form = key + "='" + form + "'"
				}
				message = strings.ReplaceAll(message, form, "<"+key+">")
			}
		}
	}
	if message == err.Error() {
		return err
	}
	if refused, ok := errors.AsType[*StatementError](err); ok {
		return &StatementError{message, refused.Offset, refused.Transient}
	}
	return errors.New(message)
}

// spellings returns a secret as it may stand in a URL, a connection string, and a Go or SQL string of either. The longest come first.
func spellings(secret string) (forms []string) {
	for _, form := range []string{strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(secret), secret} {
		quoted := fmt.Sprintf("%q", form)
		forms = append(forms, quoted[1:len(quoted)-1], strings.ReplaceAll(form, "'", "''"), form)
	}
	return append(forms, url.QueryEscape(secret), url.PathEscape(secret))
}
