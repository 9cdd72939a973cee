package api

import (
	"context"
	"path/filepath"
	"slices"

	"rocky/tools/dbt"
	"rocky/tools/dbt/packages"
	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// PackageRequest says how to vendor a package.
type PackageRequest = packages.Request

// PackageResult is the document of `rocky package add`, which has Package, and of `update`, which has Packages.
type PackageResult struct {
	Envelope
	Lockfile    string           `json:"lockfile"`
	Package     *PackageChange   `json:"package,omitempty"`
	Packages    []*PackageChange `json:"packages,omitzero"`
	Diagnostics []Diagnostic     `json:"diagnostics"`
}

// PackageChange is a package as it is now vendored, and what that changed.
type PackageChange struct {
	packages.Entry
	packages.Outcome
	PreviousVersion string              `json:"previous_version,omitempty"`
	ModelsAdded     []string            `json:"models_added"`
	ModelsRemoved   []string            `json:"models_removed"`
	TestsMapped     int                 `json:"tests_mapped"`
	TestsDropped    []string            `json:"tests_dropped"`
	Fallbacks       []string            `json:"incremental_fallbacks"`
	Failed          []dbt.Failure       `json:"failed_models"`
	EvaluatedOnce   map[string][]string `json:"evaluated_once"`
	Evaluated       int                 `json:"nodes_evaluated"`
}

// PackageList is the document of `rocky package list`.
type PackageList struct {
	Envelope
	Lockfile string         `json:"lockfile"`
	Packages []PackageState `json:"packages"`
}

// PackageState is a vendored package, and how its files stand.
type PackageState struct {
	packages.Entry
	Edited   []string `json:"files_edited"`
	Missing  []string `json:"files_missing"`
	Incoming []string `json:"files_incoming"`
}

// PackageRemoval is the document of `rocky package remove`.
type PackageRemoval struct {
	Envelope
	Lockfile string   `json:"lockfile"`
	Name     string   `json:"name"`
	Deleted  []string `json:"files_deleted"`
}

// vendoring is a project with its lock file.
type vendoring struct {
	root, lockfile string
	lock           *packages.Lock
}

func openVendoring(options Options) (v vendoring, err error) {
	if v.root, err = options.Root(); err != nil {
		return v, err
	}
	if v.lockfile = filepath.Join(v.root, packages.LockFile); v.root == options.Dir {
		v.lockfile = "./" + packages.LockFile
	}
	v.lock, err = packages.ReadLock(v.root)
	return v, err
}

func (v vendoring) find(name string) (packages.Entry, error) {
	entry := v.lock.Find(name)
	if entry.Name == "" {
		return entry, packages.Refuse("see `rocky package list`", "no package named %s is vendored", name)
	}
	return entry, nil
}

func withEmptyLists(entry packages.Entry) packages.Entry {
	entry.Includes, entry.Models, entry.Sources = orEmpty(entry.Includes), orEmpty(entry.Models), orEmpty(entry.Sources)
	return entry
}

// AddPackage vendors a package. One that is vendored already is updated to the new source and variables.
func AddPackage(ctx context.Context, options Options, spec string, request PackageRequest) (*PackageResult, error) {
	v, err := openVendoring(options)
	if err != nil {
		return nil, err
	}
	source, err := packages.ParseSource(spec, options.Dir, v.root)
	if err != nil {
		return nil, err
	}
	entry := packages.Entry{Hub: source.Hub, Git: source.Git, Local: source.Local, Spec: source.Spec, Models: v.lock.Find(source.String()).Models}
	result, err := v.vendor(ctx, options, "package_add", []packages.Entry{entry}, request)
	if err == nil {
		result.Package, result.Packages = result.Packages[0], nil
	}
	return result, err
}

// UpdatePackages vendors one package again, or with no name, all of them.
func UpdatePackages(ctx context.Context, options Options, name string, request PackageRequest) (*PackageResult, error) {
	v, err := openVendoring(options)
	if err != nil {
		return nil, err
	}
	entries := slices.Clone(v.lock.Packages)
	if name != "" {
		entries = make([]packages.Entry, 1)
		if entries[0], err = v.find(name); err != nil {
			return nil, err
		}
	}
	return v.vendor(ctx, options, "package_update", entries, request)
}

func (v vendoring) vendor(ctx context.Context, options Options, command string, entries []packages.Entry, request PackageRequest) (*PackageResult, error) {
	change, err := packages.NewChange(v.root, v.lock)
	if err != nil {
		return nil, err
	}
	return withBuild(ctx, options, graphAndSeeds, func(build *driver.Build) (*PackageResult, error) {
		if !build.HasConfig {
			return nil, workspace.ErrNoProject
		}
		site := &packages.Site{Root: v.root, Config: build.Config, Env: options.LookupEnv(), Cache: options.CacheAt(v.root), Models: build.Models}
		all := make([]*packages.Vendored, len(entries))
		for i, entry := range entries {
			if all[i], err = site.Vendor(ctx, entry.Source(), entry, request); err != nil {
				return nil, err
			}
		}
		if err := site.CheckOwners(v.lock, all); err != nil {
			return nil, err
		}
		result := &PackageResult{Envelope: envelope(command), Lockfile: v.lockfile, Packages: []*PackageChange{}, Diagnostics: []Diagnostic{}}
		for _, vendored := range all {
			described := describePackage(vendored, v.lock.Find(vendored.Name))
			described.Outcome = change.Put(vendored)
			result.Packages, result.Diagnostics = append(result.Packages, described), append(result.Diagnostics, diagnostics(vendored.Warnings)...)
		}
		return result, change.Apply()
	})
}

func describePackage(v *packages.Vendored, before packages.Entry) *PackageChange {
	without := func(all, others []string) []string {
		return slices.DeleteFunc(orEmpty(all), func(name string) bool { return slices.Contains(others, name) })
	}
	about := func(category string) []string {
		names := []string{}
		for _, w := range v.Import.Warnings {
			if w.Category == category {
				names = append(names, w.Model)
			}
		}
		return names
	}
	return &PackageChange{
		Entry: withEmptyLists(v.Entry), PreviousVersion: before.Version, ModelsAdded: without(v.Models, before.Models), ModelsRemoved: without(before.Models, v.Models),
		TestsMapped: v.Import.Counts.TestsConverted, TestsDropped: about(dbt.UnsupportedTest), Fallbacks: about(dbt.ChangedStrategy),
		Failed: orEmpty(v.Import.Failures), EvaluatedOnce: evaluatedOnce(v.Import), Evaluated: v.Import.Evaluated,
	}
}

// ListPackages reads the lock file, and finds the vendored files that differ from it.
func ListPackages(options Options) (*PackageList, error) {
	v, err := openVendoring(options)
	if err != nil {
		return nil, err
	}
	list := &PackageList{envelope("package_list"), v.lockfile, []PackageState{}}
	for _, entry := range v.lock.Packages {
		edited, missing, waiting := entry.Inspect(v.root)
		list.Packages = append(list.Packages, PackageState{withEmptyLists(entry), orEmpty(edited), orEmpty(missing), orEmpty(waiting)})
	}
	return list, nil
}

// RemovePackage deletes a package's files. Without force it refuses if any was edited.
func RemovePackage(options Options, name string, force bool) (*PackageRemoval, error) {
	v, err := openVendoring(options)
	if err != nil {
		return nil, err
	}
	entry, err := v.find(name)
	if err != nil {
		return nil, err
	}
	change, err := packages.NewChange(v.root, v.lock)
	if err != nil {
		return nil, err
	}
	deleted, err := change.Remove(entry, force)
	if err != nil {
		return nil, err
	}
	return &PackageRemoval{envelope("package_remove"), v.lockfile, entry.Name, orEmpty(deleted)}, change.Apply()
}
