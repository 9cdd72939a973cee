package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rocky/tools/driver"
	"rocky/tools/refactor"
	"rocky/tools/workspace"
)

// RenameResult is the document of `rocky rename`.
type RenameResult struct {
	Envelope
	Model string `json:"model"`
	// Column is empty where the model itself is renamed.
	Column  string        `json:"column,omitempty"`
	NewName string        `json:"new_name"`
	DryRun  bool          `json:"dry_run"`
	Files   []RenamedFile `json:"files"`
	Notes   []string      `json:"notes"`
}

// RenamedFile is what happens to one file.
type RenamedFile struct {
	Path    string        `json:"path"`
	MovedTo string        `json:"moved_to,omitempty"`
	Created bool          `json:"created,omitempty"`
	Lines   []ChangedLine `json:"lines"`
}

// ChangedLine is some whole lines of a file, before and after. Line counts from 1, in the file as it was.
type ChangedLine struct {
	Line   int    `json:"line"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Rename gives MODEL or MODEL.COLUMN another name, in every file that names it. With dryRun set it writes nothing.
// It refuses a rename after which the project would not mean the same.
func Rename(ctx context.Context, options Options, target, name string, dryRun bool) (*RenameResult, error) {
	build, err := driver.NewSession(options).Update(ctx, driver.Change{})
	if err != nil {
		return nil, err
	}
	column, err := build.Lineage().Find(target)
	if err != nil {
		return nil, err
	}
	change, err := refactor.Rename(ctx, build, column, name)
	if err != nil {
		return nil, err
	}
	result := &RenameResult{
		Envelope: envelope("rename"), Model: build.Models[column.Index].Name, Column: column.Name, NewName: name, DryRun: dryRun,
		Notes: append([]string{}, change.Notes...),
	}
	for _, file := range change.Files {
		result.Files = append(result.Files, RenamedFile{file.Path, file.MoveTo, file.IsNew, changedLines(file)})
	}
	if !dryRun {
		err = applyChange(build.Workspace, change)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func changedLines(file *refactor.FileChange) []ChangedLine {
	lines := []ChangedLine{}
	lineEnd := func(offset uint32) int {
		rest, _, _ := strings.Cut(file.Text[offset:], "\n")
		return int(offset) + len(rest)
	}
	for edits := file.Edits; len(edits) > 0; {
		start, end, count := strings.LastIndexByte(file.Text[:edits[0].Span.Start], '\n')+1, 0, 0
		for ; count < len(edits) && (count == 0 || int(edits[count].Span.Start) <= end); count++ {
			end = lineEnd(edits[count].Span.End)
		}
		head := refactor.FileChange{Edits: edits[:count]}
		head.Text, edits = file.Text[:end], edits[count:]
		lines = append(lines, ChangedLine{1 + strings.Count(file.Text[:start], "\n"), file.Text[start:end], head.Edited()[start:]})
	}
	return lines
}

// applyChange writes all of a change, or puts back what it has written.
func applyChange(w *workspace.Workspace, change *refactor.Change) (err error) {
	var undo []func() error
	defer func() {
		for _, step := range slices.Backward(undo) {
			if err != nil {
				err = errors.Join(err, step())
			}
		}
	}()
	for _, file := range change.Files {
		path := w.Abs(file.Path)
		if now, _ := w.Read(file.Path); now.Text != file.Text {
			return fmt.Errorf("%s changed while the rename was worked out; run the command again", file.Path)
		}
		switch saved, unreadable := os.ReadFile(path); {
		case file.IsNew:
			err, undo = os.WriteFile(path, []byte(file.Edited()), 0o666), append(undo, func() error { return os.RemoveAll(path) })
		case unreadable != nil:
			err = unreadable
		case file.Edits != nil:
			if err = w.Rewrite(file.Path, file.Edited()); err == nil {
				undo = append(undo, func() error { return os.WriteFile(path, saved, 0o666) })
			}
		}
		if to := w.Abs(cmp.Or(file.MoveTo, file.Path)); err == nil && to != path {
			if err = os.Rename(path, to); err == nil {
				undo = append(undo, func() error { return os.Rename(to, path) })
			}
		}
		if err != nil {
			return fmt.Errorf("nothing is renamed, as %s cannot be changed: %w", file.Path, err)
		}
	}
	return nil
}
