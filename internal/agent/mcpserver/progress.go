package mcpserver

import (
	"context"
	"math"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/integration"
)

// A notifier tells a client of one request's progress: our own while a call waits,
// and then that of the tool's MCP server. The protocol has the number grow each time.
type notifier struct {
	send func(*mcp.ProgressNotificationParams)

	mu sync.Mutex
	// last and total are the numbers that were last sent.
	last, total float64
	sent        bool
	// relaying says that the server has reported, and offset is what its numbers are raised by.
	relaying bool
	offset   float64
}

// newNotifier returns nil for a request that does not ask for progress.
func newNotifier(ctx context.Context, req *mcp.CallToolRequest) *notifier {
	token := req.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	return &notifier{send: func(params *mcp.ProgressNotificationParams) {
		params.ProgressToken = token
		_ = req.Session.NotifyProgress(ctx, params) // If it is lost, the result still comes.
	}}
}

// pending keeps the client from giving up on a call that has not ended.
func (n *notifier) pending(message string) {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.relaying { // The server's next number must still be larger.
		n.notify(math.Nextafter(n.last, math.Inf(1)), message)
	} else {
		n.notify(n.last+1, message)
	}
}

// relay passes on what the tool's server reports.
func (n *notifier) relay(report integration.Progress) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sent && !n.relaying {
		n.offset = n.last + 1
	}
	n.relaying = true
	n.total = 0
	if report.Total > 0 {
		n.total = n.offset + report.Total
	}
	progress := n.offset + report.Done
	if n.sent {
		progress = max(progress, math.Nextafter(n.last, math.Inf(1)))
	}
	n.notify(progress, report.Message)
}

func (n *notifier) notify(progress float64, message string) {
	n.last = progress
	n.sent = true
	n.send(&mcp.ProgressNotificationParams{Progress: progress, Total: n.total, Message: message})
}
