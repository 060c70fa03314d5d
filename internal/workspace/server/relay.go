package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/relay"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// relaySilence is the longest that a host may keep a relayed request without sending anything.
const (
	// relaySilence is the longest that a host may keep a relayed request without sending anything.
	relaySilence = 5 * time.Minute
	// maxRelayBody is the most bytes of a relayed request as it arrives: in base64, and with its headers.
	maxRelayBody = api.MaxRelayed*4/3 + 1<<20
)

func (s *server) grantStandIns(ctx context.Context, r request) ([]api.Grant, error) {
	run, err := findRun(ctx, s.Store, r, r.Person)
	if err != nil {
		return nil, err
	}
	profile, err := s.Store.RunProfile(ctx, r.Team, run)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	secrets, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	if err != nil {
		return nil, err
	}
	tickets := relay.Tickets{Vault: s.Vault, Secrets: secrets, Team: r.Team, Run: run}
	var grants []api.Grant
	for _, server := range profile.MCPServers {
		if len(server.Secrets()) == 0 {
			continue
		}
		grant, err := tickets.Grant(ctx, server.Name, server.Secrets())
		if err != nil {
			return nil, err
		}
		grants = append(grants, grant)
	}
	return grants, nil
}

// relayHandler returns the handler that writes a host's answer as it arrives. Its requests share their connections.
func (s *server) relayHandler() handler {
	pool := &integration.Pool{}
	reach := func(named []string) integration.Options {
		opts := s.Reach(named)
		opts.Pool = cmp.Or(opts.Pool, pool)
		return opts
	}
	return handler{
		in:     reflect.TypeFor[api.Relayed](),
		out:    reflect.TypeFor[string](),
		limit:  s.relayLimit,
		stream: func(w http.ResponseWriter, r request) error { return s.relay(w, r, reach) },
	}
}

func (s *server) relayLimit(api.Caller) int64 { return min(maxRelayBody, s.MaxBody) }

func (s *server) relay(w http.ResponseWriter, r request, reach func([]string) integration.Options) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	asked, err := readBody[api.Relayed](r, s.relayLimit(r.Caller))
	if err != nil {
		return err
	}
	// The secrets are read anew, so that one that is replaced or bound elsewhere counts at once.
	secrets, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	if err != nil {
		return err
	}
	tickets := relay.Tickets{Vault: s.Vault, Secrets: secrets, Team: r.Team, Run: r.Run}
	keys, hidden, err := tickets.Redeem(ctx, asked.Server, asked.Ticket)
	if err != nil {
		return err
	}
	sender := relay.Relay{Keys: keys, Hidden: hidden, Reach: reach, Silence: relaySilence}
	sender.Authorities = func(ctx context.Context, secrets []string) (string, error) {
		return s.Store.AuthoritiesFor(ctx, r.Team, secrets)
	}

	go s.cancelWhenRunEnds(ctx, r.Clone(ctx), cancel)
	answer, err := sender.Send(ctx, asked)
	lasting := context.WithoutCancel(ctx)
	note := s.gate.Note
	if onlyReads(asked) {
		note = s.gate.NoteRead
	}
	noteErr := note(lasting, r.Caller, relayedCall(asked, answer, err))
	s.warn(lasting, "cannot journal a relayed request", noteErr)
	if err != nil {
		return err
	}
	defer func() { _ = answer.Body.Close() }() // It was only read.
	writeAnswer(w, answer)
	return nil
}

func onlyReads(asked api.Relayed) bool {
	return asked.Method == http.MethodGet || asked.Method == http.MethodHead
}

// relayedCall is the journal's entry for a relayed request. It says where a key went, and leaves out the query,
// the headers and the bodies, which are the MCP server's own affair.
func relayedCall(asked api.Relayed, answer *http.Response, failure error) api.Call {
	target, _, _ := strings.Cut(asked.URL, "?")
	inputs := api.Object{
		{Name: "server", Value: api.Quote(asked.Server)},
		{Name: "method", Value: api.Quote(asked.Method)},
		{Name: "url", Value: api.Quote(target)},
	}
	call := api.Call{Tool: api.RelayTool, State: api.Failed, Decision: api.Allowed, Inputs: inputs.JSON()}
	if failure == nil {
		call.State = api.Done
		call.Status = answer.StatusCode
		return call
	}
	call.Problem = failure.Error()
	if slices.Contains([]api.Code{api.NotAllowed, api.BadRequest, api.TooLarge}, api.CodeOf(failure)) {
		call.Decision = api.Refused
	} else if !onlyReads(asked) {
		call.State = api.Unknown // The host may have acted on it.
	}
	return call
}

// cancelWhenRunEnds cuts an exchange that outlasts its run, or this server.
func (s *server) cancelWhenRunEnds(ctx context.Context, r *http.Request, cancel func()) {
	defer cancel()
	for sleep(ctx, api.RunLease/5) {
		select {
		case <-s.Stopping:
			return
		default:
		}
		_, err := s.Identify(r)
		if api.CodeOf(err) == api.Unauthorized {
			return
		}
	}
}

// writeAnswer writes a host's whole HTTP answer as the body of the server's own.
func writeAnswer(w http.ResponseWriter, answer *http.Response) {
	w.Header().Set("Content-Type", api.RelayedType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // Otherwise nginx would hold a stream back.
	sent := *answer
	if sent.ContentLength < 0 {
		sent.Body = flushingBody{ReadCloser: answer.Body, to: http.NewResponseController(w)}
	}
	_ = sent.Write(w) // After a failure the message lacks its end, which its reader notices.
}

// A flushingBody sends what has been written before it waits for more.
type flushingBody struct {
	io.ReadCloser
	to *http.ResponseController
}

func (f flushingBody) Read(p []byte) (int, error) {
	_ = f.to.Flush()                       // A failure shows at the next write.
	_ = f.to.SetWriteDeadline(time.Time{}) // HTTP/2 would count the wait against the last write's deadline.
	return f.ReadCloser.Read(p)
}
