package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/repmerge/repmerge/internal/text"
)

// Progress is a one-line bar. It stays hidden for a job that ends within a moment.
type Progress struct {
	out   io.Writer
	mutex sync.Mutex
	next  time.Time
	width int // of the line that is showing
}

const redraw = 100 * time.Millisecond

// NewProgress starts a bar on a terminal.
func NewProgress(out io.Writer) *Progress { return &Progress{out: out, next: time.Now().Add(redraw)} }

// Update is safe for concurrent use.
func (p *Progress) Update(done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if now := time.Now(); now.After(p.next) {
		const cells = 24
		filled := cells * done / total
		line := fmt.Sprintf("reading [%-*s] %s of %s", cells, strings.Repeat("=", filled), text.Number(done), text.Count(total, "file"))
		p.next, p.width = now.Add(redraw), max(p.width, len(line))
		fmt.Fprintf(p.out, "\r%-*s", p.width, line)
	}
}

// Clear removes the bar.
func (p *Progress) Clear() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
	}
}
