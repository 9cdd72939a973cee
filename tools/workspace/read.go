package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rocky/artifacts/diag"
)

// The largest files that are read.
const (
	MaxFileSize = 16 << 20
	MaxSeedSize = 256 << 20
)

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 64<<10)) }}

// Read returns a file's text, the same whichever editor saved it: a byte-order mark is honoured,
// and line ends are \n. A file that is not text gives a diagnostic and no text.
func (w *Workspace) Read(path string) (diag.File, diag.List) { return w.ReadUpTo(path, MaxFileSize) }

// ReadUpTo is [Workspace.Read] with another limit on the size.
func (w *Workspace) ReadUpTo(path string, limit int) (diag.File, diag.List) {
	file := diag.File{Path: path}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	raw, err := w.readThrough((*buffer)[:0], path, limit)
	if len(raw) > limit {
		problem := diag.New(diag.OverLimit, diag.Location{File: path}, "the file is larger than %d MiB", limit>>20)
		return file, diag.List{problem.WithHelp("keep data in a table or a data file, not in SQL")}
	}
	var text []byte
	if *buffer = raw; err == nil {
		text, _, err = transform.Append(unicode.BOMOverride(transform.Nop), make([]byte, 0, len(raw)), raw)
	}
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return file, diag.List{diag.New(diag.UnreadableFile, diag.Location{File: path}, "cannot read the file: %v", err)}
	}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return file, diag.List{notText(diag.File{Path: path, Text: string(text)})}
	}
	file.Text = UnixLines(unsafe.String(unsafe.SliceData(text), len(text)))
	return file, nil
}

// UnixLines makes every line end \n.
func UnixLines(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return lineEnds.Replace(text)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func notText(file diag.File) diag.Diagnostic {
	offset := strings.IndexFunc(file.Text, func(r rune) bool { return r == 0 || r == utf8.RuneError })
	at := file.Locate(diag.SpanOf(offset, offset+1))
	at.Excerpt, at.Marked = "", diag.Span{}
	return diag.New(diag.UnreadableFile, at, "the file is not UTF-8 text: it holds the byte 0x%02X", file.Text[offset]).
		WithHelp("save it as UTF-8, or as UTF-16 with a byte-order mark")
}
