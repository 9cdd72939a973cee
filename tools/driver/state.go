package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"rocky/artifacts"
	"rocky/parse"
	"rocky/parse/config"
	"rocky/typecheck/change"
)

// States says, for each model, how it differs from where HEAD left a git ref. With no ref that is the main branch.
func (b *Build) States(ref string) (states []change.State, err error) {
	if b.thawed != nil {
		return nil, errors.New("a stage reads no project files, so it cannot compare them with git; select the names that `rocky list` gives for the state selector")
	}
	if b.through < Typecheck {
		return b.statesOfChecked(ref)
	}
	err = b.WithStates(ref, func(_ *Build, _ string, found []change.State) error {
		states = found
		return nil
	})
	return states, err
}

// WithStates is [Project.WithBase] with the result of [Build.States].
func (b *Build) WithStates(ref string, use func(base *Build, commit string, states []change.State) error) error {
	if ref == "" {
		ref = b.MainBranch(b.ctx)
	}
	return b.WithBase(b.ctx, ref, func(base *Build, commit string) error {
		// Git knows nothing of a file that it ignores, or that lies elsewhere, so that is no change.
		unignored, err := b.Unignored(b.ctx)
		if err != nil {
			return err
		}
		return use(base, commit, change.States(base.side(filepath.IsLocal), b.side(func(file string) bool { return unignored[file] })))
	}, b.dataPatterns()...)
}

// statesOfChecked compiles further on behalf of a build that has no columns.
func (b *Build) statesOfChecked(ref string) ([]change.State, error) {
	checked, err := b.Compile(b.ctx, Request{Through: Lint})
	if err != nil {
		return nil, err
	}
	defer checked.Close()
	if !slices.EqualFunc(b.Models, checked.Models, func(x, y *parse.Model) bool { return x.Path == y.Path }) {
		return nil, errors.New("the models changed while they were being compiled; run the command again")
	}
	states, err := checked.States(ref)
	return states, cmp.Or(err, checked.Err())
}

// side returns the build as one side of a comparison, in which only some data files count.
func (b *Build) side(counts func(file string) bool) change.Project {
	if b == nil {
		return change.Project{}
	}
	return change.Project{Revision: b.Revision(), Graph: b.Graph, Seeds: newSeedData(b, counts).readBy, Checks: b.checksDigest}
}

func (b *Build) checksDigest(model int32) artifacts.Digest {
	return artifacts.DigestOf(artifacts.CodeFunc(func(c *artifacts.Codec) {
		if b.Models[model].HasTests {
			artifacts.Slice(c, &b.Notes(model).Tests, (*config.Test).Code)
		}
		if contract := b.Contract(model); contract != nil {
			file, _ := b.Read(contract.Path) // the compile has reported it if it cannot be read
			c.String(new(tomlMeaning(file.Text)))
		}
	}))
}

// tomlMeaning is the same for texts that differ only in comments, spacing and the order of keys.
func tomlMeaning(text string) string {
	values := map[string]any{}
	if toml.Unmarshal([]byte(text), &values) != nil {
		return text
	}
	if canonical, err := json.Marshal(values); err == nil {
		return string(canonical)
	}
	return text
}
