package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// objects is a place for whole files: a folder or a bucket. Keys use forward slashes.
type objects interface {
	// list names what is directly in a folder, whose key is empty or ends with a slash. The names
	// of folders end with one too. A folder that does not exist is empty.
	list(ctx context.Context, folder string) ([]string, error)
	// fetch gives a path on this machine with the file's content. Either it or opening that path
	// fails with fs.ErrNotExist if the file is gone.
	fetch(ctx context.Context, key string) (string, error)
	// put publishes a file whole or not at all.
	put(ctx context.Context, key string, write func(io.Writer) error) error
	// remove succeeds if the file is already gone.
	remove(ctx context.Context, key string) error
	close() error
}

// folder keeps objects on disk, where DuckDB reads them in place.
type folder string

// unfinishedFolder holds files while they are written: outside the tables, but on their file system.
const unfinishedFolder = "tmp/"

func (f folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

func (f folder) list(_ context.Context, key string) ([]string, error) {
	entries, err := os.ReadDir(f.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		if entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && isFolder(f.path(key+entry.Name())) {
			names[i] += "/"
		}
	}
	return names, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (f folder) fetch(_ context.Context, key string) (string, error) { return f.path(key), nil }

func (f folder) put(_ context.Context, key string, write func(io.Writer) error) error {
	target := f.path(key)
	err := replaceFile(target, f.path(unfinishedFolder+uniqueName()), func(file *os.File) error {
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	})
	if err != nil {
		return err
	}
	// Make the name as durable as the content, where the system can.
	if parent, err := os.Open(filepath.Dir(target)); err == nil {
		_ = parent.Sync()
		return parent.Close()
	}
	return nil
}

func (f folder) remove(_ context.Context, key string) error {
	if err := os.Remove(f.path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (folder) close() error { return nil }

// replaceFile writes a temporary file and moves it into place, creating the folders of both.
func replaceFile(target, temporary string, write func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(temporary), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, target)
}

// scratchFile names a file in the system's temporary folder.
func scratchFile() string { return filepath.Join(os.TempDir(), "repmerge-"+rand.Text()+".parquet") }

func copyFile(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}
