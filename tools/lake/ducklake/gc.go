package ducklake

import (
	"fmt"
	"slices"
	"time"
)

// retention is the one row of rocklake_retention, or an empty row.
func (l *Lake) retention() row { return by(l.rows("rocklake_retention"), "one")[1] }

// record changes that row. Every operation that depends on what is retained calls it, so that of two that run at once
// one must start again.
func (l *Lake) record(changes fields) {
	r := l.retention()
	if changes["revision"] = r.int("revision") + 1; r.Def != nil {
		l.update(r, changes)
	} else {
		changes["one"] = 1
		l.insert("rocklake_retention", changes)
	}
	l.settle()
}

// Snapshot is a snapshot's id and time.
type Snapshot struct {
	ID   int64     `json:"id"`
	Time time.Time `json:"time,omitzero"`
}

// described leaves out the time of a snapshot that is gone.
func (l *Lake) described(id int64) Snapshot {
	if r, err := l.snapshot(id); err == nil {
		return Snapshot{r.int("snapshot_id"), r.get("snapshot_time").Time()}
	}
	return Snapshot{ID: id}
}

// RetainDays returns the snapshot that was the latest so many days ago, or 0.
func (l *Lake) RetainDays(days int64) (id int64) {
	cutoff := l.now.AddDate(0, 0, -int(min(days, 1e6)))
	for _, s := range l.snapshots() {
		if s.get("snapshot_time").Time().After(cutoff) {
			break
		}
		id = s.int("snapshot_id")
	}
	return id
}

// RetainSnapshots returns the oldest of the last n snapshots, for an n of at least 1.
func (l *Lake) RetainSnapshots(n int64) int64 {
	all := l.snapshots()
	return all[max(0, int64(len(all))-n)].int("snapshot_id")
}

// Collection is what [Lake.Collect] did.
type Collection struct {
	Before, After, Latest Snapshot // the first two are the horizon
	Hidden, Pinned        int      // of the snapshots before it
}

// Collect advances the horizon, never backwards, and hides the snapshots before it that no checkpoint pins.
func (l *Lake) Collect(horizon int64) (Collection, error) {
	before := l.retention().int("retain_from")
	c := Collection{Before: l.described(before), After: l.described(max(before, horizon)), Latest: l.described(Latest)}
	if horizon > c.Latest.ID {
		return c, fmt.Errorf("cannot retain from snapshot %d: the latest is %d", horizon, c.Latest.ID)
	}
	pinned := l.ids("rocklake_checkpoint", "snapshot_id")
	for _, s := range l.where("ducklake_snapshot", func(s row) bool { return s.int("snapshot_id") < c.After.ID }) {
		if pinned[s.int("snapshot_id")] {
			c.Pinned++
			continue
		}
		retired := fields{}
		for _, column := range definition(s.Name).Columns {
			retired[column.Name] = s.get(column.Name)
		}
		l.insert("rocklake_retired_snapshot", retired)
		l.delete(s)
		c.Hidden++
	}
	if c.Hidden > 0 || c.After.ID > before {
		l.record(fields{"retain_from": c.After.ID})
	}
	return c, l.err
}

// Checkpoint is a name that pins a snapshot.
type Checkpoint struct {
	Name, Description string
	Snapshot          int64
	Created           time.Time
}

// Checkpoints lists them, oldest first.
func (l *Lake) Checkpoints() (all []Checkpoint) {
	for r := range l.rows("rocklake_checkpoint") {
		all = append(all, Checkpoint{r.text("name"), r.text("description"), r.int("snapshot_id"), r.get("created").Time()})
	}
	return all
}

func (l *Lake) checkpoint(name string) (row, error) {
	all := slices.Collect(l.rows("rocklake_checkpoint"))
	if i := slices.IndexFunc(all, func(r row) bool { return r.text("name") == name }); i >= 0 {
		return all[i], nil
	}
	return row{}, fmt.Errorf("there is no checkpoint %q", name)
}

// Pin makes a checkpoint, and returns its snapshot.
func (l *Lake) Pin(name, description string, snapshot int64) (int64, error) {
	if taken, err := l.checkpoint(name); err == nil {
		return 0, fmt.Errorf("the checkpoint %q already exists, at snapshot %d", name, taken.int("snapshot_id"))
	}
	s, err := l.snapshot(snapshot)
	if err != nil {
		return 0, err
	}
	l.update(s, nil) // so that the commit fails if a client has expired it meanwhile
	l.insert("rocklake_checkpoint", fields{"name": name, "description": description, "snapshot_id": s.get("snapshot_id"), "created": l.now})
	l.record(fields{})
	return s.int("snapshot_id"), l.err
}

// Unpin deletes a checkpoint. Its snapshot stays until the next collection.
func (l *Lake) Unpin(name string) error {
	r, err := l.checkpoint(name)
	if err != nil {
		return err
	}
	l.delete(r)
	l.record(fields{})
	return l.err
}
