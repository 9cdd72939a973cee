package store

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
)

// A log file is a header, frames, and then zeros. Writing over zeros changes no metadata, which halves a sync.
//
//	header = "rocklake" format(4) firstSlot(8) mark(8) checksum(4)
//	frame  = mark(8) length(8) checksum(4) record
//
// The mark is random, so no user's data can pass for a frame.
const (
	magic      = "rocklake"
	headerSize = 32
	frameSize  = 20
	padding    = 1 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum is the one that the format uses.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

type logFile struct {
	*os.File
	identity fs.FileInfo
	mark     []byte
	first    int64
	size     int64

	// Where reading and appending go on.
	slot, offset int64
	searched     bool // whether all that follows offset has been looked at
	torn         bool // whether a crash left part of a frame there
}

func newLog(first int64, records [][]byte) []byte {
	mark := []byte(rand.Text()[:8])
	data := binary.BigEndian.AppendUint32([]byte(magic), Format)
	data = append(binary.BigEndian.AppendUint64(data, uint64(first)), mark...)
	data = binary.BigEndian.AppendUint32(data, Checksum(data))
	for _, record := range records {
		data = appendFrame(data, mark, record)
	}
	return data
}

func appendFrame(data, mark, record []byte) []byte {
	data = binary.BigEndian.AppendUint64(append(data, mark...), uint64(len(record)))
	return append(binary.BigEndian.AppendUint32(data, Checksum(record)), record...)
}

func openLog(path string, readOnly bool) (*logFile, error) {
	mode := os.O_RDWR
	if readOnly {
		mode = os.O_RDONLY
	}
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return nil, err
	}
	header := make([]byte, headerSize)
	identity, err := file.Stat()
	if _, short := io.ReadFull(file, header); short != nil || !bytes.HasPrefix(header, []byte(magic)) {
		err = fmt.Errorf("%w: %s is not a log of rocklake", ErrDamaged, path)
	} else if other := CheckFormat(binary.BigEndian.Uint32(header[8:])); other != nil {
		err = other
	} else if Checksum(header[:28]) != binary.BigEndian.Uint32(header[28:]) {
		err = fmt.Errorf("%w: the header of %s is unreadable", ErrDamaged, path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	first := int64(binary.BigEndian.Uint64(header[12:]))
	return &logFile{File: file, identity: identity, mark: header[20:28], first: first, slot: first, offset: headerSize}, nil
}

// CheckFormat fails for any version but [Format].
func CheckFormat(found uint32) error {
	if found != Format {
		return fmt.Errorf("%w: it has %d, and this rocklake reads %d", ErrFormat, found, Format)
	}
	return nil
}

// endsAt reports, for the price of one small read, that a slot is the next to be filled.
func (l *logFile) endsAt(slot int64) bool {
	var next [8]byte
	_, err := l.ReadAt(next[:], l.offset)
	return l.searched && slot == l.slot && next == [8]byte{} && (err == nil || errors.Is(err, io.EOF))
}

// frame returns the record at the start of data, or nil.
func (l *logFile) frame(data []byte) []byte {
	if len(data) < frameSize || !bytes.HasPrefix(data, l.mark) {
		return nil
	}
	size, rest := binary.BigEndian.Uint64(data[8:]), data[frameSize:]
	if size == 0 || size > uint64(len(rest)) || Checksum(rest[:size]) != binary.BigEndian.Uint32(data[16:]) {
		return nil
	}
	return rest[:size]
}

// read returns the records from a slot on, and moves to the end.
func (l *logFile) read(from int64) (records [][]byte, err error) {
	switch {
	case from < l.first:
		return nil, ErrErased
	case l.endsAt(from):
		return nil, nil
	case from < l.slot:
		l.slot, l.offset = l.first, headerSize
	}
	if l.size, err = l.Seek(0, io.SeekEnd); err != nil {
		return nil, err
	}
	data := make([]byte, max(0, l.size-l.offset))
	if _, err := l.ReadAt(data, l.offset); err != nil {
		return nil, err
	}
	for record := l.frame(data); record != nil; record = l.frame(data) {
		if l.slot >= from {
			records = append(records, bytes.Clone(record)) // rows will share it, and must not keep the zeros alive
		}
		data = data[frameSize+len(record):]
		l.slot, l.offset = l.slot+1, l.offset+int64(frameSize+len(record))
	}
	// Only the last frame can be torn: each was synced before the next began.
	if l.slot < from || len(data) > 0 && bytes.Contains(data[1:], l.mark) {
		return nil, fmt.Errorf("%w: record %d of %s is unreadable", ErrDamaged, l.slot, l.Name())
	}
	l.searched, l.torn = true, bytes.Count(data, []byte{0}) < len(data)
	return records, nil
}

// append adds a record at the end, to which read has moved.
func (l *logFile) append(record []byte) error {
	if l.torn {
		if err := l.cut(); err != nil {
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
	}
	data := appendFrame(make([]byte, 0, frameSize+len(record)), l.mark, record)
	end := l.offset + int64(len(data))
	if end > l.size {
		data, l.size = append(data, make([]byte, padding)...), end+padding
	}
	_, err := l.WriteAt(data, l.offset)
	if err == nil {
		err = syncData(l.File)
	}
	if err == nil {
		l.slot, l.offset = l.slot+1, end
		return nil
	}
	// After a failed sync, a second one proves nothing. So the record is taken back.
	if stuck := l.cut(); stuck != nil {
		return fmt.Errorf("%w: %w, and then %w", ErrDamaged, err, stuck)
	}
	return fmt.Errorf("%w: %w", ErrRefused, err)
}

func (l *logFile) cut() error {
	err := errors.Join(l.Truncate(l.offset), l.Sync())
	l.size, l.torn = l.offset, err != nil
	return err
}
