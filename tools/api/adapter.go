package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"rocky/exec/adapter"
	"rocky/exec/adapter/process"
	"rocky/exec/conformance"
	"rocky/exec/warehouse/builtin"
	"rocky/tools/driver"
)

// InstalledAdapter is a program on PATH. It has an error in place of a manifest if it does not start.
type InstalledAdapter struct {
	Name     string            `json:"name"`
	Path     string            `json:"path"`
	Manifest *adapter.Manifest `json:"manifest"`
	Error    string            `json:"error,omitempty"`
}

// InstalledAdapters is the document of `rocky adapter list`.
func InstalledAdapters(ctx context.Context) ([]InstalledAdapter, error) {
	all := []InstalledAdapter{}
	for _, name := range process.Installed() {
		found, err := AdapterInfo(ctx, name)
		if err != nil {
			found.Error = err.Error()
		}
		all = append(all, found)
	}
	return all, ctx.Err()
}

// AdapterInfo is the document of `rocky adapter info`. An adapter that is part of rocky has no path.
func AdapterInfo(ctx context.Context, name string) (found InstalledAdapter, err error) {
	var d adapter.Driver
	if found.Path, err = process.Find(name); err == nil {
		d, err = process.Driver(ctx, found.Path)
	} else {
		d, err = builtin.Driver(ctx, name)
	}
	if found.Name = name; err == nil {
		found.Manifest = &d.Manifest
	}
	return found, err
}

// InitAdapter writes the folder rocky-NAME into another, with an adapter in Go or Python that works as it is.
func InitAdapter(dir, name, language string) (*Scaffold, error) {
	if !regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`).MatchString(name) {
		return nil, fmt.Errorf("%q is no name for an adapter: use lower-case letters, digits, - and _", name)
	}
	if _, taken := builtin.Manifests()[name]; taken || process.IsHelper(name) {
		return nil, fmt.Errorf("rocky has its own %s; choose another name", name)
	}
	base := "templates/adapter-" + language
	files, err := templates.ReadDir(base)
	if err != nil {
		return nil, fmt.Errorf("unknown language %q; choose go or python", language)
	}
	s := &Scaffold{Envelope: envelope("init-adapter"), Path: filepath.Join(dir, process.Prefix+name), Template: language}
	if err := os.Mkdir(s.Path, 0o777); errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s already exists", s.Path)
	} else if err != nil {
		return nil, err
	}
	for _, file := range files {
		target, isSource := strings.CutSuffix(strings.Replace(file.Name(), "NAME", name, 1), ".txt")
		mode := fs.FileMode(0o777)
		if isSource {
			mode = 0o666
		}
		text, err := templates.ReadFile(base + "/" + file.Name())
		if err = cmp.Or(err, os.WriteFile(filepath.Join(s.Path, target), []byte(strings.ReplaceAll(string(text), "{{NAME}}", name)), mode)); err != nil {
			return nil, err
		}
		s.Files = append(s.Files, target)
	}
	return s, nil
}

// AdapterTest says which adapter to test: one by its type, or a program. Settings is a JSON object, in which ${VAR} is not expanded.
type AdapterTest struct{ Adapter, Command, Settings string }

// Conformance is the document of `rocky test-adapter`.
type Conformance struct {
	Adapter    string               `json:"adapter"`
	SDKVersion string               `json:"sdk_version"`
	Run        int                  `json:"tests_run"`
	Passed     int                  `json:"tests_passed"`
	Failed     int                  `json:"tests_failed"`
	Skipped    int                  `json:"tests_skipped"`
	Results    []conformance.Result `json:"results"`
}

// TestAdapter runs the conformance suite. It needs no project.
func TestAdapter(ctx context.Context, options Options, test AdapterTest) (_ *Conformance, err error) {
	var settings adapter.Config
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(test.Settings, "{}")))
	if decoder.UseNumber(); decoder.Decode(&settings) != nil || settings == nil || decoder.More() {
		return nil, errors.New(`--adapter-config takes a JSON object, such as {"host": "localhost"}`)
	}
	var d adapter.Driver
	switch {
	case (test.Adapter == "") == (test.Command == ""):
		err = errors.New("pass either --adapter NAME or --command PATH")
	case test.Adapter != "":
		d, err = options.Driver(ctx, test.Adapter)
	default:
		if _, err := os.Stat(test.Command); err == nil && !strings.ContainsAny(test.Command, `/\`) {
			test.Command = "./" + test.Command
		}
		d, err = process.Driver(ctx, test.Command)
	}
	if err != nil {
		return nil, err
	}
	c := &Conformance{Adapter: d.Manifest.Name, SDKVersion: d.Manifest.SDKVersion}
	return c, driver.WithSubject(ctx, d, settings, func(subject conformance.Subject) error {
		return conformance.Run(ctx, subject, func(result conformance.Result) {
			*map[string]*int{conformance.Passed: &c.Passed, conformance.Failed: &c.Failed, conformance.Skipped: &c.Skipped}[result.Status]++
			if c.Results, c.Run = append(c.Results, result), c.Passed+c.Failed; options.Progress != nil {
				options.Progress("testing", len(c.Results), 0)
			}
		})
	})
}
