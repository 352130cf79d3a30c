package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"
)

// Cache says where the files of buckets are kept on this machine.
type Cache struct {
	// Folder defaults to one in the user's cache folder.
	Folder string
	// Bytes is the most that stays once a command has finished.
	Bytes int64
}

// cachedSuffix marks the cache's own files, which are the only ones that it deletes.
const cachedSuffix = ".cached"

// cache holds copies of files that never change and whose names never repeat, so none goes stale.
type cache struct {
	Cache
	temporary bool
	filling   singleflight.Group // queries that run side by side want the same files
}

func openCache(settings Cache) (*cache, error) {
	c := &cache{Cache: settings}
	var err error
	if c.Folder != "" {
		err = os.MkdirAll(c.Folder, 0o700)
	} else if home, missing := os.UserCacheDir(); missing == nil && os.MkdirAll(filepath.Join(home, "repmerge"), 0o700) == nil {
		c.Folder = filepath.Join(home, "repmerge")
	} else { // containers often have no home
		c.temporary = true
		c.Folder, err = os.MkdirTemp("", "repmerge-")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot create the cache: %w; choose another folder with --cache-dir", err)
	}
	return c, nil
}

// get gives the path of a file, which fill writes if the cache lacks it.
func (c *cache) get(key string, fill func(*os.File) error) (string, error) {
	target := filepath.Join(c.Folder, hashOf(key).String()+"-"+path.Base(key)+cachedSuffix)
	_, err, _ := c.filling.Do(key, func() (any, error) {
		if now := time.Now(); os.Chtimes(target, now, now) == nil { // the time of last use
			return nil, nil
		}
		return nil, replaceFile(target, filepath.Join(c.Folder, uniqueName()+cachedSuffix), fill)
	})
	return target, err
}

// trim deletes the files that were used longest ago, until the rest fit the limit.
func (c *cache) trim() error {
	if c.temporary {
		return os.RemoveAll(c.Folder)
	}
	entries, err := os.ReadDir(c.Folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		// A young file with a bare unique name is another process's download.
		inUse := !strings.Contains(entry.Name(), "-") && !abandoned(entry.Name())
		if info, gone := entry.Info(); gone == nil && !inUse && strings.HasSuffix(entry.Name(), cachedSuffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := c.Bytes
	for _, file := range files {
		if room -= file.Size(); room < 0 {
			if failure := os.Remove(filepath.Join(c.Folder, file.Name())); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}
