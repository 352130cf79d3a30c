// Package attachments copies the files that belong to attempts into the report.
package attachments

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/result"
)

// Folder is where the report is written. It must be safe for concurrent use.
type Folder interface {
	Create(name string) (io.WriteCloser, error)
}

// bufferSize is the size up to which an attachment is read only once.
const bufferSize = 2 << 20

// Publish copies each attachment once, under the hash of its content, and sets its Stored and Size.
// One that cannot be read stays unavailable; an error means that the report could not be written.
func Publish(out Folder, run *result.Run) error {
	queue := distinct(run)
	var written sync.Map
	var failure atomic.Pointer[error]
	parallel.Run(len(queue), func() func(int) {
		c := copier{out: out, written: &written, buffer: make([]byte, bufferSize)}
		return func(i int) {
			if failure.Load() != nil {
				return
			}
			if err := c.publish(queue[i][0]); err != nil {
				failure.Store(&err)
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	for _, same := range queue {
		for _, other := range same[1:] {
			other.Stored, other.Size, other.MediaType = same[0].Stored, same[0].Size, cmp.Or(other.MediaType, same[0].MediaType)
		}
	}
	return nil
}

// distinct groups the available attachments by the file that they open.
func distinct(run *result.Run) (queue [][]*result.Attachment) {
	origins := map[string]int{}
	seen := map[*result.Attachment]bool{} // attempts may share their details
	for _, test := range run.Tests {
		for i := range test.Attempts {
			detail := test.Attempts[i].Detail
			for j := 0; detail != nil && j < len(detail.Attachments); j++ {
				attachment := &detail.Attachments[j]
				if attachment.Open == nil || seen[attachment] {
					continue
				}
				seen[attachment] = true
				index, known := origins[attachment.Origin]
				if !known || attachment.Origin == "" {
					index, queue = len(queue), append(queue, nil)
					origins[attachment.Origin] = index
				}
				queue[index] = append(queue[index], attachment)
			}
		}
	}
	return queue
}

type copier struct {
	out     Folder
	written *sync.Map // the names that some copier has taken
	buffer  []byte
}

func (c *copier) publish(attachment *result.Attachment) error {
	if !c.identify(attachment) {
		return nil
	}
	if _, taken := c.written.LoadOrStore(attachment.Stored, true); taken {
		return nil
	}
	file, err := c.out.Create(attachment.Stored)
	if err != nil {
		return err
	}
	if attachment.Size <= bufferSize {
		_, err = file.Write(c.buffer[:attachment.Size])
	} else {
		err = c.copy(file, attachment)
	}
	return errors.Join(err, file.Close())
}

// identify reads an attachment through to name it, and leaves its start in the buffer.
func (c *copier) identify(attachment *result.Attachment) (readable bool) {
	content, err := attachment.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	hash := sha256.New()
	held := 0
	for held < bufferSize && err == nil {
		var n int
		n, err = content.Read(c.buffer[held:])
		held += n
	}
	hash.Write(c.buffer[:held])
	var size int64
	if err == nil {
		size, err = io.Copy(hash, content)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return false
	}
	mediaType, extension := classify(c.buffer[:held])
	attachment.Stored = "attachments/" + hex.EncodeToString(hash.Sum(nil)[:16]) + extension
	attachment.Size, attachment.MediaType = size+int64(held), cmp.Or(attachment.MediaType, mediaType)
	return true
}

func (c *copier) copy(file io.Writer, attachment *result.Attachment) error {
	content, err := attachment.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.CopyBuffer(file, content, c.buffer)
	return err
}
