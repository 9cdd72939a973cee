package process

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"sync"

	"rocky/emit"
	"rocky/exec/adapter"
	"rocky/parse/ident"
)

// Main is the whole of an adapter's program.
func Main(driver adapter.Driver) {
	signal.Ignore(os.Interrupt) // rocky gets it too, and cancels what is under way
	if err := Serve(driver, os.Stdin, os.Stdout); err != nil {
		fmt.Fprintf(os.Stderr, "%s%s is run by rocky, and could not read a request: %v\n", Prefix, driver.Manifest.Name, err)
		os.Exit(1)
	}
}

// Serve answers requests, several at once, until shutdown or their end. It opens the client at the first that needs it.
func Serve(driver adapter.Driver, requests io.Reader, responses io.Writer) error {
	can := &driver.Manifest.Capabilities
	can.Sessions, can.ConcurrentCalls, can.Cancel, can.FileLoad = true, true, true, false
	s := &server{manifest: driver.Manifest, out: json.NewEncoder(responses)}
	s.client = sync.OnceValues(func() (adapter.Client, error) { return driver.Open(context.Background(), s.settings) })
	ctx, stop := context.WithCancel(context.Background())
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	for in := json.NewDecoder(requests); ; {
		var r request
		if err := in.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch r.Method {
		case "initialize":
			s.settings = r.Params.Config
			s.answer(r.ID, result{Manifest: &s.manifest}, nil)
		case "shutdown":
			working.Wait()
			s.answer(r.ID, result{}, s.close())
			return nil
		default:
			ctx, cancel := context.WithCancel(ctx)
			s.calls.Store(r.ID, cancel)
			working.Go(func() {
				answer, err := s.perform(ctx, &r)
				s.calls.Delete(r.ID)
				cancel()
				s.answer(r.ID, answer, err)
			})
		}
	}
}

type server struct {
	manifest adapter.Manifest
	settings adapter.Config
	client   func() (adapter.Client, error)
	// calls holds a context.CancelFunc by id, and sessions an adapter.Conn by name.
	calls, sessions sync.Map

	mu     sync.Mutex
	out    *json.Encoder
	opened adapter.Client
}

func (s *server) answer(id uint64, r result, err error) {
	answer := response{Version: "2.0", ID: id}
	if err == nil {
		answer.Result, err = json.Marshal(r)
	}
	if err = s.settings.Redact(err); err != nil {
		answer.Error = &failure{Code: "EXECUTION_FAILED", Message: err.Error()}
		if refused, ok := errors.AsType[*adapter.StatementError](err); ok {
			answer.Error.Data.Offset, answer.Error.Data.Transient = &refused.Offset, refused.Transient
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.out.Encode(answer) // if rocky is gone, its requests end too
}

func (s *server) close() error {
	if s.opened == nil {
		return nil
	}
	return s.opened.Close()
}

func (s *server) connect(ctx context.Context) (adapter.Conn, error) {
	client, err := s.client()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.opened = client
	s.mu.Unlock()
	return client.Connect(ctx)
}

func (s *server) perform(ctx context.Context, r *request) (result, error) {
	switch r.Method {
	case "ping":
		return result{}, nil
	case "cancel":
		if cancel, running := s.calls.Load(r.Params.Call); running {
			cancel.(context.CancelFunc)()
		}
		return result{}, nil
	case "open_session":
		conn, err := s.connect(context.WithoutCancel(ctx))
		name := strconv.FormatUint(r.ID, 10)
		if err == nil {
			s.sessions.Store(name, conn)
		}
		return result{Session: name}, err
	case "close_session":
		if conn, open := s.sessions.LoadAndDelete(r.Params.Session); open {
			return result{}, conn.(adapter.Conn).Close()
		}
		return result{}, nil
	case "discover":
		client, err := s.client()
		finder, finds := client.(adapter.Discoverer)
		if !finds {
			return result{}, cmp.Or(err, errors.New("the adapter cannot discover sources"))
		}
		sources, err := finder.Discover(ctx, r.Params.Prefix)
		return result{Sources: sources}, err
	}
	if conn, open := s.sessions.Load(r.Params.Session); open {
		return s.carry(ctx, conn.(adapter.Conn), r)
	}
	conn, err := s.connect(ctx)
	if err != nil {
		return result{}, err
	}
	answer, err := s.carry(ctx, conn, r)
	return answer, errors.Join(err, conn.Close())
}

func (s *server) carry(ctx context.Context, conn adapter.Conn, r *request) (result, error) {
	query := r.Params.SQL
	switch r.Method {
	case "execute_statement":
		rows, err := conn.Exec(ctx, r.Params.SQL)
		return result{Written: rows}, err
	case "describe_table", "table_exists":
		d, err := s.manifest.NewDialect("", "")
		if err != nil {
			return result{}, err
		}
		query = d.Sample(emit.AllOf(ident.Table{Catalog: *cmp.Or(r.Params.Catalog, new("")), Schema: r.Params.Schema, Name: r.Params.Table}, d.Syntax()), 0)
	case "execute_query":
	default:
		return result{}, fmt.Errorf("there is no method named %q", r.Method)
	}
	rows, err := conn.Query(ctx, query)
	if refused, ok := errors.AsType[*adapter.StatementError](err); r.Method == "table_exists" && (err == nil || ok && !refused.Transient) {
		return result{Exists: err == nil}, nil
	} else if err != nil {
		return result{}, err
	}
	return resultOf(rows), nil
}
