package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"maps"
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
const relaySilence = 5 * time.Minute

// A ticket holds a server's stand-ins by the names of their secrets. It is sealed for
// one server of one run, so nothing is stored, and any server on the database can open it.
type ticket map[string]string

func ticketLabel(team, run, server string) []string { return []string{"ticket", team, run, server} }

func (s *server) grants(ctx context.Context, r request) ([]api.Grant, error) {
	run, err := s.findRun(ctx, r, r.Person)
	if err != nil {
		return nil, err
	}
	profile, err := s.Store.RunProfile(ctx, r.Team, run)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	ring, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	if err != nil {
		return nil, err
	}
	var grants []api.Grant
	for _, server := range profile.MCPServers {
		grant, standIns := api.Grant{Server: server.Name}, ticket{}
		for _, name := range server.Secrets() {
			secret, err := ring.Secret(ctx, name)
			if err != nil {
				return nil, api.Errorf(api.Unusable, "the secret %s of the server %s: %s", name, server.Name, err)
			}
			standIns[name] = "standin" + rand.Text()
			grant.StandIns = append(grant.StandIns, api.StandIn{Secret: name, Text: standIns[name], Bindings: secret.Bindings})
		}
		if len(standIns) == 0 {
			continue
		}
		plain, _ := api.Marshal(standIns) // it holds only text
		sealed, err := s.Vault.Seal(plain, ticketLabel(r.Team, run, server.Name)...)
		if err != nil {
			return nil, err
		}
		grant.Ticket = base64.RawURLEncoding.EncodeToString(sealed)
		grants = append(grants, grant)
	}
	return grants, nil
}

// relayFor reads the secrets anew, so that one that is replaced or bound elsewhere counts at once.
func (s *server) relayFor(ctx context.Context, r request, asked api.Relayed, pool *integration.Pool) (*relay.Relay, error) {
	var standIns ticket
	sealed, _ := base64.RawURLEncoding.DecodeString(asked.Ticket) // then it does not open
	if plain, err := s.Vault.Open(sealed, ticketLabel(r.Team, r.Run, asked.Server)...); err != nil || api.Unmarshal(plain, &standIns) != nil {
		return nil, api.Errorf(api.NotAllowed, "the ticket is not one for this run and the server %q", asked.Server)
	}
	ring, err := s.Vault.Secrets(ctx, s.Store, r.Team)
	if err != nil {
		return nil, err
	}
	out := &relay.Relay{Silence: relaySilence, Reach: func(named []string) integration.Options {
		opts := s.Reach(named)
		opts.Pool = cmp.Or(opts.Pool, pool)
		return opts
	}}
	names := slices.Sorted(maps.Keys(standIns))
	for _, name := range names {
		secret, err := ring.Secret(ctx, name)
		if err != nil {
			return nil, api.Errorf(api.Unusable, "the secret %s: %s", name, err)
		}
		out.Keys = append(out.Keys, relay.Key{Name: name, StandIn: standIns[name], Secret: secret})
	}
	out.Hidden = ring.Values(names...)
	return out, nil
}

// relays is the handler that writes a host's answer as it arrives.
func (s *server) relays() handler {
	const most = api.MaxRelayed*4/3 + 1<<20 // in base64, with its headers
	pool := &integration.Pool{}
	return handler{in: reflect.TypeFor[api.Relayed](), out: reflect.TypeFor[string](), stream: func(w http.ResponseWriter, r request) error {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		_, err := takes(atMost(min(most, s.MaxBody)), func(ctx context.Context, r request, asked api.Relayed) (none struct{}, err error) {
			sender, err := s.relayFor(ctx, r, asked, pool)
			if err != nil {
				return none, err
			}
			go s.endWithRun(ctx, r.Clone(ctx), cancel)
			answer, err := sender.Send(ctx, asked)
			s.noteRelayed(context.WithoutCancel(ctx), r.Caller, asked, answer, err)
			if err != nil {
				return none, err
			}
			defer func() { _ = answer.Body.Close() }() // it was only read
			writeAnswer(w, answer)
			return none, nil
		}).serve(ctx, r)
		return err
	}}
}

// noteRelayed journals where a key went. The query, the headers and the bodies are the server's own affair.
func (s *server) noteRelayed(ctx context.Context, by api.Caller, asked api.Relayed, answer *http.Response, failure error) {
	call := api.Call{Tool: api.RelayTool, State: api.Failed, Decision: api.Allowed}
	switch {
	case failure == nil:
		call.State, call.Status = api.Done, answer.StatusCode
	case slices.Contains([]api.Code{api.NotAllowed, api.BadRequest, api.TooLarge}, api.CodeOf(failure)):
		call.Decision = api.Refused
	case asked.Method != http.MethodGet && asked.Method != http.MethodHead: // the host may have acted on it
		call.State = api.Unknown
	}
	if failure != nil {
		call.Problem = failure.Error()
	}
	target, _, _ := strings.Cut(asked.URL, "?")
	call.Inputs = api.Object{{Name: "server", Value: api.Quote(asked.Server)}, {Name: "method", Value: api.Quote(asked.Method)}, {Name: "url", Value: api.Quote(target)}}.JSON()
	s.warn(ctx, "cannot journal a relayed request", s.gate.Note(ctx, by, call))
}

// endWithRun cuts an exchange that outlasts its run or this server.
func (s *server) endWithRun(ctx context.Context, r *http.Request, cancel func()) {
	defer cancel()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(api.RunLease / 5):
		}
		select {
		case <-s.Stopping:
			return
		default:
		}
		if _, err := s.Identify(r); api.CodeOf(err) == api.Unauthorized {
			return
		}
	}
}

func writeAnswer(w http.ResponseWriter, answer *http.Response) {
	w.Header().Set("Content-Type", api.RelayedType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold a stream back
	sent := *answer
	if sent.ContentLength < 0 {
		sent.Body = flushing{answer.Body, http.NewResponseController(w)}
	}
	_ = sent.Write(w) // the message then lacks its end, which its reader notices
}

// flushing sends what has been written before it waits for more.
type flushing struct {
	io.ReadCloser
	to *http.ResponseController
}

func (f flushing) Read(p []byte) (int, error) {
	// A failure shows at the next write. HTTP/2 would count the wait against the last write's deadline.
	_, _ = f.to.Flush(), f.to.SetWriteDeadline(time.Time{})
	return f.ReadCloser.Read(p)
}
