// Package databricks is the client of the Databricks adapter, over the Statement Execution API of a SQL warehouse.
package databricks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"rocky/exec/adapter"
	"rocky/exec/warehouse/sparksql"
)

// client is also each of its connections, as the API has no sessions.
type client struct {
	http                             *http.Client
	base, warehouse, catalog, schema string
}

const statements = "/api/2.0/sql/statements"

// Open implements [adapter.Driver.Open].
func Open(_ context.Context, settings adapter.Config) (adapter.Client, error) {
	address, err := settings.URL()
	if err = cmp.Or(err, settings.Need("http_path", "database"), settings.Only("http_path token client_id client_secret")); err != nil {
		return nil, err
	}
	base, transport := address.Scheme+"://"+address.Host, &adapter.Transport{}
	switch {
	case settings.Text("token") != "":
		transport.Auth = adapter.Bearer(settings.Text("token"))
	case settings.Need("client_id", "client_secret") == nil:
		transport.Auth = adapter.ClientCredentials(base+"/oidc/v1/token", settings.Text("client_id"), settings.Text("client_secret"), "all-apis")
	default:
		return nil, errors.New(`the adapter needs "token", or "client_id" and "client_secret"`)
	}
	c := &client{transport.Client(), base, path.Base(settings.Text("http_path")), settings.Text("database"), settings.Text("schema")}
	c.http.Timeout = 5 * settings.Timeout()
	return c, nil
}

func (c *client) Connect(context.Context) (adapter.Conn, error) { return c, nil }
func (c *client) Close() error                                  { return nil }

type execution struct {
	ID     string `json:"statement_id"`
	Status struct {
		State string
		Error struct{ Message string }
	}
	Manifest struct {
		Schema    struct{ Columns []struct{ Name string } }
		Truncated bool
	}
	Result chunk
}

type chunk struct {
	Rows [][]*string `json:"data_array"`
	Next string      `json:"next_chunk_internal_link"`
}

func (c *client) call(ctx context.Context, method, route string, body []byte, answer any) error {
	if !strings.HasPrefix(route, statements) { // a link must not take the credentials elsewhere
		return fmt.Errorf("the workspace gave the link %q", route)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	if response.StatusCode == http.StatusOK {
		return json.NewDecoder(response.Body).Decode(answer)
	}
	var refusal struct{ Message string }
	_ = json.NewDecoder(response.Body).Decode(&refusal) // the status says enough
	return errors.New(strings.TrimSuffix("the workspace answered "+response.Status+": "+refusal.Message, ": "))
}

// execute waits for a statement. It hears out the first answer even after an interrupt, as that has the id by which to cancel.
func (c *client) execute(ctx context.Context, statement string) (e execution, err error) {
	body, _ := json.Marshal(map[string]string{ // strings always encode
		"statement": statement, "warehouse_id": c.warehouse, "catalog": c.catalog, "schema": cmp.Or(c.schema, "default"),
		"wait_timeout": "5s", "on_wait_timeout": "CONTINUE", "disposition": "INLINE", "format": "JSON_ARRAY",
	})
	if err = ctx.Err(); err == nil {
		err = c.call(context.WithoutCancel(ctx), http.MethodPost, statements, body, &e)
	}
	route := statements + "/" + url.PathEscape(e.ID)
	for wait := 50 * time.Millisecond; err == nil && (e.Status.State == "PENDING" || e.Status.State == "RUNNING"); wait = min(2*wait, 5*time.Second) {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
		if err = c.call(ctx, http.MethodGet, route, nil, &e); err != nil { // nobody would learn how it ends
			_ = c.call(context.WithoutCancel(ctx), http.MethodPost, route+"/cancel", []byte("{}"), new(any))
		}
	}
	if err == nil && e.Status.State != "SUCCEEDED" {
		err = sparksql.Refusal(cmp.Or(e.Status.Error.Message, "the statement ended as "+e.Status.State), statement)
	}
	return e, err
}

func (c *client) Exec(ctx context.Context, statement string) (int64, error) {
	_, err := c.execute(ctx, statement)
	return 0, err
}

func (c *client) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	return sparksql.Query(ctx, c.run, query)
}

func (c *client) run(ctx context.Context, statement string) (names []string, values [][]*string, err error) {
	e, err := c.execute(ctx, statement)
	if err == nil && e.Manifest.Truncated {
		err = errors.New("the workspace has cut the result short")
	}
	for _, column := range e.Manifest.Schema.Columns {
		names = append(names, column.Name)
	}
	values = e.Result.Rows
	for next := e.Result.Next; next != "" && err == nil; {
		var more chunk
		err = c.call(ctx, http.MethodGet, next, nil, &more)
		values, next = append(values, more.Rows...), more.Next
	}
	return names, values, err
}
