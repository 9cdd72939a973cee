package engine

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"rocky/tools/lake/cell"
	"rocky/tools/lake/pgerr"
	"rocky/tools/lake/syntax"
)

// BinaryHeader opens COPY's binary format: a signature, no flags and no extension.
const BinaryHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

func (s *Session) copyIn(c *syntax.Copy, client Client) (n int64, err error) {
	in, err := s.inserter(&c.Into)
	if err != nil {
		return 0, err
	}
	stream, err := client.CopyIn(len(in.given), c.Binary)
	if err != nil {
		return 0, err
	}
	data := bufio.NewReader(stream)
	next := func() (bool, error) { return in.readLine(data, c.Null) }
	if c.Binary {
		next = func() (bool, error) { return in.readTuple(data) }
		if header, err := data.Peek(len(BinaryHeader)); string(header) != BinaryHeader {
			return 0, badCopy("the signature is not recognised", err)
		}
		_, _ = data.Discard(len(BinaryHeader))
	}
	for ; ; n++ {
		if more, err := next(); err != nil {
			return 0, err
		} else if !more {
			break
		}
		if err := s.tx.Insert(in.Name, in.row); err != nil {
			return 0, err
		}
	}
	if _, err := data.ReadByte(); !errors.Is(err, io.EOF) {
		return 0, badCopy("there is data after the end", err)
	}
	s.inserted(in.Name)
	return n, nil
}

// badCopy prefers the cause, if that is more than the end of the data.
func badCopy(problem string, cause error) error {
	if cause != nil && !errors.Is(cause, io.EOF) && !errors.Is(cause, io.ErrUnexpectedEOF) {
		return cause
	}
	return pgerr.New(pgerr.BadCopyFormat, "bad COPY data: %s", problem)
}

func (in *inserter) readTuple(data io.Reader) (bool, error) {
	var fields int16
	if err := binary.Read(data, binary.BigEndian, &fields); errors.Is(err, io.EOF) || fields == -1 {
		return false, nil
	} else if int(fields) != len(in.given) {
		return false, badCopy("a row has the wrong number of fields", err)
	}
	var field bytes.Buffer // it grows with the data, and not by a length that may be false
	for _, column := range in.given {
		var size int32
		err := binary.Read(data, binary.BigEndian, &size)
		if field.Reset(); err == nil && size > 0 {
			_, err = io.CopyN(&field, data, int64(size))
		}
		if in.row[column] = (cell.Value{}); err != nil || size < -1 {
			return false, badCopy("a row is cut short", err)
		} else if size >= 0 {
			if in.row[column], err = in.Columns[column].Type.Receive(field.String()); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

func (in *inserter) readLine(data *bufio.Reader, null string) (bool, error) {
	line, err := data.ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	fields := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
	if line == "" || fields[0] == `\.` {
		return false, nil
	} else if len(fields) != len(in.given) {
		return false, badCopy("a row has the wrong number of fields", nil)
	}
	for i, column := range in.given {
		if in.row[column] = (cell.Value{}); fields[i] != null {
			if in.row[column], err = in.Columns[column].Type.Parse(syntax.Unescape(fields[i])); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}
