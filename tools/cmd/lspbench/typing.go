package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"rocky/tools/driver"
	"rocky/tools/workspace"
)

// chooseFiles returns the model that most others read, and then some from all over the graph.
func (b bench) chooseFiles(ctx context.Context) (files []string, err error) {
	build, err := driver.NewSession(driver.Options{Place: workspace.Place{Dir: b.root}, NoCache: true}).Update(ctx, driver.Change{})
	if err != nil {
		return nil, err
	}
	models := slices.Concat(build.Graph.Layers...)
	if len(models) == 0 {
		return nil, errors.New("the project has no models")
	}
	hub := slices.MaxFunc(models, func(a, b int32) int { return len(build.Graph.Children(a)) - len(build.Graph.Children(b)) })
	files = []string{build.Models[hub].Path}
	const spread = 7
	for i := range spread {
		if file := build.Models[models[(len(models)-1)*(spread-i)/spread]].Path; !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files, nil
}

// typeInto empties each file in turn, and types it again one character at a time. That takes it through every
// broken state, and changes what it reads and its schema on the way. It asks for a completion with every
// third keystroke, at once as an editor does, and for hovers all over the file once it is whole.
func (b bench) typeInto(ctx context.Context, s *server, files []string) error {
	var keystrokes, relinks, completions, hovers times
	var memory []string
	for _, file := range files {
		if err := s.open(ctx, file); err != nil {
			return err
		}
	}
	ask := func(t *times, method, file string, offset int) error {
		return t.Add(func() error {
			_, err := s.Call(ctx, "textDocument/"+method, s.At(file, offset), new(json.RawMessage))
			return err
		})
	}
	for turn := 0; len(keystrokes) < b.edits; turn++ {
		file := files[turn%len(files)]
		text := s.Texts[file]
		err := s.Replace(ctx, file, 0, len(text), "")
		for at, r := range text {
			end := at + utf8.RuneLen(r)
			var complete func() error
			if at%3 == 0 {
				complete = func() error { return ask(&completions, "completion", file, end) }
			}
			err = errors.Join(err, keystrokes.Add(func() error { return s.strike(ctx, file, at, text[at:end], complete) }))
			if words := strings.Fields(strings.ToLower(text[max(0, end-60):end])); len(words) > 1 && slices.Contains([]string{"from", "join"}, words[len(words)-2]) {
				relinks = append(relinks, keystrokes[len(keystrokes)-1])
			}
			if len(keystrokes)%(b.edits/10) == 0 && len(memory) < 10 {
				memory = append(memory, residentMegabytes(ctx, s.pid))
			}
			if err != nil {
				return err
			}
		}
		for at := 0; at < len(text) && err == nil; at += 7 {
			if utf8.RuneStart(text[at]) {
				err = ask(&hovers, "hover", file, at)
			}
		}
		if err != nil {
			return err
		}
	}
	b.report("keystroke to the file's diagnostics", keystrokes)
	b.report("of those, in a name after FROM or JOIN", relinks)
	b.report("completion, asked with the keystroke", completions)
	b.report("hover", hovers)
	fmt.Printf("| %s | resident MB after each %d keystrokes: %s | | | | |\n", b.name, b.edits/10, strings.Join(memory, ", "))
	return nil
}

// The files other than models that are typed into, with what is added to each. All but the first reach every model.
var configs = [...]struct{ work, file, added string }{
	{"a sidecar", "", "\n[[tests]]\ntype = \"not_null\"\ncolumn = \"id\"\nseverity = \"warning\"\n"},
	{"a macro", "functions/lspbench.sql", "CREATE MACRO cents(amount, rate := 1) AS round(amount * rate * 100);\n"},
	{"_defaults.toml", "models/_defaults.toml", "\n# Who is paged for these models, and how soon.\ntags.owner = \"finance\"\n"},
	{"rocky.toml", "rocky.toml", "\n[env.lspbench]\nschema = \"dev_{schema}\"\nvars.start = \"2025-01-01\"\n"},
}

// typeConfigs types at a person's best speed, so that the work for other files goes on between the keystrokes.
func (b bench) typeConfigs(ctx context.Context, s *server, model string) error {
	for _, config := range configs {
		file := cmp.Or(config.file, strings.TrimSuffix(model, path.Ext(model))+".toml")
		saved, _ := os.ReadFile(filepath.Join(b.root, file)) // it need not exist
		err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(b.root, file)), 0o777), s.Open(ctx, file, string(saved)))
		var keystrokes times
		for i := 0; i < len(config.added) && err == nil; i++ {
			if _, err = s.Await(ctx, file, nil); err == nil {
				time.Sleep(50 * time.Millisecond)
				err = keystrokes.Add(func() error { return s.strike(ctx, file, len(saved)+i, config.added[i:i+1], nil) })
			}
		}
		if err != nil {
			return err
		}
		b.report("keystroke in "+config.work, keystrokes)
	}
	return nil
}

// strike types at an offset, does anything else that is to be done at once, and waits for the file's diagnostics.
func (s *server) strike(ctx context.Context, file string, at int, text string, meanwhile func() error) error {
	err := s.Replace(ctx, file, at, at, text)
	if err == nil && meanwhile != nil {
		err = meanwhile()
	}
	if err == nil {
		_, err = s.Await(ctx, file, nil)
	}
	return err
}

func residentMegabytes(ctx context.Context, pid int) string {
	out, _ := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kilobytes, err := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil {
		return "?"
	}
	return strconv.Itoa(kilobytes >> 10)
}
