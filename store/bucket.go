package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/repmerge/repmerge/internal/redact"
)

// A server that stops answering must fail the command, not hang the CI job.
const (
	requestTimeout  = time.Minute
	transferTimeout = 10 * time.Minute
)

// bucket keeps objects in a cloud's storage, and copies of them in a cache.
type bucket struct {
	location string
	blobs    *blob.Bucket
	cache    *cache
}

func openBucket(ctx context.Context, address *url.URL, settings Cache) (*bucket, error) {
	if !slices.Contains([]string{"s3", "gs", "azblob"}, address.Scheme) {
		return nil, fmt.Errorf("a history is a folder or an s3://, gs:// or azblob:// URL, not %s://", address.Scheme)
	}
	if address.User != nil {
		return nil, errors.New("the history's URL holds credentials; give them the cloud's usual way, such as in the environment")
	}
	query := address.Query()
	prefix := strings.Trim(path.Join("/", address.Path, query.Get("prefix")), "/")
	if query.Del("prefix"); prefix != "" {
		query.Set("prefix", prefix+"/")
	}
	if address.Scheme == "s3" && query.Has("endpoint") {
		// What servers other than Amazon's need, unless the URL says otherwise.
		for name, value := range map[string]string{"use_path_style": "true", "response_checksum_validation": "when_required"} {
			if !query.Has(name) {
				query.Set(name, value)
			}
		}
	}
	b := &bucket{location: address.Scheme + "://" + path.Join(address.Host, prefix)}
	var err error
	if b.blobs, err = blob.OpenBucket(ctx, address.Scheme+"://"+address.Host+"?"+query.Encode()); err != nil {
		return nil, b.failure("open", "", err)
	}
	if b.cache, err = openCache(settings); err != nil {
		return nil, errors.Join(err, b.blobs.Close())
	}
	return b, nil
}

func (b *bucket) failure(action, key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s/%s: %s", action, b.location, key, redact.URLs(err.Error()))
}

func (b *bucket) list(ctx context.Context, folder string) (names []string, err error) {
	options := &blob.ListOptions{Prefix: folder, Delimiter: "/"}
	for token := blob.FirstPageToken; len(token) > 0; {
		var page []*blob.ListObject
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		page, token, err = b.blobs.ListPage(ctx, token, 1000, options)
		cancel()
		if err != nil {
			return nil, b.failure("list", folder, err)
		}
		for _, object := range page {
			names = append(names, strings.TrimPrefix(object.Key, folder))
		}
	}
	return names, nil
}

func (b *bucket) fetch(ctx context.Context, key string) (string, error) {
	return b.cache.get(key, func(file *os.File) error {
		ctx, cancel := context.WithTimeout(ctx, transferTimeout)
		defer cancel()
		err := b.blobs.Download(ctx, key, file, nil)
		if gcerrors.Code(err) == gcerrors.NotFound {
			return fmt.Errorf("%s/%s: %w", b.location, key, fs.ErrNotExist)
		}
		return b.failure("download", key, err)
	})
}

// put goes through the cache, so that the writer never downloads its own file.
func (b *bucket) put(ctx context.Context, key string, write func(io.Writer) error) error {
	_, err := b.cache.get(key, func(file *os.File) error {
		if err := write(file); err != nil {
			return err
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, transferTimeout)
		defer cancel()
		return b.failure("upload", key, b.blobs.Upload(ctx, key, file, &blob.WriterOptions{ContentType: "application/vnd.apache.parquet"}))
	})
	return err
}

func (b *bucket) remove(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := b.blobs.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return b.failure("delete", key, err)
	}
	return nil
}

func (b *bucket) close() error { return errors.Join(b.cache.trim(), b.blobs.Close()) }
