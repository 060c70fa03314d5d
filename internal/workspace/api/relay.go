package api

import (
	"net/http"

	"github.com/spotlight-tools/spotlight/integration"
)

const (
	// MaxRelayed is the most bytes in the body of a relayed request, and in that of its answer.
	MaxRelayed = 32 << 20
	// RelayedType is the media type of a relayed answer. As a whole HTTP message it keeps
	// its own status and headers, and one that is cut short cannot pass for complete.
	RelayedType = "message/http"
	// RelayTool is the Tool of a relayed request in the journal. No integration can have that ID.
	RelayTool = "run.proxy"
)

// RelayedTooLarge refuses a request whose body is past [MaxRelayed].
func RelayedTooLarge() *Problem {
	return Errorf(TooLarge, "the request's body is past the limit of %d MiB, and was not sent", MaxRelayed>>20)
}

// Grant lets a run's proxy use secrets for one MCP server.
type Grant struct {
	Server   string    `json:"server"`
	StandIns []StandIn `json:"standIns"`
	// Ticket goes with each [Relayed]. The run's own token cannot get one.
	Ticket string `json:"ticket"`
}

// StandIn is the random text that a server gets in place of a secret.
type StandIn struct {
	Secret   string                `json:"secret"`
	Text     string                `json:"text"`
	Bindings []integration.Binding `json:"bindings"`
}

// Relayed is a server's request to a host that one of its secrets is bound to.
type Relayed struct {
	Server string      `json:"server"`
	Ticket string      `json:"ticket"`
	Method string      `json:"method"`
	URL    string      `json:"url"`
	Header http.Header `json:"header,omitempty"`
	Body   []byte      `json:"body,omitempty"`
}
