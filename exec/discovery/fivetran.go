package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"rocky/exec/adapter"
)

type fivetran struct {
	http              *http.Client
	base, destination string
}

// Fivetran opens the adapter that asks Fivetran's REST API for a destination's connections.
func Fivetran(_ context.Context, settings adapter.Config) (adapter.Client, error) {
	if err := settings.Need("destination_id", "api_key", "api_secret"); err != nil {
		return nil, err
	}
	transport := &adapter.Transport{Auth: adapter.Basic(settings.Text("api_key"), settings.Text("api_secret"))}
	f := &fivetran{transport.Client(), "https://api.fivetran.com", settings.Text("destination_id")}
	if f.http.Timeout = 5 * settings.Timeout(); settings.Text("host") != "" {
		address, err := settings.URL()
		if err != nil {
			return nil, err
		}
		f.base = address.String()
	}
	return finder(f.discover), nil
}

func (f *fivetran) get(ctx context.Context, path string, data any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.base+"/v1/"+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json;version=2")
	response, err := f.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	answer := struct {
		Message string
		Data    any
	}{Data: data}
	err = json.NewDecoder(io.LimitReader(response.Body, 256<<20)).Decode(&answer)
	if response.StatusCode != http.StatusOK {
		return errors.New(strings.TrimSuffix("Fivetran answered "+response.Status+": "+answer.Message, ": "))
	} else if err != nil {
		return fmt.Errorf("reading Fivetran's answer: %w", err)
	}
	return nil
}

func (f *fivetran) discover(ctx context.Context, prefix string) (found []adapter.Discovered, err error) {
	for cursors := []string{""}; ; {
		var page struct {
			Items []struct {
				ID, Service, Schema string
				Status              struct {
					SetupState string `json:"setup_state"`
				}
			}
			NextCursor string `json:"next_cursor"`
		}
		query := url.Values{"limit": {"1000"}}
		if cursor := cursors[len(cursors)-1]; cursor != "" {
			query.Set("cursor", cursor)
		}
		if err := f.get(ctx, "groups/"+url.PathEscape(f.destination)+"/connections?"+query.Encode(), &page); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			if starts(item.Schema, prefix) && item.Status.SetupState != "incomplete" {
				found = append(found, adapter.Discovered{ID: item.ID, Schema: item.Schema, Type: item.Service})
			}
		}
		if page.NextCursor == "" {
			return f.withTables(ctx, found)
		} else if slices.Contains(cursors, page.NextCursor) {
			return nil, errors.New("Fivetran's pages go round in a circle") //nolint:staticcheck // it is a name
		}
		cursors = append(cursors, page.NextCursor)
	}
}

// withTables gives a source for each schema of each connection. One whose tables cannot be read is kept, with its failure.
func (f *fivetran) withTables(ctx context.Context, connections []adapter.Discovered) ([]adapter.Discovered, error) {
	sources := make([][]adapter.Discovered, len(connections))
	var group errgroup.Group
	group.SetLimit(8)
	for i, connection := range connections {
		group.Go(func() error {
			sources[i] = f.schemasOf(ctx, connection)
			return ctx.Err()
		})
	}
	err := group.Wait()
	return slices.SortedFunc(slices.Values(slices.Concat(sources...)), func(a, b adapter.Discovered) int { return cmp.Compare(a.Schema, b.Schema) }), err
}

func (f *fivetran) schemasOf(ctx context.Context, connection adapter.Discovered) (sources []adapter.Discovered) {
	if schema, table, single := strings.Cut(connection.Schema, "."); single { // it fills one table, and has no schema config
		connection.Schema, connection.Tables = schema, []string{table}
		return []adapter.Discovered{connection}
	}
	type part struct {
		Name    string `json:"name_in_destination"`
		Enabled bool
		Tables  map[string]part
	}
	var config struct{ Schemas map[string]part }
	if err := f.get(ctx, "connections/"+url.PathEscape(connection.ID)+"/schemas", &config); err != nil {
		connection.Failure = err.Error()
		return []adapter.Discovered{connection}
	}
	for _, schema := range config.Schemas {
		source := connection
		source.Schema = cmp.Or(schema.Name, source.Schema)
		for name, table := range schema.Tables {
			if table.Enabled {
				source.Tables = append(source.Tables, cmp.Or(table.Name, name))
			}
		}
		if slices.Sort(source.Tables); schema.Enabled {
			sources = append(sources, source)
		}
	}
	return sources
}
