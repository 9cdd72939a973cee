package server

import (
	"encoding/binary"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/engine"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
	"rocky/tools/lake/table"
)

// Rows are sent once this many bytes wait, so that the client works while the scan goes on.
const flushSize = 128 << 10

func (c *session) send(messages ...pgproto3.BackendMessage) {
	for _, message := range messages {
		if out, err := message.Encode(c.out); err == nil {
			c.out = out
		} else {
			c.broken = err
		}
	}
}

func (c *session) complete(tag string) { c.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)}) }

func (c *session) flush() error {
	if c.broken == nil {
		_, c.broken = c.wire.Write(c.out)
	}
	if c.out = c.out[:0]; cap(c.out) > 8*flushSize {
		c.out = nil
	}
	return c.broken
}

// open starts a message in place, which close ends. Going through pgproto3 would copy each row once more.
func (c *session) open(kind byte) (start int) {
	c.out = append(c.out, kind, 0, 0, 0, 0)
	return len(c.out) - 4
}

func (c *session) close(start int) error {
	if binary.BigEndian.PutUint32(c.out[start:], uint32(len(c.out)-start)); len(c.out) < flushSize {
		return nil
	}
	return c.flush()
}

// formats holds a code for each value, one for all, or none if all are text.
type formats []int16

func (f formats) of(i int) int16 {
	if len(f) == 0 {
		return pgproto3.TextFormat
	}
	return f[min(i, len(f)-1)]
}

func (c *session) describe(columns []table.Column, f formats) {
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, column := range columns {
		t := column.Type
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(column.Name), DataTypeOID: t.OID, DataTypeSize: int16(t.Size()), TypeModifier: int32(t.Modifier()), Format: f.of(i),
		}
	}
	c.send(&pgproto3.RowDescription{Fields: fields})
}

// A reply is the [engine.Client] of one statement.
type reply struct {
	*session
	describe bool
	formats  formats
}

func (r *reply) Send(rows *engine.Rows) (n int64, err error) {
	if r.describe {
		r.session.describe(rows.Columns, nil)
	}
	err = rows.Each(func(row []cell.Value) error {
		start := r.open('D')
		r.out = binary.BigEndian.AppendUint16(r.out, uint16(len(row)))
		for i, v := range row {
			if t := rows.Columns[i].Type; v.Valid && !t.IsText() && r.formats.of(i) == pgproto3.TextFormat {
				v.Data = t.Format(v)
			}
			r.out = v.Append(r.out)
		}
		n++
		return r.close(start)
	})
	return n, err
}

func copyFormat(columns int, isBinary bool) (overall byte, each []uint16) {
	if each = make([]uint16, columns); isBinary {
		overall = pgproto3.BinaryFormat
	}
	for i := range each {
		each[i] = uint16(overall)
	}
	return overall, each
}

func (r *reply) CopyOut(rows *engine.Rows, format *syntax.Copy) (n int64, err error) {
	overall, each := copyFormat(len(rows.Columns), format.Binary)
	r.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	header := engine.BinaryHeader // DuckDB wants it in one message with what follows
	err = rows.Each(func(row []cell.Value) error {
		start := r.open('d')
		if n++; !format.Binary {
			r.out = appendLine(r.out, rows.Columns, row, format.Null)
			return r.close(start)
		}
		out := binary.BigEndian.AppendUint16(append(r.out, header...), uint16(len(row)))
		for _, v := range row {
			out = v.Append(out)
		}
		r.out, header = out, ""
		return r.close(start)
	})
	if err != nil {
		return 0, err
	}
	if format.Binary {
		r.send(&pgproto3.CopyData{Data: []byte(header + "\xff\xff")})
	}
	r.send(&pgproto3.CopyDone{})
	return n, nil
}

var lineEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func appendLine(out []byte, columns []table.Column, row []cell.Value, null string) []byte {
	for i, v := range row {
		text := null
		if v.Valid {
			text = lineEscapes.Replace(columns[i].Type.Format(v))
		}
		out = append(append(out, text...), '\t')
	}
	return append(out[:len(out)-1], '\n')
}

func (r *reply) CopyIn(columns int, isBinary bool) (io.Reader, error) {
	overall, each := copyFormat(columns, isBinary)
	r.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyReader{session: r.session}, r.flush()
}

type copyReader struct {
	*session
	data []byte
	end  error
}

func (r *copyReader) Read(buf []byte) (int, error) {
	for len(r.data) == 0 && r.end == nil {
		switch message, err := r.receive(); message := message.(type) {
		case nil: // a lost connection must not pass for the end of the data
			r.end = pgerr.New(pgerr.ProtocolViolation, "the connection ended during COPY: %v", err)
		case *pgproto3.CopyData:
			r.data = message.Data
		case *pgproto3.CopyDone:
			r.end = io.EOF
		case *pgproto3.CopyFail:
			r.end = pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", message.Message)
		case *pgproto3.Flush, *pgproto3.Sync:
		default:
			r.end = unexpected(message)
		}
	}
	n := copy(buf, r.data)
	r.data = r.data[n:]
	return n, r.end
}
