// Package trino is the client of the Trino adapter.
package trino

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"rocky/exec/adapter"
)

// Open implements [adapter.Driver.Open].
func Open(_ context.Context, settings adapter.Config) (adapter.Client, error) {
	address, err := settings.URL()
	if err = cmp.Or(err, settings.Need("database"), settings.Only("username password token client_id client_secret token_url scope role")); err != nil {
		return nil, err
	}
	address.User = url.User(cmp.Or(settings.Text("username"), "rocky"))
	transport := &adapter.Transport{Auth: settings.Auth()}
	if transport.Auth != nil && address.Scheme != "https" && !adapter.IsLocal(address) {
		return nil, errors.New("Trino takes credentials only over HTTPS") //nolint:staticcheck // it is a name
	}
	name := fmt.Sprintf("rocky-%p", transport)
	if err := trino.RegisterCustomClient(name, transport.Client()); err != nil {
		return nil, err
	}
	config := &trino.Config{
		ServerURI: address.String(), Source: "rocky", Catalog: settings.Text("database"), Schema: cmp.Or(settings.Text("schema"), "default"),
		TimeZone: "UTC", CustomClientName: name, RequestRetryMaxAttempts: new(1),
	}
	if role := settings.Text("role"); role != "" {
		config.Roles = map[string]string{"system": role}
	}
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return client{&adapter.Database{DB: sql.OpenDB(connector), TypeOf: typeOf, Explain: explain}, name}, nil
}

type client struct {
	*adapter.Database
	name string
}

func (c client) Close() error {
	defer trino.DeregisterCustomClient(c.name)
	return c.Database.Close()
}

func typeOf(column *sql.ColumnType) string {
	name := strings.ToLower(adapter.TypeOf(column))
	if digits, _, known := column.DecimalSize(); known && strings.HasPrefix(name, "time") {
		kind, zone, _ := strings.Cut(name, " ")
		return strings.TrimSpace(fmt.Sprintf("%s(%d) %s", kind, digits, zone))
	}
	if length, known := column.Length(); known && length < 1<<31-1 {
		return fmt.Sprintf("%s(%d)", name, length)
	}
	return name
}

// passing are the errors of a cluster that is starting, full or losing a node, and of a commit that met another.
var passing = []string{
	"SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "QUERY_QUEUE_FULL", "CLUSTER_OUT_OF_MEMORY", "NO_NODES_AVAILABLE", "REMOTE_TASK_ERROR",
	"REMOTE_HOST_GONE", "TOO_MANY_REQUESTS_FAILED", "PAGE_TRANSPORT_TIMEOUT", "TRANSACTION_CONFLICT", "ICEBERG_COMMIT_ERROR",
}

func explain(err error, statement string) error {
	failed, ok := errors.AsType[*trino.ErrQueryFailed](err)
	if !ok {
		return err
	}
	cause, ok := errors.AsType[*trino.ErrTrino](failed.Reason)
	if !ok {
		return err
	}
	at := cause.ErrorLocation
	return &adapter.StatementError{
		Message: strings.TrimPrefix(cause.Message, fmt.Sprintf("line %d:%d: ", at.LineNumber, at.ColumnNumber)),
		Offset:  adapter.OffsetAt(statement, at.LineNumber, at.ColumnNumber), Transient: slices.Contains(passing, cause.ErrorName),
	}
}
