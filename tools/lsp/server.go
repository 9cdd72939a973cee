// Package lsp is the language server. It turns an editor's buffers into overlays of a [driver.Session],
// and the session's snapshots into the protocol's answers. It holds no compiler logic.
//
// Notifications are handled in order, as they are read, and only record what changed. One goroutine for
// each project compiles and publishes diagnostics. Each request runs by itself, on an immutable snapshot.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"rocky/tools/api"
)

type server struct {
	options api.Options
	conn    jsonrpc2.Conn
	ctx     context.Context
	exit    context.CancelFunc
	working sync.WaitGroup

	mu       sync.Mutex
	phase    phase
	client   protocol.ClientCapabilities
	folders  []string
	buffers  map[string]*buffer  // by absolute path
	projects map[string]*project // by root
}

type phase uint8

const (
	starting phase = iota
	serving
	shutDown
)

// Serve speaks the protocol on a stream until the client leaves or ctx ends. Each file's project is found from
// the file, unless the options name a config. It is an error for the client to leave without a shutdown request.
func Serve(ctx context.Context, options api.Options, stream io.ReadWriteCloser) error {
	s := &server{options: options, buffers: map[string]*buffer{}, projects: map[string]*project{}}
	s.ctx, s.exit = context.WithCancel(ctx)
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s.conn.Go(s.ctx, s.guard(protocol.CancelHandler(s.dispatch(s.methods()))))
	s.working.Go(s.followConfigs)
	select {
	case <-s.conn.Done():
	case <-s.ctx.Done():
	}
	s.mu.Lock()
	s.exit()
	orderly := s.phase == shutDown
	s.mu.Unlock()
	switch s.working.Wait(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case orderly:
		return nil
	}
	return errors.Join(errors.New("the editor left without a shutdown request"), s.conn.Err())
}

// codec is the protocol's own, which knows its unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

type method func(ctx context.Context, params []byte) (any, error)

func (s *server) methods() map[string]method {
	return map[string]method{
		"initialize":  call(s.initialize),
		"initialized": notification(s.initialized),
		"shutdown":    s.shutdown,

		"textDocument/didOpen":                notification(s.didOpen),
		"textDocument/didChange":              notification(s.didChange),
		"textDocument/didSave":                notification(s.didSave),
		"textDocument/didClose":               notification(s.didClose),
		"workspace/didChangeWatchedFiles":     notification(s.didChangeWatchedFiles),
		"workspace/didChangeWorkspaceFolders": notification(s.didChangeWorkspaceFolders),

		"textDocument/completion":          onFile(s, anyRecent, complete),
		"textDocument/hover":               onFile(s, anyRecent, hover),
		"textDocument/signatureHelp":       onFile(s, anyRecent, signatureHelp),
		"textDocument/definition":          onFile(s, anyRecent, definition),
		"textDocument/documentHighlight":   onFile(s, anyRecent, highlights),
		"textDocument/documentSymbol":      onFile(s, anyRecent, documentSymbols),
		"textDocument/inlayHint":           onFile(s, anyRecent, inlayHints),
		"textDocument/semanticTokens/full": onFile(s, anyRecent, semanticTokens),
		"textDocument/formatting":          onFile(s, anyRecent, format),
		"textDocument/references":          onFile(s, current, references),
		"textDocument/prepareRename":       onFile(s, current, prepareRename),
		"textDocument/rename":              onFile(s, current, s.rename),
		"textDocument/codeAction":          onFile(s, current, codeActions),
		"workspace/symbol":                 call(s.workspaceSymbols),
	}
}

func call[P any](handle func(context.Context, *P) (any, error)) method {
	return func(ctx context.Context, raw []byte) (any, error) {
		params := new(P)
		if err := protocol.Unmarshal(raw, params); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		}
		return handle(ctx, params)
	}
}

func notification[P any](handle func(*P)) method {
	return call(func(_ context.Context, params *P) (any, error) {
		handle(params)
		return nil, nil
	})
}

func (s *server) dispatch(methods map[string]method) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		s.mu.Lock()
		phase := s.phase
		s.mu.Unlock()
		switch name := request.Method(); {
		case name == "exit":
			s.exit()
			return nil, nil
		case methods[name] == nil:
			return jsonrpc2.MethodNotFoundHandler(ctx, request)
		case phase == starting && name != "initialize":
			return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "the server is not initialized")
		case phase == shutDown || phase == serving && name == "initialize":
			return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "it is too late for %s", name)
		}
		result, err := methods[request.Method()](ctx, request.Params())
		if ctx.Err() != nil {
			return nil, protocol.ErrRequestCancelled
		}
		return result, err
	}
}

// guard keeps the connection through a panic, and through a notification that fails.
func (s *server) guard(handler jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.log("%s: %v\n%s", request.Method(), cause, debug.Stack())
				result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error: %v", cause)
			}
			if err != nil && !request.IsCall() {
				s.log("%s: %v", request.Method(), err)
				err = nil
			}
		}()
		// The connection reuses a request's context, while one derived from it may still be listening to it.
		return handler(context.WithoutCancel(ctx), request)
	}
}

// notify fails only with the connection, whose end [Serve] sees.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.ctx, method, params) }

func (s *server) log(format string, args ...any) {
	s.notify("window/logMessage", &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: fmt.Sprintf(format, args...)})
}

func (s *server) show(level protocol.MessageType, message string) {
	s.notify("window/showMessage", &protocol.ShowMessageParams{Type: level, Message: message})
}

func (s *server) initialize(_ context.Context, params *protocol.InitializeParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase, s.client = serving, params.Capabilities
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; root != nil { //nolint:staticcheck // some clients send nothing else
		folders = append(folders, protocol.WorkspaceFolder{URI: *root})
	}
	s.addFolders(folders)
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "rocky", Version: protocol.NewOptional(api.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:      &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes},
			CompletionProvider:    &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			SignatureHelpProvider: &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},
			RenameProvider:        &protocol.RenameOptions{PrepareProvider: new(true)},
			CodeActionProvider:    &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, protocol.CodeActionKindRefactorRewrite}},
			SemanticTokensProvider: &protocol.SemanticTokensOptions{
				Legend: protocol.SemanticTokensLegend{TokenTypes: tokenTypes[:], TokenModifiers: []string{"declaration"}}, Full: yes,
			},
			Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes}},

			HoverProvider: yes, DefinitionProvider: yes, ReferencesProvider: yes, DocumentHighlightProvider: yes, InlayHintProvider: yes,
			DocumentSymbolProvider: yes, WorkspaceSymbolProvider: yes, DocumentFormattingProvider: yes,
		},
	}, nil
}

// initialized compiles the projects of the editor's folders, before any of their files is open.
func (s *server) initialized(*protocol.InitializedParams) { s.route() }

func (s *server) shutdown(context.Context, []byte) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase = shutDown
	return nil, nil
}
