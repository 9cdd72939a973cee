// Package clickhouse is the client of the ClickHouse adapter. It uses the HTTP interface, on which the server prints each value itself.
package clickhouse

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"rocky/exec/adapter"
	"rocky/resolve"
)

// client is also each of its connections, as every request carries its own settings.
type client struct {
	http     *http.Client
	address  url.URL
	database string
}

// Open implements [adapter.Driver.Open].
func Open(_ context.Context, settings adapter.Config) (adapter.Client, error) {
	address, err := settings.URL()
	if err = cmp.Or(err, settings.Only("username password token")); err != nil {
		return nil, err
	}
	transport := &adapter.Transport{Auth: settings.Auth()}
	if user := settings.Text("username"); transport.Auth == nil && user != "" {
		transport.Auth = adapter.Basic(user, "")
	}
	return &client{transport.Client(), *address, cmp.Or(settings.Text("schema"), settings.Text("database"))}, nil
}

func (c *client) Connect(context.Context) (adapter.Conn, error) { return c, nil }
func (c *client) Close() error                                  { return nil }

// standard makes the server keep NULL where SQL does, and finish a statement before it answers.
const standard = "join_use_nulls=1&aggregate_functions_null_for_empty=1&cast_keep_nullable=1&insert_null_as_default=0&session_timezone=UTC" +
	"&date_time_input_format=best_effort&wait_end_of_query=1&default_format=TabSeparatedWithNamesAndTypes"

func (c *client) post(ctx context.Context, statement, id string) ([]byte, error) {
	address := c.address
	if address.RawQuery = standard + "&query_id=" + id; c.database != "" {
		address.RawQuery += "&database=" + url.QueryEscape(c.database)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(statement))
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, &adapter.StatementError{Message: failed.Err.Error(), Offset: -1, Transient: true}
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = refusal(cmp.Or(strings.TrimSpace(string(body)), response.Status))
	}
	return body, err
}

// send stops the statement if it is interrupted, as the server goes on with a write whose client has left.
func (c *client) send(ctx context.Context, statement string) ([]byte, error) {
	id := rand.Text()
	body, err := c.post(ctx, statement, id)
	if ctx.Err() != nil {
		killing, stop := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer stop()
		_, _ = c.post(killing, "KILL QUERY WHERE query_id = '"+id+"' SYNC", rand.Text()) // the interrupt is the error to report
		return nil, ctx.Err()
	}
	return body, err
}

func refusal(message string) error {
	refused := &adapter.StatementError{Offset: -1}
	refused.Message = regexp.MustCompile(`^Code: \d+\. DB::Exception: | \(version .*$`).ReplaceAllString(message, "")
	refused.Transient = regexp.MustCompile(`\((TOO_MANY_SIMULTANEOUS_QUERIES|TOO_MANY_PARTS|NETWORK_ERROR|KEEPER_EXCEPTION|TABLE_IS_READ_ONLY)\)`).MatchString(message)
	if found := regexp.MustCompile(`failed at position (\d+)`).FindStringSubmatch(message); found != nil {
		position, _ := strconv.Atoi(found[1]) // it is digits
		refused.Offset = position - 1
	}
	return refused
}

func (c *client) Exec(ctx context.Context, statement string) (int64, error) {
	_, err := c.send(ctx, statement)
	return 0, err
}

func (c *client) Query(ctx context.Context, query string) (*adapter.Rows, error) {
	body, err := c.send(ctx, query)
	if err != nil {
		return nil, err
	}
	rows := &adapter.Rows{}
	unescape := strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\t`, "\t", `\n`, "\n", `\r`, "\r", `\0`, "\x00", `\b`, "\b", `\f`, "\f")
	for line := range bytes.Lines(body) {
		var row []*string
		for cell := range strings.SplitSeq(strings.TrimSuffix(string(line), "\n"), "\t") {
			if row = append(row, nil); cell != `\N` {
				row[len(row)-1] = new(unescape.Replace(cell))
			}
		}
		if rows.Values = append(rows.Values, row); len(row) != len(rows.Values[0]) || len(rows.Values) == 1 && !bytes.Contains(body[len(line):], []byte("\n")) {
			return nil, fmt.Errorf("the server's answer is not ClickHouse's: %.100q", line)
		}
	}
	if len(rows.Values) == 0 {
		return rows, nil
	}
	// The server names the session's zone in some types and not in others.
	inUTC := strings.NewReplacer("DateTime('UTC')", "DateTime", ", 'UTC')", ")")
	for i, name := range rows.Values[0] {
		rows.Columns = append(rows.Columns, resolve.Column{Name: adapter.Text(name), Type: inUTC.Replace(adapter.Text(rows.Values[1][i]))})
	}
	rows.Values = rows.Values[2:]
	return rows, nil
}
