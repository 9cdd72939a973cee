package lsp_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/uri"

	"rocky/tools/api"
	"rocky/tools/lsp"
	"rocky/tools/lsp/lsptest"
)

// editor is a client of a server in this process, on a project in a new folder.
type editor struct {
	*lsptest.Client
	t   *testing.T
	ctx context.Context
}

// writeProject takes the name of a txtar file in testdata, or the text of one.
func writeProject(t *testing.T, archive string) string {
	text := []byte(archive)
	if strings.HasSuffix(archive, ".txtar") {
		var err error
		if text, err = os.ReadFile(filepath.Join("testdata", archive)); err != nil {
			t.Fatal(err)
		}
	}
	root := filepath.Join(t.TempDir(), "größe & co")
	if err := txtar.Write(txtar.Parse(text), root); err != nil {
		t.Fatal(err)
	}
	return root
}

func start(t *testing.T, archive string) *editor {
	root := writeProject(t, archive)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute) // so that a lost message fails
	ours, theirs := net.Pipe()
	served := make(chan error)
	go func() { served <- lsp.Serve(ctx, api.Options{}, theirs) }()
	client, err := lsptest.Connect(ctx, ours, root)
	e := &editor{client, t, ctx}
	e.must(err)
	t.Cleanup(func() {
		defer cancel()
		e.must(e.Leave(ctx))
		e.must(<-served)
		e.must(ours.Close())
		if i := slices.IndexFunc(e.Messages(), func(m string) bool { return strings.Contains(m, "goroutine ") }); i >= 0 {
			t.Errorf("the server panicked: %s", e.Messages()[i])
		}
	})
	return e
}

func (e *editor) must(err error) {
	if e.t.Helper(); err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) write(path, text string) {
	e.must(os.MkdirAll(filepath.Dir(filepath.Join(e.Root, path)), 0o777))
	e.must(os.WriteFile(filepath.Join(e.Root, path), []byte(text), 0o666))
}

// text returns a file's buffer, or else what is on disk.
func (e *editor) text(path string) string {
	if text, open := e.Texts[path]; open {
		return text
	}
	text, err := os.ReadFile(filepath.Join(e.Root, path))
	e.must(err)
	return string(text)
}

// set gives a buffer a text, and returns where a | stood in it.
func (e *editor) set(path, marked string) int {
	text := strings.Replace(marked, "|", "", 1)
	if old, open := e.Texts[path]; open {
		e.must(e.Replace(e.ctx, path, 0, len(old), text))
	} else {
		e.must(e.Open(e.ctx, path, text))
	}
	return max(0, strings.Index(marked, "|"))
}

// find opens a file, and returns the place of a | in a piece of its text.
func (e *editor) find(path, marked string) lsptest.Object {
	e.t.Helper()
	text := e.text(path)
	if _, open := e.Texts[path]; !open {
		e.must(e.Open(e.ctx, path, text))
	}
	at := strings.Index(text, strings.Replace(marked, "|", "", 1))
	if at < 0 {
		e.t.Fatalf("%s has no %q", path, marked)
	}
	return e.At(path, at+max(0, strings.Index(marked, "|")))
}

func ask[T any](e *editor, method string, params lsptest.Object) (result T) {
	e.t.Helper()
	_, err := e.Call(e.ctx, "textDocument/"+method, params, &result)
	e.must(err)
	return result
}

// expect waits for a file to have these findings, each written as its code and the text that it marks.
func (e *editor) expect(path string, want ...string) {
	e.t.Helper()
	var got []string
	_, err := e.Await(e.ctx, path, func(found []lsptest.Diagnostic) bool {
		if len(found) != len(want) {
			return false
		}
		got = nil
		for _, d := range found {
			got = append(got, strings.TrimSpace(d.Code+" "+e.marked(path, d.Range)))
		}
		return slices.Equal(got, want)
	})
	if err != nil {
		found, _ := e.Await(e.ctx, path, nil)
		e.t.Fatalf("%s has %q (%v), want %q", path, got, found, want)
	}
}

func (e *editor) marked(path string, r lsptest.Range) string {
	if r.Start == r.End {
		return ""
	}
	text := e.text(path)
	return text[lsptest.OffsetOf(text, r.Start):lsptest.OffsetOf(text, r.End)]
}

type location struct {
	URI   uri.URI
	Range lsptest.Range
}

type textEdit struct {
	Range   lsptest.Range
	NewText string
}

func apply(text string, edits []textEdit) string {
	edited := text
	for _, edit := range slices.Backward(edits) {
		edited = edited[:lsptest.OffsetOf(text, edit.Range.Start)] + edit.NewText + edited[lsptest.OffsetOf(text, edit.Range.End):]
	}
	return edited
}
