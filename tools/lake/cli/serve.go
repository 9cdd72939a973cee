package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"rocky/tools/lake/journal"
	"rocky/tools/lake/server"
)

type serveFlags struct {
	server.Options
	bind, metricsBind, cert, key string
	anonymous                    bool
}

func (g *globals) serve() *cobra.Command {
	var f serveFlags
	command := leaf("serve", "Serve the catalog to DuckDB and psql", func(command *cobra.Command) error { return g.runServer(command.Context(), f) })
	flags := command.Flags()
	flags.StringVar(&f.bind, "bind", "127.0.0.1:5432", "the `address` to listen on")
	flags.IntVar(&f.MaxSessions, "max-sessions", 64, "how many sessions may be open at once")
	flags.BoolVar(&f.ReadOnly, "read-only", false, "follow the writer as a replica, and never write")
	flags.StringVar(&f.User, "auth-user", "", "the only user `name` that may log in")
	flags.StringVar(&f.Password, "auth-password", "", "the `password`; ROCKLAKE_AUTH_PASSWORD keeps it out of process lists")
	flags.BoolVar(&f.anonymous, "allow-anonymous", false, "listen beyond this machine without a password")
	flags.StringVar(&f.cert, "tls-cert", "", "a PEM `file` with the certificate; clients must then use TLS")
	flags.StringVar(&f.key, "tls-key", "", "a PEM `file` with its private key")
	flags.StringVar(&f.metricsBind, "metrics-bind", "", "the `address` for Prometheus's /metrics")
	return command
}

func (f *serveFlags) check() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", f.bind)
	switch {
	case err != nil || f.bind == "":
		return nil, usage("--bind is %q, and must be a host and a port", f.bind)
	case f.MaxSessions < 1:
		return nil, usage("--max-sessions must be at least 1")
	case f.User != "" && f.Password == "":
		return nil, usage("--auth-user needs a password, in ROCKLAKE_AUTH_PASSWORD or --auth-password")
	case !address.IP.IsLoopback() && f.Password == "" && !f.anonymous:
		return nil, usage("anyone who reaches %s could read and change the catalog: set ROCKLAKE_AUTH_PASSWORD, or give --allow-anonymous", f.bind)
	case (f.cert == "") != (f.key == ""):
		return nil, usage("give both --tls-cert and --tls-key")
	case f.cert != "":
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("cannot load the TLS certificate: %w", err)
		}
		f.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	return address, nil
}

// runServer takes its ports before it claims the catalog, so that a start that fails does not fence a running server.
func (g *globals) runServer(ctx context.Context, f serveFlags) error {
	address, err := f.check()
	if f.ScratchMB = max(g.cacheMB, 16); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // Serve has, unless the start failed
	ready := []any{"address", listener.Addr().String(), "catalog", g.catalog, "read_only", f.ReadOnly}
	var metrics net.Listener
	if f.metricsBind != "" {
		if metrics, err = net.Listen("tcp", f.metricsBind); err != nil {
			return err
		}
		defer metrics.Close() //nolint:errcheck // it only ends the goroutine
		ready = append(ready, "metrics", metrics.Addr().String())
	}
	// Untouched, this costs no memory. It spares a small catalog a collection every few dozen commits.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	mode := creating
	if f.ReadOnly {
		mode = reading
	}
	return g.open(ctx, mode, func(j *journal.Journal) error {
		s, err := server.New(j, f.Options)
		if err == nil && !f.ReadOnly {
			patient, cancel := context.WithTimeout(ctx, commitPatience)
			defer cancel()
			err = j.Claim(patient)
		}
		if err != nil {
			return err
		}
		if metrics != nil {
			go (&http.Server{Handler: s.Handler(), ReadHeaderTimeout: 10 * time.Second}).Serve(metrics) //nolint:errcheck // it ends with its listener
		}
		slog.Info("Ready to accept connections", append(ready, "epoch", j.Head().Epoch)...)
		return s.Serve(ctx, listener)
	})
}
