package packages

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rocky/tools/dbt/project"
	"rocky/tools/workspace"
)

// incoming ends the name of the package's new version of a file that was edited.
const incoming = ".incoming"

// Change is what a command does to a project's files. It is planned in full before any is written.
type Change struct {
	root string
	lock *Lock
	// files gives each one's new text, or nil to delete it.
	files map[string]*string
}

// Outcome says what becomes of one package's files.
type Outcome struct {
	Written    []string `json:"files_written"`
	Incoming   []string `json:"files_incoming"`
	Deleted    []string `json:"files_deleted"`
	KeptEdited []string `json:"files_kept_edited"`
	Unchanged  int      `json:"files_unchanged"`
}

func newOutcome() Outcome {
	return Outcome{Written: []string{}, Incoming: []string{}, Deleted: []string{}, KeptEdited: []string{}}
}

// NewChange refuses a project in which a link could lead a write out of the packages' folders.
func NewChange(root string, lock *Lock) (*Change, error) {
	for _, folder := range folders("") {
		if err := filepath.WalkDir(filepath.Join(root, folder), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type()&fs.ModeSymlink != 0 {
				return Refuse("replace it with a plain file or folder", "%s is a symbolic link", file)
			}
			return err
		}); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return &Change{root, lock, map[string]*string{}}, nil
}

// hashOnDisk is "" for a missing file. Line ends and a byte-order mark are no edit.
func hashOnDisk(root, file string) string {
	text, err := project.ReadText(root, file)
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	} else if err != nil {
		return "unreadable"
	}
	return hashOf(text)
}

// Inspect returns the package's files that are edited, those that are missing, and the new versions that wait.
func (e Entry) Inspect(root string) (edited, missing, waiting []string) {
	for _, file := range slices.Sorted(maps.Keys(e.Files)) {
		if hash := hashOnDisk(root, file); hash == "" {
			missing = append(missing, file)
		} else if hash != e.Files[file] {
			edited = append(edited, file)
		}
		if hashOnDisk(root, file+incoming) != "" {
			waiting = append(waiting, file+incoming)
		}
	}
	return edited, missing, waiting
}

// Put plans to make the project's files those of a package.
func (c *Change) Put(v *Vendored) Outcome {
	before, o := c.lock.Find(v.Name), newOutcome()
	for _, file := range v.Import.Files {
		was, now, disk := before.Files[file.Path], v.Files[file.Path], hashOnDisk(c.root, file.Path)
		switch waiting := hashOnDisk(c.root, file.Path+incoming); {
		case disk == now || disk == "" || disk == was:
			if waiting != "" && (waiting == was || waiting == now) {
				c.files[file.Path+incoming] = nil
			}
			if disk == now {
				o.Unchanged++
			} else {
				c.files[file.Path], o.Written = &file.Text, append(o.Written, file.Path)
			}
		case now == was:
			o.KeptEdited = append(o.KeptEdited, file.Path)
		default:
			c.files[file.Path+incoming], o.Incoming = &file.Text, append(o.Incoming, file.Path+incoming)
			v.review("%s was edited and has also changed in the package, whose version is %s", file.Path, file.Path+incoming)
		}
	}
	edited, missing, _ := before.Inspect(c.root)
	for _, file := range slices.Sorted(maps.Keys(before.Files)) {
		// An edited model keeps its sidecar, without which it would be built otherwise.
		isKept := slices.ContainsFunc(edited, func(other string) bool {
			return other == file || v.Files[other] == "" && modelOf(other) == modelOf(file)
		})
		switch {
		case v.Files[file] != "" || slices.Contains(missing, file):
		case isKept:
			o.KeptEdited = append(o.KeptEdited, file)
			v.review("%s is no longer in the package, and is kept for its edits", file)
		default:
			c.files[file], o.Deleted = nil, append(o.Deleted, file)
		}
	}
	c.lock.replace(v.Name, v.Entry)
	return o
}

func modelOf(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), ".contract")
}

// Remove plans to delete a package's files, and returns them.
func (c *Change) Remove(e Entry, force bool) (deleted []string, err error) {
	edited, missing, waiting := e.Inspect(c.root)
	if edited != nil && !force {
		return nil, Refuse("pass --force to delete them too", "these files of %s were edited: %s", e.Name, strings.Join(edited, ", "))
	}
	for _, file := range append(slices.Sorted(maps.Keys(e.Files)), waiting...) {
		if !slices.Contains(missing, file) {
			c.files[file], deleted = nil, append(deleted, file)
		}
	}
	c.lock.replace(e.Name)
	return deleted, nil
}

// Apply writes the files and then the lock. If that fails, it puts back what was there.
func (c *Change) Apply() error {
	if c.files[LockFile] = new(c.lock.text()); len(c.lock.Packages) == 0 {
		c.files[LockFile] = nil
	}
	order := append(slices.DeleteFunc(slices.Sorted(maps.Keys(c.files)), func(file string) bool { return file == LockFile }), LockFile)
	earlier := map[string]*string{}
	for _, file := range order {
		if old, err := os.ReadFile(filepath.Join(c.root, file)); err == nil {
			earlier[file] = new(string(old))
		} else {
			earlier[file] = nil
		}
		if err := c.set(file, c.files[file]); err != nil {
			for file, text := range earlier {
				_ = c.set(file, text) // the first failure is the one to report
			}
			return Refuse("", "%v", err)
		}
	}
	return nil
}

func (c *Change) set(file string, text *string) error {
	full := filepath.Join(c.root, file)
	if text != nil {
		return workspace.Publish(full, func(temp string) error { return os.WriteFile(temp, []byte(*text), 0o666) })
	}
	if err := os.Remove(full); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for folder := path.Dir(file); strings.Contains(folder, "/") && os.Remove(filepath.Join(c.root, folder)) == nil; { // while they are empty
		folder = path.Dir(folder)
	}
	return nil
}
