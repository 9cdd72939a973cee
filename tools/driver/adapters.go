package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"rocky/artifacts/diag"
	"rocky/emit/templated"
	"rocky/exec/adapter"
	"rocky/exec/warehouse/builtin"
	"rocky/exec/warehouse/generic"
	"rocky/parse/config"
	"rocky/parse/dialect"
)

// Driver returns a type of adapter: the program's own, one of rocky's, or else the one on PATH.
func (o Options) Driver(ctx context.Context, name string) (adapter.Driver, error) {
	if own, embedded := o.Drivers[name]; embedded {
		return own, nil
	}
	return builtin.Driver(ctx, name)
}

// DriverOf is [Options.Driver] with the error placed in rocky.toml.
func (o Options) DriverOf(ctx context.Context, project *config.Project, settings *config.Adapter) (adapter.Driver, error) {
	found, err := o.Driver(ctx, settings.Type)
	at := project.Locate("adapter", settings.Name(), "type")
	switch unknown, isUnknown := errors.AsType[*builtin.UnknownError](err); {
	case isUnknown && (settings.Type == "airbyte" || settings.Type == "iceberg"):
		return found, diag.List{diag.New(diag.Unsupported, at, "finding sources through a %q adapter is not supported yet", settings.Type)}
	case isUnknown && dialect.Named(settings.Type) != nil:
		problem := diag.New(diag.Unsupported, at, "building models on a %q adapter is not supported yet", settings.Type)
		return found, diag.List{problem.WithHelp("a program named rocky-" + settings.Type + " on PATH would be used; `rocky init-adapter` starts one")}
	case isUnknown:
		return found, diag.List{diag.New(diag.BadConfig, at, "unknown adapter type %q", settings.Type).WithHelp(unknown.Help())}
	case err != nil:
		return found, diag.List{diag.New(diag.BadConfig, at, "%v", err)}
	}
	return found, nil
}

// isGeneric reports whether the warehouse is one that a driver's client and a dialect of templates make up.
func (p *Project) isGeneric() bool { return p.driver.Open != nil }

// chooseDriver returns the syntax of the warehouse. A type whose dialect we know can be compiled for with no adapter.
func (p *Project) chooseDriver() (syntax *dialect.Dialect, err error) {
	if p.driver, err = p.Options.DriverOf(context.Background(), p.Config, p.Adapter); err != nil {
		if syntax = dialect.Named(p.Adapter.Type); syntax == nil {
			return nil, err
		}
		p.noDriver = err
		return syntax, nil
	}
	if !p.driver.Manifest.Capabilities.Warehouse {
		at := p.Config.Locate("adapter", p.Adapter.Name(), "type")
		return nil, diag.List{diag.New(diag.Unsupported, at, "models cannot be built on a %q adapter, which only finds sources", p.Adapter.Type)}
	}
	if !p.isGeneric() {
		return dialect.Named(p.driver.Manifest.Dialect), nil
	}
	p.templated, err = p.driver.Manifest.NewDialect(p.Adapter.Database, p.Adapter.Schema)
	if err != nil {
		return nil, err
	}
	return p.templated.Syntax(), nil
}

// thawedDialect is for a project that was read from a bundle, and has no config.
func (p *Project) thawedDialect() (templated.Dialect, error) {
	found, err := p.Options.Driver(context.Background(), p.Adapter.Type)
	if err != nil {
		return templated.Dialect{}, err
	}
	return found.Manifest.NewDialect(p.Settings.Catalog, p.Settings.Schema)
}

// secrets returns all that an adapter's client is told.
func (p *Project) secrets(name string) (adapter.Config, error) {
	settings, unset := p.Config.Expanded(p.Config.Adapters[name], p.Options.Env)
	if unset != nil {
		return nil, unset
	}
	for _, key := range []string{"path", "private_key_path"} {
		if path, _ := settings[key].(string); path != "" && path != ":memory:" {
			settings[key] = p.Abs(path)
		}
	}
	return settings, nil
}

func (p *Project) openGeneric(ctx context.Context, access Access, patience time.Duration) (adapter.Warehouse, error) {
	settings, err := p.secrets(p.Adapter.Name())
	if err != nil {
		return nil, err
	}
	warehouse, err := generic.Open(ctx, generic.Options{
		Driver: p.driver, Settings: settings, Dialect: p.templated, Writes: access != Read, Exclusive: access == Write, Patience: patience,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", p.Destination(), err)
	}
	return warehouse, nil
}

// genericAddress tells apart the warehouses of one type.
func (p *Project) genericAddress() string {
	address := cmp.Or(p.Adapter.Host, p.Adapter.Account, p.Adapter.ProjectID, p.Adapter.Path, p.Adapter.Name())
	if p.Adapter.Port != nil {
		address += fmt.Sprint(":", p.Adapter.Port)
	}
	if p.Adapter.Database != "" {
		address += "/" + p.Adapter.Database
	}
	return address
}
