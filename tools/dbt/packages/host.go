package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rocky/parse/config"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
)

// buildSchema starts the names of the schemas that dbt is told to build in.
const buildSchema = "rocky_package_build"

// host is the temporary dbt project that installs a package.
type host struct {
	*Site
	dir      string
	request  Request
	vendored *Vendored
	// secrets are for the environment of dbt, and for no file.
	secrets map[string]string
}

func (h *host) lookUp(name string) (string, bool) {
	value, set := h.secrets[name]
	return value, set
}

func (s *Site) adapter(name string) (string, *config.Adapter, error) {
	var warehouses []string
	for _, other := range slices.Sorted(maps.Keys(s.Config.Adapters)) {
		if a := s.Config.Adapters[other]; other == name || name == "" && a.Kind != "discovery" && !slices.Contains([]string{"fivetran", "airbyte", "iceberg", "manual"}, a.Type) {
			warehouses = append(warehouses, other)
		}
	}
	if len(warehouses) != 1 {
		known := strings.Join(slices.Sorted(maps.Keys(s.Config.Adapters)), ", ")
		return "", nil, Refuse("pass --adapter with one of "+known, "rocky.toml has %d warehouse adapters%s", len(warehouses), strings.Repeat(" named "+name, min(1, len(name))))
	}
	return warehouses[0], s.Config.Adapters[warehouses[0]], nil
}

// prepare writes the project. YAML takes JSON.
func (h *host) prepare(source Source, adapterName, schema string) (err error) {
	v := h.vendored
	var adapter *config.Adapter
	if v.AdapterName, adapter, err = h.adapter(adapterName); err != nil {
		return err
	}
	output, err := h.output(adapter)
	if err != nil {
		return err
	}
	v.Adapter, v.TargetSchema = adapter.Type, cmp.Or(schema, map[string]string{"duckdb": "main", "postgres": "public", "snowflake": "PUBLIC", "databricks": "default"}[adapter.Type])
	if v.TargetSchema == "" {
		return Refuse("pass --target-schema", "%s has no default schema", adapter.Type)
	}
	vars := new(jinja.Dict)
	if h.request.Compiled != "" {
		theirs, _ := project.ReadSettings(h.request.Compiled, project.SettingsFile) // the manifest will do alone
		vars.Merge(theirs.Dict("vars"))
	}
	for _, name := range slices.Sorted(maps.Keys(v.Vars)) {
		value, _ := project.ParseYAML(v.Vars[name]) // it was checked when it was given
		vars.Set(name, withoutTimes(value))
	}
	for file, settings := range map[string]*jinja.Dict{
		project.SettingsFile: jinja.DictOf("name", "rocky_package_host", "version", "1.0.0", "config-version", 2, "profile", "rocky", "vars", withoutTimes(vars)),
		"packages.yml":       jinja.DictOf("packages", jinja.ListOf(source.requirement(h.Root))),
		"profiles.yml":       jinja.DictOf("rocky", jinja.DictOf("target", "rocky", "outputs", jinja.DictOf("rocky", output))),
	} {
		if err := os.WriteFile(filepath.Join(h.dir, file), []byte(jinja.JSON(settings, false, 2)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// withoutTimes turns YAML's dates into the text that JSON can hold.
func withoutTimes(v any) any {
	switch v := v.(type) {
	case jinja.Time:
		return v.String()
	case *jinja.List:
		for i, item := range v.Items {
			v.Items[i] = withoutTimes(item)
		}
	case *jinja.Dict:
		for key, value := range v.All() {
			v.Set(key, withoutTimes(value))
		}
	}
	return v
}

// output is the adapter as a target of a dbt profile.
func (h *host) output(written *config.Adapter) (*jinja.Dict, error) {
	a, unset := h.Config.Identity(written, h.Env)
	if unset != nil {
		return nil, unset
	}
	h.secrets = map[string]string{}
	output := jinja.DictOf("type", a.Type, "schema", buildSchema, "threads", 4)
	set := func(isSecret bool, pairs ...string) {
		for pair := range slices.Chunk(pairs, 2) {
			value := pair[1]
			if h.vendored.Mode != Evaluated || a.Type == "postgres" {
				unset = append(unset, h.Config.Expand(&value, h.Env)...)
			}
			if name := "DBT_ENV_SECRET_ROCKY_" + strings.ToUpper(pair[0]); isSecret && (value != "" || a.Type == "postgres") {
				h.secrets[name], value = value, "{{ env_var('"+name+"') }}"
			}
			if value != "" {
				output.Set(pair[0], value)
			}
		}
	}
	switch a.Type {
	case "duckdb":
		file := filepath.Join(h.Root, a.Path)
		if filepath.IsAbs(a.Path) {
			file = a.Path
		}
		if info, err := os.Stat(file); err != nil || info.IsDir() { // dbt would create it
			file = filepath.Base(cmp.Or(strings.Trim(a.Path, ":"), "memory.duckdb"))
		}
		output.Set("path", file)
	case "postgres":
		password, _ := h.Env("PGPASSWORD")
		user, _ := h.Env("PGUSER")
		set(false, "host", a.Host, "dbname", a.Database, "user", cmp.Or(written.Username, user), "sslmode", written.SSLMode)
		set(true, "password", cmp.Or(written.Password, password))
		port, _ := project.ParseYAML(fmt.Sprint(a.Port)) // it is a number
		output.Set("port", port)
	case "snowflake":
		set(false, "account", a.Account, "database", a.Database, "warehouse", written.Warehouse, "role", written.Role, "user", written.Username, "private_key_path", written.PrivateKeyPath)
		if set(true, "password", cmp.Or(written.Password, written.PAT), "token", written.OAuthToken); output.Has("token") {
			output.Set("authenticator", "oauth")
		}
	case "databricks":
		set(false, "host", a.Host, "http_path", written.HTTPPath, "catalog", a.Database, "client_id", written.ClientID)
		if set(true, "token", written.Token, "client_secret", written.ClientSecret); output.Has("client_secret") {
			output.Set("auth_type", "oauth")
		}
	case "bigquery":
		set(false, "method", "oauth", "project", a.ProjectID, "location", written.Location)
	default:
		return nil, Refuse("packages take duckdb, postgres, snowflake, databricks or bigquery", "a %s adapter has no dbt profile", a.Type)
	}
	if unset != nil {
		return nil, unset
	}
	return output, nil
}

// environment is all that dbt gets: what a program needs to start and to reach a server, and the adapter's secrets.
func (h *host) environment() []string {
	env := []string{"DBT_SEND_ANONYMOUS_USAGE_STATS=false", "DO_NOT_TRACK=1", "DBT_USE_COLORS=false"}
	for name := range strings.FieldsSeq(`PATH HOME USER LANG LC_ALL TZ TMPDIR TEMP TMP SYSTEMROOT USERPROFILE VIRTUAL_ENV SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE
		HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSH_AUTH_SOCK DBT_PACKAGE_HUB_URL GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG`) {
		if value, set := h.Env(name); set {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range h.secrets {
		env = append(env, name+"="+value)
	}
	return env
}

func (h *host) compile(ctx context.Context) error {
	program, err := exec.LookPath(cmp.Or(h.request.Dbt, "dbt"))
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return Refuse("install dbt, name it with --dbt, or pass --no-dbt to have rocky evaluate the package", "dbt was not found: %v", err)
	}
	if err := h.run(ctx, program, "deps"); err != nil {
		return err
	}
	if h.vendored.Mode == BuildEmpty {
		if err := h.run(ctx, program, "run", "--empty", "--full-refresh"); errors.Is(err, context.DeadlineExceeded) {
			return err
		} else if err != nil {
			h.vendored.Name = "dbt"
			h.vendored.review("%v", err)
		}
	}
	return h.run(ctx, program, "compile", "--full-refresh")
}

func (h *host) run(ctx context.Context, program string, step ...string) error {
	ctx, cancel := context.WithTimeout(ctx, h.request.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append(step, "--project-dir", h.dir, "--profiles-dir", h.dir)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.dir, h.environment(), time.Second
	output, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return fmt.Errorf("`dbt %s` ran past --dbt-timeout: %w", strings.Join(step, " "), ctx.Err())
	}
	text := strings.TrimSpace(string(output))
	for _, secret := range h.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "*****")
		}
	}
	lines := strings.Split(text, "\n")
	return fmt.Errorf("`dbt %s` failed (%w):\n%s", strings.Join(step, " "), err, strings.Join(lines[max(0, len(lines)-15):], "\n"))
}

// installed finds the name and the version of a package in a project for which dbt has fetched it.
func installed(dir string, source Source) (name, version string, err error) {
	lock, err := project.ReadSettings(dir, "package-lock.yml")
	if err != nil {
		return "", "", err
	}
	for _, entry := range lock.Dicts("packages") {
		switch {
		case source.Hub != "" && strings.EqualFold(entry.Str("package"), source.Hub):
			if version = entry.Str("version"); source.Spec != "" && !allows(source.constraints(), version) {
				return "", "", fmt.Errorf("it is compiled at %s, which is not %s", version, source.Spec)
			}
			return cmp.Or(entry.Str("name"), path.Base(source.Hub)), version, nil
		case source.Git != "" && entry.Str("git") == source.Git, source.Local != "" && filepath.Base(entry.Str("local")) == filepath.Base(source.Local):
			settings, _ := project.ReadSettings(filepath.Join(dir, "dbt_packages", entry.Str("name")), project.SettingsFile) // it may state no version
			return entry.Str("name"), cmp.Or(entry.Str("revision"), settings.Str("version")), nil
		}
	}
	return "", "", fmt.Errorf("%s does not list it", filepath.Join(dir, "package-lock.yml"))
}
