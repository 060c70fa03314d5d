package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spotlight-tools/spotlight/internal/render/output"
)

// slowAfter is how long a fetch runs before its progress is shown.
const slowAfter = 700 * time.Millisecond

// progress shows a slow fetch: as a line that is redrawn on a terminal, and as
// one line elsewhere.
type progress struct {
	w io.Writer

	mu          sync.Mutex
	timer       *time.Timer
	started     time.Time
	url         string
	read, total int64
	drawn, done bool
}

func (p *progress) report(url string, read, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.url = url
	p.read = read
	p.total = total
	if p.timer == nil {
		p.started = time.Now()
		p.timer = time.AfterFunc(slowAfter, p.draw)
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done {
		return
	}
	s := newScreen(p.w)
	text := "Fetching " + output.OneLine(p.url)
	if !isTerminal(p.w) {
		s.line(text + " ...")
		_ = s.flush() // progress is not worth failing for
		return
	}
	unit := "MiB"
	size := float64(1 << 20)
	if max(p.read, p.total) < 1<<20 {
		unit = "KiB"
		size = 1 << 10
	}
	amount := fmt.Sprintf(" %.1f", float64(p.read)/size)
	if p.total > 0 {
		amount += fmt.Sprintf(" of %.1f", float64(p.total)/size)
	}
	amount += fmt.Sprintf(" %s, %d s", unit, int(time.Since(p.started).Seconds()))
	if room := max(s.width-len(amount)-1, 10); columns(text) > room {
		text = string([]rune(text)[:room-1]) + "…"
	}
	_, _ = io.WriteString(p.w, "\r"+text+amount+"\x1b[K")
	p.drawn = true
	p.timer.Reset(100 * time.Millisecond)
}

// stop clears the line.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done = true
	if p.drawn {
		_, _ = io.WriteString(p.w, "\r\x1b[K")
	}
}
