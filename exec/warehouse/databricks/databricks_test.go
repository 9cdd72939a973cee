package databricks_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"rocky/exec/adapter"
	"rocky/exec/warehouse/databricks"
	"rocky/exec/warehouse/databricks/databrickstest"
	"rocky/resolve"
)

// letters answers a query with a row for each of its bytes, and refuses any other statement.
type letters struct{ adapter.Conn }

func (letters) Exec(context.Context, string) (int64, error) {
	return 0, errors.New("[UNRESOLVED_COLUMN] no such column. SQLSTATE: 42703; line 2 pos 1;\n'Project")
}

func (letters) Query(_ context.Context, query string) (*adapter.Rows, error) {
	rows := &adapter.Rows{Columns: []resolve.Column{{Name: "letter"}}}
	for letter := range strings.SplitSeq(query, "") {
		rows.Values = append(rows.Values, []*string{&letter})
	}
	return rows, nil
}

func connect(t *testing.T, settings adapter.Config) adapter.Conn {
	client, err := databricks.Open(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	conn, _ := client.Connect(t.Context())
	return conn
}

func TestPagingPollingAndRefusals(t *testing.T) {
	server := databrickstest.Start(t, letters{})
	conn := connect(t, server.Settings)
	rows, err := conn.Query(t.Context(), "SHOW every chunk")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, row := range rows.Values {
		got.WriteString(*row[0])
	}
	if got.String() != "SHOW every chunk" {
		t.Error(got.String())
	}
	_, err = conn.Exec(t.Context(), "a\nbc")
	if refused, _ := errors.AsType[*adapter.StatementError](err); refused == nil || refused.Offset != 3 || refused.Message != "[UNRESOLVED_COLUMN] no such column." {
		t.Errorf("%#v", err)
	}
	server.Settings["token"] = "stale"
	if _, err := connect(t, server.Settings).Exec(t.Context(), "x"); err == nil || !strings.Contains(err.Error(), "403 Forbidden: Token is expired") {
		t.Error(err)
	}
}

func TestAnInterruptCancelsTheStatement(t *testing.T) {
	server := databrickstest.Start(t, letters{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-server.Pending
		cancel()
	}()
	if _, err := connect(t, server.Settings).Exec(ctx, "wait"); !errors.Is(err, context.Canceled) || len(server.Cancelled) != 1 {
		t.Error(err)
	}
}
