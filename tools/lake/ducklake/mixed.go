package ducklake

import (
	"context"
	"fmt"
	"slices"

	"rocky/tools/lake/footer"
	"rocky/tools/lake/store"
)

// How many rows may be deleted in the catalog to take mixed files back to a snapshot.
const maxSeparated = 10_000_000

// A separation deals with the files that mix changes from before and after a snapshot, as merges, flushes and repeated
// deletes make them. Only a filter in the client tells the two apart, and it does not apply at later snapshots. So a
// data file's later rows become inlined deletes, and so do the earlier rows of a file of deletes, which is left out.
type separation struct {
	snapshot row
	mixed    ids                       // data files that are mixed, or whose file of deletes is
	deletes  map[int64][]footer.Change // by data file
}

// holds reports whether a file that is visible at the snapshot is mixed. A flush gives its deletes no partial_max, but
// their id shows that they were written later.
func (s separation) holds(file row) bool {
	id := file.get("delete_file_id")
	return file.int("partial_max") > s.snapshot.int("snapshot_id") || id.Valid && id.Int() >= s.snapshot.int("next_file_id")
}

// separate reads those files, and no others.
func (l *Lake) separate(ctx context.Context, files *store.Files, snapshot int64) (separation, error) {
	at, err := l.snapshot(snapshot)
	if err != nil {
		return separation{}, err
	}
	s, paths, total := separation{at, ids{}, map[int64][]footer.Change{}}, l.paths(), 0
	dataFiles := l.visible("ducklake_data_file", snapshot)
	needed := idsOf(dataFiles, "data_file_id")
	mixed := slices.DeleteFunc(append(dataFiles, l.visible("ducklake_delete_file", snapshot)...), func(file row) bool {
		return !s.holds(file) || !needed[file.int("data_file_id")]
	})
	if len(mixed) == 0 {
		return s, nil
	}
	reader, err := footer.NewReader(files)
	if err != nil {
		return s, err
	}
	defer reader.Close() //nolint:errcheck // only temporary files are left
	for _, file := range mixed {
		id, isData := file.int("data_file_id"), file.Table == "ducklake_data_file"
		changes, err := reader.Changes(ctx, paths.of(file), isData, snapshot, maxSeparated-total+1)
		if total += len(changes); total > maxSeparated {
			err = fmt.Errorf("more than %d rows would have to be marked as deleted", maxSeparated)
		}
		if err != nil {
			return s, fmt.Errorf("%s also holds changes after snapshot %d, which cannot be told apart: %w; copy its table with SELECT ... AT (VERSION => %[2]d) instead", paths.of(file), snapshot, err)
		}
		for i := 0; isData && i < len(changes); i++ {
			changes[i].Snapshot = snapshot // before it, the client's filter still hides the row
		}
		s.mixed[id], s.deletes[id] = true, append(s.deletes[id], changes...)
	}
	return s, nil
}

func (l *Lake) deleteInline(tableID, fileID, position, snapshot int64) {
	l.insert(inlinedDeletes(tableID), fields{"file_id": fileID, "row_id": position, "begin_snapshot": snapshot})
}
