package packages

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"rocky/tools/dbt/project"
)

// LockFile records the vendored packages, at the project's root.
const LockFile = "rocky-packages.lock"

const lockFormat = 1

// Lock is that file.
type Lock struct {
	Format   int     `toml:"version"`
	Packages []Entry `toml:"package"`
}

// Entry is one package.
type Entry struct {
	Name         string   `toml:"name"                   json:"name"`
	Hub          string   `toml:"hub,omitempty"          json:"hub"`
	Git          string   `toml:"git,omitempty"          json:"git,omitempty"`
	Local        string   `toml:"local,omitempty"        json:"local,omitempty"`
	Version      string   `toml:"version"                json:"version"`
	Spec         string   `toml:"version_spec,omitempty" json:"version_spec"`
	DbtVersion   string   `toml:"dbt_version,omitempty"  json:"dbt_version"`
	Adapter      string   `toml:"adapter"                json:"adapter"`
	AdapterName  string   `toml:"adapter_name"           json:"-"`
	TargetSchema string   `toml:"target_schema"          json:"target_schema"`
	VarsHash     string   `toml:"vars_hash"              json:"vars_hash"`
	Mode         string   `toml:"mode"                   json:"mode"`
	Includes     []string `toml:"includes"               json:"includes"`
	Models       []string `toml:"models,multiline"       json:"models"`

	Vars    map[string]string `toml:"vars,omitempty"    json:"-"`
	Sources []Table           `toml:"sources,omitempty" json:"sources"`
	// Files gives the hash of each file as the package has it. A file that differs was edited.
	Files map[string]string `toml:"files" json:"-"`
}

// Table is a source that a package reads.
type Table struct {
	Name    string `toml:"name"    json:"name"`
	Catalog string `toml:"catalog" json:"catalog"`
	Schema  string `toml:"schema"  json:"schema"`
	Table   string `toml:"table"   json:"table"`
}

// Source is where the package came from.
func (e Entry) Source() Source { return Source{e.Hub, e.Git, e.Local, e.Spec} }

// folders are those that a package's files go in.
func folders(name string) []string {
	return []string{"models/packages/" + name, "tests/packages/" + name}
}

// ReadLock returns an empty lock where there is no file.
func ReadLock(root string) (*Lock, error) {
	lock := &Lock{Format: lockFormat}
	text, err := project.ReadText(root, LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	} else if err == nil {
		err = toml.Unmarshal([]byte(text), lock)
	}
	if err != nil {
		return nil, Refuse("restore it from version control", "%s cannot be read: %v", LockFile, err)
	}
	if lock.Format != lockFormat {
		return nil, Refuse("upgrade rocky", "%s has the format %d, and this rocky reads %d", LockFile, lock.Format, lockFormat)
	}
	for _, entry := range lock.Packages {
		for file := range entry.Files {
			if !isPackageName(entry.Name) || path.Clean(file) != file || !slices.Contains(folders(entry.Name), path.Dir(file)) {
				return nil, Refuse("restore it from version control", "%s lists %s, which is not in the folder of the package %s", LockFile, file, entry.Name)
			}
		}
		if err := entry.Source().check(); err != nil {
			return nil, err
		}
	}
	return lock, nil
}

// Find returns the entry with that name or from that place, or the zero one.
func (l *Lock) Find(name string) Entry {
	for _, entry := range l.Packages {
		if strings.EqualFold(entry.Name, name) || entry.Source().place() == name {
			return entry
		}
	}
	return Entry{}
}

// replace puts entries in the place of the one of that name.
func (l *Lock) replace(name string, with ...Entry) {
	l.Packages = append(slices.DeleteFunc(l.Packages, func(e Entry) bool { return strings.EqualFold(e.Name, name) }), with...)
	slices.SortFunc(l.Packages, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

func (l *Lock) text() string {
	text, _ := toml.Marshal(l) // it is plain data
	return "# Written by `rocky package`. Commit it, and do not edit it.\n" + string(text)
}
