// Package packages vendors dbt packages as rocky models. It fetches a package, with dbt or by itself, has package
// dbt translate it, and plans the changes to the project's files and to its lock file. Nothing is written until
// every check has passed, and a file that the user has edited is never replaced.
package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rocky/artifacts"
	"rocky/artifacts/diag"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/tools/dbt"
	"rocky/tools/dbt/jinja"
	"rocky/tools/dbt/project"
	"rocky/tools/driver"
)

// How a package's SQL is made.
const (
	CompileOnly = "compile-only"
	BuildEmpty  = "build-empty"
	Compiled    = "compiled"
	Evaluated   = "evaluated" // with no dbt
)

// Request says how to vendor a package. On an update, what it leaves out is the lock file's.
type Request struct {
	Vars           map[string]string
	AllowSecretVar bool
	Adapter        string
	TargetSchema   string
	// Dbt is the program, and Timeout bounds each of its steps.
	Dbt     string
	Timeout time.Duration
	// Compiled is a folder in which dbt has already compiled the package.
	Compiled   string
	BuildEmpty *bool
	NoDbt      bool
}

// Site is the rocky project that packages are vendored into.
type Site struct {
	Root   string
	Config *config.Project
	Env    config.Lookup
	Cache  driver.Cache
	// Models are those that it has now.
	Models []*parse.Model
}

// Vendored is a package as it would be written.
type Vendored struct {
	Entry
	Import   *dbt.Result
	Warnings diag.List
}

// Refuse returns the error of a command that writes nothing.
func Refuse(help, format string, args ...any) error {
	return diag.List{diag.New(diag.PackageRefused, diag.Location{}, format, args...).WithHelp(help)}
}

func (v *Vendored) review(format string, args ...any) {
	v.Warnings = append(v.Warnings, diag.New(diag.PackageReview, diag.Location{}, "%s: %s", v.Name, fmt.Sprintf(format, args...)))
}

func (r Request) mode(source Source, before string) (string, error) {
	given := 0
	for _, set := range []bool{r.Compiled != "", r.BuildEmpty != nil && *r.BuildEmpty, r.NoDbt} {
		if set {
			given++
		}
	}
	switch {
	case given > 1 || r.NoDbt && r.Dbt != "":
		return "", Refuse("", "--compiled, --build-empty and --no-dbt exclude each other, as do --no-dbt and --dbt")
	case r.Compiled != "":
		return Compiled, nil
	case r.NoDbt:
		return Evaluated, nil
	case r.BuildEmpty != nil:
		return map[bool]string{true: BuildEmpty, false: CompileOnly}[*r.BuildEmpty], nil
	case before == Compiled:
		return "", Refuse("pass --compiled DIR, --build-empty or --no-dbt", "%s was vendored from a compiled project", source)
	case before != "" && (before != Evaluated || r.Dbt == ""):
		return before, nil
	case source.Hub == "" && r.Dbt == "":
		return Evaluated, nil
	}
	return CompileOnly, nil
}

func (r Request) checkVars() error {
	for _, name := range slices.Sorted(maps.Keys(r.Vars)) {
		if jinja.IsTemplate(name + " " + r.Vars[name]) {
			return Refuse("give the value itself", "the variable %s holds Jinja", name)
		}
		if _, err := project.ParseYAML(r.Vars[name]); err != nil {
			return Refuse("put it in quotes if it is text", "the value of the variable %s is not YAML", name)
		}
		if project.IsSecret(name) && !r.AllowSecretVar {
			return Refuse("pass --allow-secret-var if it is none", "the variable %s looks like a credential, and %s holds variables in clear text", name, LockFile)
		}
	}
	return nil
}

// Vendor fetches and translates a package. before is its entry in the lock file, or the zero one.
func (s *Site) Vendor(ctx context.Context, source Source, before Entry, r Request) (v *Vendored, err error) {
	v = &Vendored{Entry: Entry{Hub: source.Hub, Git: source.Git, Local: source.Local, Spec: source.Spec, Vars: map[string]string{}}}
	maps.Copy(v.Vars, before.Vars)
	maps.Copy(v.Vars, r.Vars)
	if v.Mode, err = r.mode(source, before.Mode); err != nil {
		return nil, err
	}
	if err := r.checkVars(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rocky-package-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the system clears its temporary folder too
	h := &host{Site: s, dir: dir, request: r, vendored: v}
	if err := h.prepare(source, cmp.Or(r.Adapter, before.AdapterName), cmp.Or(r.TargetSchema, before.TargetSchema)); err != nil {
		return nil, err
	}
	options := dbt.Options{Options: project.Options{Dir: dir, Env: h.lookUp, Now: time.Now()}}
	switch v.Mode {
	case Evaluated:
		v.Name, v.Version, err = h.install(ctx, source)
	case Compiled:
		options.Manifest = filepath.Join(r.Compiled, "target", "manifest.json")
		v.Name, v.Version, err = installed(r.Compiled, source)
	default:
		options.Manifest = filepath.Join(dir, "target", "manifest.json")
		if err = h.compile(ctx); err == nil {
			v.Name, v.Version, err = installed(dir, source)
		}
	}
	if err == nil && !isPackageName(v.Name) {
		err = fmt.Errorf("%q cannot name a package", v.Name)
	}
	if err == nil {
		options.Vendor = &dbt.Vendor{Package: v.Name, Schema: v.TargetSchema, Built: v.Mode == BuildEmpty}
		v.Import, err = dbt.Import(ctx, options, s.Cache)
	}
	if _, refused := errors.AsType[diag.List](err); err != nil && !refused && ctx.Err() == nil {
		err = Refuse("", "%s: %v", source, err)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return v, v.describe(before)
}

func hashOf(text string) string { return "blake3:" + artifacts.Sum([]byte(text)).String() }

// describe fills in the entry from the import, and refuses an import that would not work.
func (v *Vendored) describe(before Entry) error {
	result := v.Import
	v.DbtVersion, v.Models, v.Files = result.DbtVersion, result.Names(project.Model, project.Snapshot), map[string]string{}
	if v.VarsHash = hashOf(""); len(v.Vars) > 0 {
		v.VarsHash = hashOf(fmt.Sprintf("%q", v.Vars))
	}
	for _, failure := range result.Failures {
		if failure.Garbled {
			return Refuse("load the package's source tables, or pass --build-empty", "the model %s cannot be vendored: %s", failure.Name, failure.Reason)
		}
		if slices.Contains(before.Models, failure.Name) {
			return Refuse("", "the model %s is vendored, and no longer imports: %s", failure.Name, failure.Reason)
		}
		v.review("the model %s was not vendored: %s", failure.Name, failure.Reason)
	}
	for _, w := range result.Warnings {
		switch w.Category {
		case dbt.MissingParent:
			return Refuse("load the package's source tables first; if it has seeds, use `rocky import-dbt`", "the model %s cannot be vendored: %s%s", w.Model, w.Message, reasons(result))
		case dbt.UnsupportedTest, dbt.ChangedStrategy, dbt.DroppedHook, dbt.DroppedContract, dbt.MissingTable, dbt.Unreadable:
			v.review("%s: %s", w.Model, w.Message)
		}
	}
	if len(v.Models) == 0 {
		return Refuse("a package of macros alone is installed with the packages that use it", "%s has no model to vendor%s", v.Name, reasons(result))
	}
	for _, model := range result.Models {
		if model.Package != v.Name && !slices.Contains(v.Includes, model.Package) {
			v.Includes = append(v.Includes, model.Package)
		}
	}
	for _, source := range result.Sources {
		if source.IsRead {
			v.Sources = append(v.Sources, Table{source.Name, source.Catalog, source.Schema, source.Table.Name})
		}
	}
	for _, file := range result.Files {
		v.Files[file.Path] = hashOf(file.Text)
	}
	return nil
}

func reasons(result *dbt.Result) string {
	if len(result.Failures) == 0 {
		return ""
	}
	first := slices.MaxFunc(result.Failures, func(a, b dbt.Failure) int { return len(a.Dependents) - len(b.Dependents) }) // others follow from it
	return fmt.Sprintf(". The model %s failed: %s", first.Name, first.Reason)
}

// CheckOwners refuses a name or a table that another model has. The packages' own earlier files do not count.
func (s *Site) CheckOwners(lock *Lock, all []*Vendored) error {
	names, tables := map[string]string{}, map[string]string{}
	for _, m := range s.Models {
		if !slices.ContainsFunc(all, func(v *Vendored) bool { return lock.Find(v.Name).Files[m.Path] != "" }) {
			if names[strings.ToLower(m.Name)] = m.Path; !m.IsEphemeral() {
				tables[strings.ToLower(m.Target.Schema+"."+m.Target.Name)] = m.Path
			}
		}
	}
	for _, v := range all {
		if other := lock.Find(v.Name); other.Name != "" && other.Source().place() != v.Source().place() {
			return Refuse("remove that one first", "a dbt project named %s is already vendored from %s", v.Name, other.Source().place())
		}
		for _, model := range v.Import.Models {
			name, table := strings.ToLower(model.Name), strings.ToLower(model.Table.Schema+"."+model.Table.Name)
			if names[name] != "" {
				return Refuse("rename that model", "%s has a model %s, and so does %s", v.Name, model.Name, names[name])
			}
			if tables[table] != "" && model.Table.Name != "" {
				return Refuse("choose another --target-schema", "the model %s of %s writes %s, and so does %s", model.Name, v.Name, table, tables[table])
			}
			names[name], tables[table] = "the package "+v.Name, "its model "+model.Name
		}
	}
	return nil
}
