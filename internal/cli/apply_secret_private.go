package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
)

// readPrivate reads a description that is itself behind the key, and so cannot say how to send it.
func (s *signIn) readPrivate(refusal error) (*applyRequest, error) {
	origins := []string{urls.Origin(s.location)}
	// Only a 401 asks for a key. A file host that has nothing to do with the API says 403 to a mistyped path.
	hosts := s.ownHosts(&applyRequest{}, nil)
	if sourceStatus(refusal) == http.StatusForbidden && s.baseURL == "" {
		hosts = s.secret.hosts
	}
	if err := s.bind(nil, &api.Security{}, hosts, origins); err != nil {
		return nil, fmt.Errorf("%s needs a sign-in to be read: %w", shownLocation(s.location), err)
	}
	if err := s.readValues(); err != nil {
		return nil, err
	}
	// With a key in hand the description is read here, so that its title can name the integration.
	flags := *s.applyFlags
	flags.headers = slices.Clone(s.headers)
	for _, k := range s.keys {
		header := k.headerLine()
		if header == "" {
			return s.unread()
		}
		flags.headers = append(flags.headers, header)
	}
	req, err := flags.read(s.inv.ctx, s.location, true, s.inv.Env, s.meter)
	if refusedReader(err) {
		return nil, s.refusedKey()
	}
	if err == nil && !s.dryRun {
		req.Header, err = parseHeaders(s.headers) // From here on, the workspace adds the key itself.
	}
	return req, err
}

// headerLine returns the header that carries a key which was just read, or "" if no one header does.
func (k *key) headerLine() string {
	if k.value == "" || k.bindings[0].Query != "" {
		return ""
	}
	secret := k.newSecret()
	b := secret.Bindings[0]
	if b.User == "" && !b.Basic {
		return b.Header + ": " + b.Prefix + secret.Value
	}
	user, password := b.User, secret.Value
	if user == "" {
		user, password, _ = strings.Cut(password, ":")
	}
	req := http.Request{Header: http.Header{}}
	req.SetBasicAuth(user, password)
	return b.Header + ": " + req.Header.Get("Authorization")
}

func (s *signIn) refusedKey() error {
	return fmt.Errorf("%s refused the secret, which was sent as %s; "+
		"if it belongs elsewhere, give --user USER, or --scheme with %s",
		shownLocation(s.location), sentAs(s.keys[0].bindings[0]), ownSchemes)
}

// unread returns the request for an OpenAPI description that only the workspace can read, since it holds the key.
func (s *signIn) unread() (*applyRequest, error) {
	id, err := s.unreadID()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(map[string]json.RawMessage{
		"integration": api.Quote(id),
		"openapi":     fmt.Appendf(nil, `{"url":%s}`, api.Quote(s.location)),
	})
	if err != nil {
		return nil, err
	}
	env := s.inv.Env
	env.In = strings.NewReader(string(text))
	req, err := s.read(s.inv.ctx, "-", true, env, s.meter)
	if err != nil {
		return nil, err
	}
	req.Source = shownLocation(s.location)
	req.Arguments[0] = req.Source
	return req, nil
}

// unreadID is --integration, or else the ID that the source was applied under before, or else the secret's first word.
func (s *signIn) unreadID() (string, error) {
	if s.integration != "" {
		return s.integration, nil
	}
	applied, err := s.inv.Integrations(s.inv.ctx)
	if err != nil {
		return "", err
	}
	id, _, _ := strings.Cut(strings.ToLower(s.keys[0].name), "_")
	free := integration.CheckID(id, integration.Options{CheckID: reserved.CheckID}) == nil
	for _, other := range applied {
		// A stored source lacks its query and the ids in its path, so it could be another's that differs only there.
		if other.Source == s.location {
			return other.Integration, nil
		}
		free = free && other.Integration != id
	}
	if !free {
		return "", usageError("give --integration ID, since the description cannot be read for its title")
	}
	return id, nil
}
