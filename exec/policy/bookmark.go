package policy

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"time"

	"rocky/artifacts"
)

// bookmark is how far the ledger has been read in a brief. Losing it only makes the next one longer.
type bookmark struct {
	Format int       `json:"format"`
	Read   time.Time `json:"read"`
}

func (l Ledger) bookmarkFile() string { return filepath.Join(string(l), "brief.json") }

// LastBrief returns the time given to [Ledger.MarkBrief], or zero.
func (l Ledger) LastBrief() time.Time {
	var mark bookmark
	if text, err := os.ReadFile(l.bookmarkFile()); err != nil || json.Unmarshal(text, &mark) != nil || mark.Format != Format {
		return time.Time{}
	}
	return mark.Read
}

// MarkBrief notes that all up to a time has been read.
func (l Ledger) MarkBrief(read time.Time) error {
	return artifacts.Publish(l.bookmarkFile(), func(to io.Writer) error { return json.NewEncoder(to).Encode(bookmark{Format, read}) })
}
