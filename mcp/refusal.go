package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/spotlight-tools/spotlight/internal/guard/egress"
)

// A refusal is an answer outside 2xx, or a JSON-RPC error.
type refusal struct {
	status int // 0 for a JSON-RPC error alone
	causes []error
	rpc    *jsonrpc.Error
	body   []byte
	// expired says that the server may have forgotten the session.
	expired bool
	// ofOtherRequest says that it answers something other than tools/call, such as a try to resume its stream.
	ofOtherRequest bool
}

func rpcRefusal(e *jsonrpc.Error) *refusal { return &refusal{rpc: e, causes: []error{e}} }

func (r *refusal) Error() string { return r.describe(maxMessageBytes) }

// describe gives at most so many bytes of the server's message.
func (r *refusal) describe(most int) string {
	text := "the server answered with an error"
	if r.status != 0 {
		text = r.causes[0].Error()
	}
	if r.rpc != nil && r.status != http.StatusUnauthorized {
		// The message is quoted, since it may reach a terminal.
		text += fmt.Sprintf(": %q (code %d)", clipWords(r.rpc.Message, most), r.rpc.Code)
	}
	return text
}

func (r *refusal) Unwrap() []error { return r.causes }

// answerError returns what is wrong with an answer, as far as its status and type show.
func answerError(req *http.Request, resp *http.Response, isCall bool) error {
	if resp.StatusCode/100 == 2 {
		kind := mediaType(resp)
		if kind != "" && kind != jsonType && kind != eventsType {
			return fmt.Errorf("the server answered with %s, so this is not an MCP endpoint", kind)
		}
		return nil
	}
	var cause error = &egress.StatusError{Status: resp.StatusCode}
	if resp.StatusCode == http.StatusUnauthorized {
		cause = &SignInError{Challenges: resp.Header.Values("Www-Authenticate")}
	}
	r := &refusal{status: resp.StatusCode, ofOtherRequest: !isCall, causes: []error{cause}}

	// For a forgotten session the specification says 404, but many servers say 400.
	inSession := req.Header.Get("Mcp-Session-Id") != ""
	r.expired = inSession && (r.status == http.StatusNotFound || r.status == http.StatusBadRequest)

	r.body, _ = io.ReadAll(io.LimitReader(resp.Body, maxRefusalBytes+1)) // The status says enough if this fails.
	_ = resp.Body.Close()                                                // It was only read.
	resp.Body = io.NopCloser(bytes.NewReader(r.body))
	var message struct{ Error *jsonrpc.Error }
	if json.Unmarshal(r.body, &message) == nil && message.Error != nil && message.Error.Code != 0 {
		r.rpc = message.Error
		r.causes = append(r.causes, message.Error)
	}
	return r
}

const (
	// maxRefusalBytes is how much of a refusal's body is kept.
	maxRefusalBytes = 64 << 10
	// maxMessageBytes is how much of a server's text an error holds.
	maxMessageBytes = 500
)

// clipWords shortens a server's text. It never divides a word, which may be a secret that is yet to be redacted.
func clipWords(text string, most int) string {
	if len(text) <= most {
		return text
	}
	end := strings.LastIndexAny(text[:most], " \t\r\n\",<>")
	return text[:end+1] + "…"
}
