package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"
)

// Files reads a lake's data files, by the paths that DuckDB uses for them.
type Files struct {
	Options
	mu      sync.Mutex
	buckets map[string]*blob.Bucket
}

// A File has a name that is relative to the folder that was listed, with forward slashes.
type File struct {
	Name     string
	Size     int64
	Modified time.Time
}

// locate returns a bucket and a key, or nil and a path on this machine.
func (f *Files) locate(ctx context.Context, path string) (b *blob.Bucket, key string, err error) {
	if local, ok := LocalPath(path); ok {
		return nil, local, nil
	}
	scheme, rest, _ := strings.Cut(path, "://")
	scheme = cmp.Or(map[string]string{"s3a": "s3", "s3n": "s3", "gcs": "gs", "azure": "az"}[scheme], scheme)
	root, key, _ := strings.Cut(rest, "/")
	if scheme == "az" { // az://container/key, or az://account.blob.core.windows.net/container/key
		account, _, named := strings.Cut(root, ".")
		if named {
			root, key, _ = strings.Cut(key, "/")
		} else {
			account = cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT_NAME"), os.Getenv("AZURE_STORAGE_ACCOUNT"))
		}
		root = account + "/" + root
	}
	root = scheme + "://" + root

	f.mu.Lock()
	defer f.mu.Unlock()
	if b = f.buckets[root]; b == nil {
		if f.buckets == nil {
			f.buckets = map[string]*blob.Bucket{}
		}
		if b, err = OpenBucket(ctx, root, f.Options); err == nil {
			f.buckets[root] = b
		}
	}
	return b, key, err
}

// Size returns a file's size, or [fs.ErrNotExist].
func (f *Files) Size(ctx context.Context, path string) (int64, error) {
	b, key, err := f.locate(ctx, path)
	if err != nil {
		return 0, err
	}
	if b == nil {
		info, err := os.Stat(key)
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	}
	attributes, err := b.Attributes(ctx, key)
	if Absent(err) {
		return 0, fs.ErrNotExist
	} else if err != nil {
		return 0, Explain(err)
	}
	return attributes.Size, nil
}

// List returns every file under a folder, whose path ends in a slash.
func (f *Files) List(ctx context.Context, folder string) (files []File, err error) {
	b, prefix, err := f.locate(ctx, folder)
	if err != nil {
		return nil, err
	}
	if b != nil {
		err = eachObject(ctx, b, prefix, func(o *blob.ListObject) {
			files = append(files, File{strings.TrimPrefix(o.Key, prefix), o.Size, o.ModTime})
		})
		return files, err
	}
	if _, err := os.Stat(prefix); err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(prefix), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(filepath.Join(prefix, name))
		if err == nil {
			files = append(files, File{name, info.Size(), info.ModTime()})
		}
		return err
	})
	return files, err
}

// Tail returns a file's bytes from an offset on.
func (f *Files) Tail(ctx context.Context, path string, offset int64) ([]byte, error) {
	b, key, err := f.locate(ctx, path)
	if err != nil {
		return nil, err
	}
	var r io.ReadCloser
	if b != nil {
		r, err = b.NewRangeReader(ctx, key, offset, -1, nil)
		err = Explain(err)
	} else if r, err = os.Open(key); err == nil {
		_, err = r.(io.Seeker).Seek(offset, io.SeekStart)
	}
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(r)
	return data, errors.Join(err, r.Close())
}

// Close closes the buckets.
func (f *Files) Close() (err error) {
	for _, b := range f.buckets {
		err = errors.Join(err, b.Close())
	}
	return err
}
