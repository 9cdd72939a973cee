package footer

import (
	"context"
	"errors"
)

// The columns that DuckLake adds to a file that it rewrites.
const (
	RowIDColumn    = "_ducklake_internal_row_id"
	SnapshotColumn = "_ducklake_internal_snapshot_id"
)

// A Change is the position of a row in a data file, and the snapshot that inserted or deleted it.
type Change struct{ Position, Snapshot int64 }

// Changes fetches a whole file that spans several snapshots. It returns a data file's rows from after a snapshot, or
// the deletes up to it from a file of deletes.
func (r *Reader) Changes(ctx context.Context, path string, isData bool, snapshot int64, limit int) (changes []Change, err error) {
	whole, err := r.files.Tail(ctx, path, 0)
	if err == nil {
		err = checkEnd(whole)
	}
	if err != nil {
		return nil, err
	}
	query := "SELECT pos, " + SnapshotColumn + " AS s FROM read_parquet(?) WHERE s <= ? LIMIT ?"
	if isData { // a user's column could hide file_row_number
		query = "SELECT n - 1, s FROM (SELECT " + SnapshotColumn + " AS s, row_number() OVER () AS n FROM read_parquet(?)) WHERE s > ? LIMIT ?"
	}
	err = r.withCopy(whole, 0, func(local string) error {
		rows, err := r.db.QueryContext(ctx, query, local, snapshot, limit)
		if err != nil {
			return err
		}
		for err == nil && rows.Next() {
			var c Change
			err = rows.Scan(&c.Position, &c.Snapshot)
			changes = append(changes, c)
		}
		return errors.Join(err, rows.Err(), rows.Close())
	})
	return changes, err
}
