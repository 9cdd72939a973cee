// Package cell holds values in PostgreSQL's binary form, so that a scan only copies them. It converts them to and
// from PostgreSQL's text form, and compares them.
package cell

import (
	"encoding/binary"
	"time"
	"unsafe"
)

// A Value is the binary form of one cell. The zero Value is NULL.
type Value struct {
	Data  string
	Valid bool
}

// String makes a value of a text type, or of bytea.
func String(data string) Value { return Value{data, true} }

// Int makes a bigint.
func Int(n int64) Value { return String(bigEndian(n, 8)) }

// Flag makes a boolean.
func Flag(b bool) Value {
	if b {
		return String("\x01")
	}
	return String("\x00")
}

// PostgreSQL counts from the year 2000.
const epochSeconds = 946684800

// Instant makes a timestamp.
func Instant(t time.Time) Value { return Int((t.Unix()-epochSeconds)*1e6 + int64(t.Nanosecond()/1e3)) }

// Int reads an integer of any width. NULL reads as 0.
func (v Value) Int() int64 { return signed(v.Data) }

// True reads a boolean. NULL is not true.
func (v Value) True() bool { return v.Data == "\x01" }

// Time reads a timestamp.
func (v Value) Time() time.Time { return time.Unix(v.Int()/1e6+epochSeconds, v.Int()%1e6*1e3).UTC() }

// Append adds the value behind its length, as it is in a row and on the wire.
func (v Value) Append(buf []byte) []byte {
	if !v.Valid {
		return append(buf, 0xff, 0xff, 0xff, 0xff)
	}
	if buf = binary.BigEndian.AppendUint32(buf, uint32(len(v.Data))); len(v.Data) == 8 { // most are, and this needs no call
		return binary.BigEndian.AppendUint64(buf, binary.BigEndian.Uint64(bytesOf(v.Data)))
	}
	return append(buf, v.Data...)
}

// A Row is its values, each behind its length.
type Row string

// NewRow joins values.
func NewRow(values []Value) Row {
	size := 0
	for _, v := range values {
		size += 4 + len(v.Data)
	}
	buf := make([]byte, 0, size)
	for _, v := range values {
		buf = v.Append(buf)
	}
	return Row(unsafe.String(unsafe.SliceData(buf), size))
}

// Split fills values with the first of the row's. They share its memory.
func (r Row) Split(values []Value) {
	at := 0
	for i := range values {
		size := r.sizeAt(at)
		if at += 4; size < 0 {
			values[i].Data, values[i].Valid = "", false
		} else {
			values[i].Data, values[i].Valid = string(r[at:at+size]), true
			at += size
		}
	}
}

// At returns one value.
func (r Row) At(column int) Value {
	at := 0
	for range column {
		at += 4 + max(0, r.sizeAt(at))
	}
	if size := r.sizeAt(at); size >= 0 {
		return String(string(r[at+4 : at+4+size]))
	}
	return Value{}
}

func (r Row) sizeAt(at int) int {
	return int(int32(binary.BigEndian.Uint32(bytesOf(string(r))[at : at+4])))
}

// bytesOf must only be read.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func signed(data string) (n int64) {
	if len(data) == 8 {
		return int64(binary.BigEndian.Uint64(bytesOf(data)))
	}
	for i := range len(data) {
		n = n<<8 | int64(data[i])
	}
	unused := 64 - 8*uint(len(data))
	return n << unused >> unused
}

func bigEndian(n int64, size int) string {
	var buf [8]byte
	binary.BigEndian.PutUint64(buf[:], uint64(n))
	return string(buf[8-size:])
}
