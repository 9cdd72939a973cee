// Package lsptest is a small editor, for the language server's tests and its benchmark.
// It decodes with package json, so it shares no type with the server.
package lsptest

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

// Object is a JSON object.
type Object = map[string]any

// Position is in UTF-16 units.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is half open.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Diagnostic is one finding.
type Diagnostic struct {
	Range         Range
	Code, Message string
}

// Report is the last findings of a file.
type Report struct {
	URI         uri.URI
	Version     int
	Diagnostics []Diagnostic
}

// Client edits the files under one folder. One goroutine drives it.
type Client struct {
	jsonrpc2.Conn
	Root string
	// Texts has the open buffers, by project path.
	Texts    map[string]string
	versions map[string]int

	mu       sync.Mutex
	reports  map[string]Report
	messages []string
	news     chan struct{}
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return json.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }

// Connect initializes the server at the other end of a stream.
func Connect(ctx context.Context, stream io.ReadWriteCloser, root string) (*Client, error) {
	c := &Client{
		Conn: jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{})), Root: root,
		Texts: map[string]string{}, versions: map[string]int{}, reports: map[string]Report{}, news: make(chan struct{}, 1),
	}
	c.Go(ctx, c.receive)
	can := Object{"workspace": Object{"workspaceEdit": Object{"documentChanges": true, "resourceOperations": []string{"create", "rename"}}}}
	if _, err := c.Call(ctx, "initialize", Object{"processId": nil, "rootUri": uri.File(root), "capabilities": can}, nil); err != nil {
		return nil, err
	}
	return c, c.Notify(ctx, "initialized", Object{})
}

func (c *Client) receive(_ context.Context, request *jsonrpc2.Request) (any, error) {
	var params struct {
		Report
		Message string
	}
	err := json.Unmarshal(request.Params(), &params)
	c.mu.Lock()
	if request.Method() == "textDocument/publishDiagnostics" {
		c.reports[c.Path(params.URI)] = params.Report
	} else {
		c.messages = append(c.messages, params.Message)
	}
	c.mu.Unlock()
	select {
	case c.news <- struct{}{}:
	default:
	}
	return nil, err
}

// URI returns that of a project path.
func (c *Client) URI(path string) uri.URI { return uri.File(filepath.Join(c.Root, path)) }

// Path is the inverse of [Client.URI].
func (c *Client) Path(document uri.URI) string {
	return strings.TrimPrefix(filepath.ToSlash(document.FsPath()), filepath.ToSlash(c.Root)+"/")
}

// Messages returns all that the server has shown or logged.
func (c *Client) Messages() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.messages
}

// Open starts a buffer.
func (c *Client) Open(ctx context.Context, path, text string) error {
	c.Texts[path], c.versions[path] = text, c.versions[path]+1
	return c.Notify(ctx, "textDocument/didOpen", Object{"textDocument": Object{"uri": c.URI(path), "languageId": "sql", "version": c.versions[path], "text": text}})
}

// CloseFile drops a buffer.
func (c *Client) CloseFile(ctx context.Context, path string) error {
	delete(c.Texts, path)
	return c.Notify(ctx, "textDocument/didClose", c.At(path, 0))
}

// Replace sends one change, between two byte offsets.
func (c *Client) Replace(ctx context.Context, path string, start, end int, text string) error {
	old := c.Texts[path]
	c.Texts[path], c.versions[path] = old[:start]+text+old[end:], c.versions[path]+1
	return c.Notify(ctx, "textDocument/didChange", Object{
		"textDocument":   Object{"uri": c.URI(path), "version": c.versions[path]},
		"contentChanges": []Object{{"range": Range{PositionOf(old, start), PositionOf(old, end)}, "text": text}},
	})
}

// At returns the parameters of a request about a byte offset of a buffer.
func (c *Client) At(path string, offset int) Object {
	return Object{"textDocument": Object{"uri": c.URI(path)}, "position": PositionOf(c.Texts[path], offset)}
}

// Await returns the first findings of a file that are of its buffer's last version, and that pass a test, if there is one.
func (c *Client) Await(ctx context.Context, path string, wanted func([]Diagnostic) bool) ([]Diagnostic, error) {
	for {
		c.mu.Lock()
		report, found := c.reports[path]
		c.mu.Unlock()
		if _, open := c.Texts[path]; found && (!open || report.Version == c.versions[path]) && (wanted == nil || wanted(report.Diagnostics)) {
			return report.Diagnostics, nil
		}
		select {
		case <-c.news:
		case <-c.Done():
			return report.Diagnostics, io.ErrUnexpectedEOF
		case <-ctx.Done():
			return report.Diagnostics, ctx.Err()
		}
	}
}

// Leave ends the server in order.
func (c *Client) Leave(ctx context.Context) error {
	if _, err := c.Call(ctx, "shutdown", nil, nil); err != nil {
		return err
	}
	return c.Notify(ctx, "exit", nil)
}

// PositionOf takes a byte offset of a text whose lines end in \n or \r\n.
func PositionOf(text string, offset int) Position {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return Position{strings.Count(text[:offset], "\n"), len(utf16.Encode([]rune(line)))}
}

// OffsetOf is the inverse of [PositionOf].
func OffsetOf(text string, at Position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}
