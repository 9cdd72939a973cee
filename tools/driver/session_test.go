package driver_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// shown is all that an editor can see of a build.
func shown(b *driver.Build) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%+v\n%v\n", b.Diagnostics, b.Graph.Layers)
	for i, m := range b.Models {
		fmt.Fprintln(&out, m.Interface, b.Checked(int32(i)).Schema, b.Body(int32(i)).SQL)
	}
	return out.String()
}

// TestSnapshotsEqualColdCompiles edits files and buffers at random. Each snapshot must be what a compile with
// no cache gives, and stay so while it is read during the next updates.
func TestSnapshotsEqualColdCompiles(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	kinds := slices.Concat(slices.Sorted(maps.Keys(versions)), slices.Repeat([]string{"models/{m}.sql"}, 16))
	rapid.Check(t, func(t *rapid.T) {
		p := project{t, dir}
		p.reset()
		for i := 20; i < stillModels; i++ {
			p.write(fmt.Sprintf("models/still/s%d.sql", i), "")
		}
		time.Sleep(60 * time.Millisecond) // only a file that is older than a clock tick can wait for its turn
		fill := func(text string) string {
			for strings.Contains(text, "{m}") {
				text = strings.Replace(text, "{m}", fmt.Sprint("m", rapid.IntRange(1, editedModels).Draw(t, "model")), 1)
			}
			return text
		}
		session, overlay := driver.NewSession(driver.Options{Place: workspace.Place{Dir: dir}}), workspace.Overlay{}
		snapshot, err := session.Update(ctx, driver.Change{})
		p.must(err)
		for range 40 {
			kind := rapid.SampledFrom(kinds).Draw(t, "file")
			file, text := fill(kind), fill(rapid.SampledFrom(versions[kind]).Draw(t, "text"))
			change := driver.Change{Followers: rapid.IntRange(0, 2).Draw(t, "followers")}
			switch overlay = maps.Clone(overlay); {
			case strings.HasPrefix(file, "data/") || strings.HasSuffix(file, ".csv") || rapid.IntRange(0, 4).Draw(t, "saved") == 0:
				p.write(file, text)
				change.Files = []string{file}
			case text == "":
				delete(overlay, file)
			default:
				p.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o777))
				overlay[file] = workspace.NewBuffer(text)
			}
			change.Overlay = overlay
			earlier, was := snapshot, shown(snapshot)
			var reading sync.WaitGroup
			reading.Go(func() { shown(earlier) })
			snapshot, err = session.Update(ctx, change)
			if p.must(err); snapshot.Behind() && rapid.Bool().Draw(t, "typed on") {
				continue
			}
			for change.Files = nil; err == nil && snapshot.Behind(); {
				snapshot, err = session.Update(ctx, change)
			}
			p.must(err)
			if reading.Wait(); shown(earlier) != was {
				t.Fatalf("a snapshot changed from\n%s\nto\n%s", was, shown(earlier))
			}
			opened, err := driver.Open(driver.Options{Place: workspace.Place{Dir: dir, Overlay: overlay}, NoCache: true})
			p.must(err)
			cold, err := opened.Compile(ctx, driver.Request{Through: driver.Lint})
			p.must(err)
			if opened.Close(); shown(snapshot) != shown(cold) {
				t.Fatalf("snapshot:\n%s\ncold:\n%s", shown(snapshot), shown(cold))
			}
		}
	})
}

func newSession(t *testing.T, options driver.Options, files map[string]string) *driver.Session {
	options.Dir = t.TempDir()
	for name, text := range files {
		file := filepath.Join(options.Dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return driver.NewSession(options)
}

func edited(t *testing.T, session *driver.Session, file, text string) *driver.Build {
	t.Helper()
	b, err := session.Update(context.WithoutCancel(t.Context()), driver.Change{Overlay: workspace.Overlay{file: workspace.NewBuffer(text)}})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

var chain = map[string]string{
	"rocky.toml": "", "models/a.sql": "select 1 as id", "models/b.sql": "select id from a", "models/c.sql": "select id from b", "models/other.sql": "select 1 as id",
}

func TestAnEditRunsOnlyWhatItTouches(t *testing.T) {
	session := newSession(t, driver.Options{}, chain)
	edited(t, session, "models/b.sql", chain["models/b.sql"])
	for _, edit := range []struct {
		text string
		ran  [3]int // of parse, resolve and typecheck
	}{
		{"select id from a where id > 0", [3]int{1, 0, 1}},
		{"select id, 2 as n from a", [3]int{1, 0, 2}},
		{"select id, 2 as n from other", [3]int{1, 4, 1}},
	} {
		b := edited(t, session, "models/b.sql", edit.text)
		if ran := [3]int{b.Tally(driver.Parse).Ran, b.Tally(driver.Resolve).Ran, b.Tally(driver.Typecheck).Ran}; ran != edit.ran {
			t.Errorf("%s ran %v, want %v", edit.text, ran, edit.ran)
		}
	}
}

func TestAPanicStaysWithItsModel(t *testing.T) {
	for _, stage := range []string{"parsing", "checking"} {
		var armed atomic.Bool
		session := newSession(t, driver.Options{Progress: func(activity string, _, _ int) {
			if activity == stage && armed.CompareAndSwap(true, false) {
				panic("a broken invariant")
			}
		}}, chain)
		edited(t, session, "models/b.sql", chain["models/b.sql"])
		armed.Store(true)
		found := edited(t, session, "models/b.sql", "select id, 2 as n from a").Diagnostics
		if len(found) != 1 || found[0].Model == "" || !strings.Contains(found[0].Message, "a broken invariant") {
			t.Errorf("a panic while %s gave %v", stage, found)
		}
		if found := edited(t, session, "models/b.sql", "select id, 2 as n from a").Diagnostics; len(found) > 0 {
			t.Errorf("after a panic while %s, the next compile gave %v", stage, found)
		}
	}
}
