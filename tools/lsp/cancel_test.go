package lsp_test

import (
	"cmp"
	"errors"
	"net"
	"path/filepath"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rocky/tools/api"
	"rocky/tools/lsp"
)

// TestAWaitingRequestCanBeCancelled holds the first compile up, in its look at the environment.
func TestAWaitingRequestCanBeCancelled(t *testing.T) {
	root, release := writeProject(t, "-- rocky.toml --\nvars.v = \"${V}\"\n-- models/a.sql --\nselect 1\n"), make(chan struct{})
	ours, theirs := net.Pipe()
	served := make(chan error)
	go func() {
		served <- lsp.Serve(t.Context(), api.Options{Env: func(string) (string, bool) {
			<-release
			return "", true
		}}, theirs)
	}()
	stream, document := jsonrpc2.NewStream(ours), `{"textDocument": {"uri": "`+uri.File(filepath.Join(root, "models/a.sql")).String()+`", "version": 1, "text": "select 1"}}`
	exchange := func(messages ...jsonrpc2.Message) error {
		for _, message := range messages {
			if _, err := stream.Write(t.Context(), message); err != nil {
				t.Fatal(err)
			}
		}
		reply, _, err := stream.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return reply.(*jsonrpc2.Response).Err()
	}
	code := func(err error) jsonrpc2.Code {
		failure, _ := errors.AsType[*jsonrpc2.Error](err)
		return cmp.Or(failure, new(jsonrpc2.Error)).Code
	}
	hover := jsonrpc2.NewCall(jsonrpc2.NewNumberID(2), "textDocument/hover", []byte(document))
	if err := exchange(hover); code(err) != jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized) {
		t.Errorf("before initialize, a request gave %v", err)
	}
	if err := exchange(jsonrpc2.NewCall(jsonrpc2.NewNumberID(1), "initialize", []byte(`{"capabilities": {}}`))); err != nil {
		t.Fatal(err)
	}
	err := exchange(jsonrpc2.NewNotification("textDocument/didOpen", []byte(document)), hover, jsonrpc2.NewNotification("$/cancelRequest", []byte(`{"id": 2}`)))
	if code(err) != protocol.CodeRequestCancelled {
		t.Errorf("the cancelled request gave %v", err)
	}
	close(release)
	if err := errors.Join(ours.Close(), <-served); err == nil {
		t.Error("leaving without a shutdown is no error")
	}
}
