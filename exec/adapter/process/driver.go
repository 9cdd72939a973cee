package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rocky/exec/adapter"
	"rocky/parse/ident"
)

// Prefix starts the name of each adapter's program.
const Prefix = "rocky-"

// IsHelper reports whether rocky-NAME is one of rocky's own programs that is no adapter.
func IsHelper(name string) bool { return name == "lsp" || name == "s3" }

// Find returns the program of an adapter: the first on PATH, or else the one beside rocky's own.
func Find(name string) (string, error) {
	if strings.ContainsAny(name, `/\`) || IsHelper(name) {
		return "", fmt.Errorf("%q is no adapter's name", name)
	}
	return Program(name)
}

// Program is [Find] for any rocky-NAME.
func Program(name string) (string, error) {
	for _, folder := range folders() {
		if path, err := exec.LookPath(filepath.Join(folder, Prefix+name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no program named %s is on PATH", Prefix+name)
}

// folders leaves out relative ones, in which a project could put a program of its own.
func folders() []string {
	self, _ := os.Executable() // without it there is only PATH
	return slices.DeleteFunc(append(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(self)), func(folder string) bool { return !filepath.IsAbs(folder) })
}

// Installed lists the names that [Find] can find.
func Installed() (names []string) {
	for _, folder := range folders() {
		files, _ := os.ReadDir(folder) // PATH may name folders that are not there
		for _, file := range files {
			if name, fits := strings.CutPrefix(strings.TrimSuffix(file.Name(), ".exe"), Prefix); fits && name != "" {
				if _, err := Find(name); err == nil {
					names = append(names, name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Driver runs a program once, with no settings, to read its manifest.
func Driver(ctx context.Context, path string) (adapter.Driver, error) {
	c, err := start(ctx, path, adapter.Config{})
	if err != nil {
		return adapter.Driver{}, err
	}
	open := func(ctx context.Context, settings adapter.Config) (adapter.Client, error) {
		return Open(ctx, path, settings)
	}
	return adapter.Driver{Manifest: c.manifest, Open: open}, c.Close()
}

// Open starts a program as a client. It is also an [adapter.Discoverer] and an [adapter.Describer].
func Open(ctx context.Context, path string, settings adapter.Config) (adapter.Client, error) {
	if settings == nil {
		settings = adapter.Config{}
	}
	c, err := start(ctx, path, settings)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Close takes no offence at a child that ends before it answers.
func (c *child) Close() error {
	_, err := c.call(context.Background(), "shutdown", params{})
	c.stop(errors.New("the adapter " + c.name + " is closed"))
	if _, refused := errors.AsType[*adapter.StatementError](err); refused {
		return err
	}
	return nil
}

// Connect gives every caller the one connection of a child that has no sessions.
func (c *child) Connect(ctx context.Context) (adapter.Conn, error) {
	if !c.manifest.Capabilities.Sessions {
		return &conn{child: c}, nil
	}
	opened, err := c.call(ctx, "open_session", params{})
	return &conn{c, opened.Session}, err
}

func (c *child) Discover(ctx context.Context, prefix string) ([]adapter.Discovered, error) {
	found, err := c.call(ctx, "discover", params{Prefix: prefix})
	return found.Sources, err
}

func (c *child) Describe(ctx context.Context, table ident.Table) (columns []adapter.Column, exists bool, err error) {
	named := params{Catalog: &table.Catalog, Schema: table.Schema, Table: table.Name}
	found, err := c.call(ctx, "table_exists", named)
	if err != nil || !found.Exists {
		return nil, false, err
	}
	found, err = c.call(ctx, "describe_table", named)
	for _, column := range found.Columns {
		columns = append(columns, adapter.Column(column))
	}
	return columns, true, err
}

type conn struct {
	child   *child
	session string
}

func (c *conn) Exec(ctx context.Context, statement string) (int64, error) {
	done, err := c.child.call(ctx, "execute_statement", params{SQL: statement, Session: c.session})
	return done.Written, err
}

func (c *conn) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	found, err := c.child.call(ctx, "execute_query", params{SQL: query, Session: c.session})
	if err != nil {
		return nil, err
	}
	return found.rows(), nil
}

func (c *conn) Close() error {
	if c.session != "" {
		_, _ = c.child.call(context.Background(), "close_session", params{Session: c.session}) // it ends with the child anyway
	}
	return nil
}
