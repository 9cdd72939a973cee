package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rocky/tools/dbt/project"
)

// levels links the units, and groups them so that each comes after those that it names. Tests come last.
func (im *importer) levels() (levels [][]*unit) {
	for _, u := range im.units {
		im.link(u)
	}
	const visiting = -1
	var visit func(u *unit)
	visit = func(u *unit) {
		if u.level != 0 {
			return
		}
		u.level = visiting
		level := 2 // above the seeds, which any template may look at
		u.parents = slices.DeleteFunc(u.parents, func(parent *unit) bool {
			if visit(parent); parent.level == visiting {
				u.fail(fmt.Errorf("it is in a cycle with %s", parent.name))
			}
			level = max(level, parent.level+1)
			return parent.level == visiting
		})
		if u.level = level; u.Kind == project.Seed {
			u.level = 1
		}
	}
	top := 0
	for _, u := range im.units {
		visit(u)
		top = max(top, u.level)
	}
	levels = make([][]*unit, top+2)
	for _, u := range im.units {
		if u.Kind == project.Test {
			u.level = top + 1
		}
		levels[u.level] = append(levels[u.level], u)
	}
	return levels
}

func (im *importer) link(u *unit) {
	add := func(parent *unit) {
		if parent != nil && parent != u && !slices.Contains(u.parents, parent) {
			u.parents = append(u.parents, parent)
		}
	}
	for _, wanted := range u.wanted {
		var parent *unit
		var err error
		if wanted.group == "" {
			parent, err = im.findModel(u.Package, wanted)
		} else if source, missing := im.findSource(u.Package, wanted); source != nil {
			parent, u.sources = im.byTable[im.key(tableOf(source.Location))], append(u.sources, source)
		} else {
			err = missing
		}
		if add(parent); u.Kind == project.Test && errors.Is(err, errDisabled) {
			u.enabled = false
		}
	}
}

// reference is a call of ref, or with a group, of source.
type reference struct{ pkg, group, name, version string }

var errDisabled = errors.New("which is disabled")

// rank orders the packages in which a name is looked for.
func (im *importer) rank(from, pkg *project.Package) int {
	if i := slices.Index([]*project.Package{from, im.Root()}, pkg); i >= 0 {
		return i
	}
	return 2
}

func (im *importer) findModel(from *project.Package, wanted reference) (found *unit, err error) {
	err = fmt.Errorf("it refers to %s, which is not in the project", strings.Trim(wanted.pkg+"."+wanted.name, "."))
	for _, u := range im.byName[wanted.name] {
		switch {
		case wanted.pkg != "" && u.Package.Name != wanted.pkg, u.Version != cmp.Or(wanted.version, u.LatestVersion):
		case !u.enabled:
			err = fmt.Errorf("it refers to %s, %w", wanted.name, errDisabled)
		case found == nil || im.rank(from, u.Package) < im.rank(from, found.Package):
			found = u
		}
	}
	if found != nil {
		return found, nil
	}
	return nil, err
}

func (im *importer) findSource(from *project.Package, wanted reference) (found *project.Source, err error) {
	name := wanted.group + "." + wanted.name
	err = fmt.Errorf("it refers to the source %s, which is not declared", name)
	for _, source := range im.sources[[2]string{wanted.group, wanted.name}] {
		switch {
		case source.Err != nil:
			err = fmt.Errorf("the source %s: %w", name, source.Err)
		case !source.Enabled:
			err = fmt.Errorf("it refers to the source %s, %w", name, errDisabled)
		case found == nil || im.rank(from, source.Package) < im.rank(from, found.Package):
			found = source
		}
	}
	if found != nil {
		return found, nil
	}
	return nil, err
}
