// Package process runs an adapter as a program of its own, which speaks JSON-RPC 2.0 on stdin and stdout, one message a line.
// [Driver] is rocky's end, and [Serve] is that of an adapter written in Go. docs/adapters.md lists the methods.
package process

import (
	"encoding/json"
	"fmt"
	"strings"

	"rocky/exec/adapter"
	"rocky/resolve"
)

// longestLine bounds one message.
const longestLine = 256 << 20

type request struct {
	Version string `json:"jsonrpc"`
	ID      uint64 `json:"id"`
	Method  string `json:"method"`
	Params  params `json:"params"`
}

// params leaves out what a method does not take, as an adapter may refuse a key that it does not know.
type params struct {
	Config  adapter.Config `json:"config,omitzero"`
	SQL     string         `json:"sql,omitempty"`
	Session string         `json:"session,omitempty"`
	Catalog *string        `json:"catalog,omitempty"`
	Schema  string         `json:"schema,omitempty"`
	Table   string         `json:"table,omitempty"`
	Prefix  string         `json:"prefix,omitempty"`
	// Call is the id of the request to cancel.
	Call uint64 `json:"call,omitempty"`
}

type response struct {
	Version string          `json:"jsonrpc"`
	ID      uint64          `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *failure        `json:"error,omitempty"`
}

type failure struct {
	Code    any    `json:"code"` // a word or a number
	Message string `json:"message"`
	Data    struct {
		Offset    *int `json:"offset,omitempty"`
		Transient bool `json:"transient,omitempty"`
	} `json:"data,omitzero"`
}

func (f *failure) err() error {
	refused := &adapter.StatementError{Message: f.Message, Offset: -1, Transient: f.Data.Transient}
	if f.Data.Offset != nil {
		refused.Offset = *f.Data.Offset
	}
	return refused
}

// result holds what any method returns.
type result struct {
	Manifest *adapter.Manifest    `json:"manifest,omitempty"`
	Session  string               `json:"session,omitempty"`
	Written  int64                `json:"rows_affected,omitempty"`
	Columns  []column             `json:"columns,omitempty"`
	Rows     [][]value            `json:"rows,omitempty"`
	Exists   bool                 `json:"exists,omitempty"`
	Sources  []adapter.Discovered `json:"sources,omitempty"`
}

// column may be given as its name alone.
type column adapter.Column

func (c *column) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &c.Name)
	}
	return json.Unmarshal(text, (*adapter.Column)(c))
}

// value is any JSON value as text, so that a number keeps every digit.
type value struct{ text *string }

func (v value) MarshalJSON() ([]byte, error) { return json.Marshal(v.text) }

func (v *value) UnmarshalJSON(text []byte) error {
	if text[0] == '"' || string(text) == "null" {
		return json.Unmarshal(text, &v.text)
	}
	v.text = new(string(text))
	return nil
}

// decodeResult also takes a bare manifest, and a bare list of columns.
func decodeResult(method string, text json.RawMessage) (r result, err error) {
	switch {
	case method == "describe_table" && strings.HasPrefix(string(text), "["):
		err = json.Unmarshal(text, &r.Columns)
	case strings.HasPrefix(string(text), "{"):
		err = json.Unmarshal(text, &r)
	}
	if method == "initialize" && err == nil && r.Manifest == nil {
		if err = json.Unmarshal(text, &r.Manifest); err == nil && (r.Manifest == nil || r.Manifest.Name == "") {
			err = fmt.Errorf("it has no manifest")
		}
	}
	for i, row := range r.Rows {
		if len(row) != len(r.Columns) {
			return r, fmt.Errorf("row %d has %d values for %d columns", i+1, len(row), len(r.Columns))
		}
	}
	return r, err
}

func (r *result) rows() *adapter.Rows {
	rows := &adapter.Rows{Values: make([][]*string, len(r.Rows))}
	for _, c := range r.Columns {
		rows.Columns = append(rows.Columns, resolve.Column{Name: c.Name, Type: c.Type})
	}
	for i, row := range r.Rows {
		for _, v := range row {
			rows.Values[i] = append(rows.Values[i], v.text)
		}
	}
	return rows
}

func resultOf(rows *adapter.Rows) (r result) {
	for _, c := range rows.Columns {
		r.Columns = append(r.Columns, column{c.Name, c.Type, !c.NotNull})
	}
	r.Rows = make([][]value, len(rows.Values))
	for i, row := range rows.Values {
		for _, text := range row {
			r.Rows[i] = append(r.Rows[i], value{text})
		}
	}
	return r
}
