package mcp

import (
	"encoding/json"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

// A listener passes on the progress of one call.
type listener struct {
	token string

	mu sync.Mutex
	// report is nil once the call has ended.
	report func(source.Progress)
}

// hear takes the parameters of a notifications/progress. It ignores one that is unreadable, or of another call.
func (l *listener) hear(written json.RawMessage) {
	var heard struct {
		ProgressToken   string
		Progress, Total float64
		Message         string
	}
	if l == nil || json.Unmarshal(written, &heard) != nil || heard.ProgressToken != l.token {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.report != nil {
		l.report(source.Progress{Done: heard.Progress, Total: heard.Total, Message: heard.Message})
	}
}

// stop returns once nothing more will be reported.
func (l *listener) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.report = nil
}
