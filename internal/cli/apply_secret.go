package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A signIn is one apply with --secret. It reads the source, works out where each key goes, stores
// the keys, and then applies a definition that names them. It asks for no value until the rest is settled.
type signIn struct {
	*applyFlags
	inv      *invocation
	meter    *progress
	location string
	keys     []*key
}

// A key is one --secret.
type key struct {
	name string
	// stored is nil for a secret that is not set yet, and value is "" until that has been read.
	stored *api.Secret
	value  string
	// bindings is what to store. It is nil for a stored secret that is used as it is.
	bindings []integration.Binding
	// fillsInput says that the definition puts it in an input, which is then its only place.
	fillsInput bool
}

// destination says where the key goes with these bindings.
func (k *key) destination(bindings []integration.Binding) string {
	if k.fillsInput {
		return "to " + joinAnd(boundHosts(bindings)) + ", in the inputs that the definition gives it"
	}
	return destinationText(bindings)
}

func (s *signIn) run() error {
	if err := s.lookUpKeys(); err != nil {
		return err
	}
	req, err := s.read(s.inv.ctx, s.location, true, s.inv.Env, s.meter)
	if refusedReader(err) && hostOf(s.location) != "" {
		req, err = s.readPrivate(err)
	} else if err == nil {
		err = s.bindAsDescribed(req)
	}
	if err != nil {
		return err
	}
	if err := s.nameKeysIn(req); err != nil {
		return err
	}
	req.Hosts = append(req.Hosts, s.secret.hosts...) // The user has named them, so they may be private.
	created, err := s.storeKeys()
	var applied []*api.Applied
	if err == nil {
		applied, err = s.applyAll(s.inv, []*applyRequest{req}, s.meter)
	}
	if len(applied) == 0 || !applied[0].Stored && !s.dryRun {
		return errors.Join(err, s.removeKeys(created))
	}
	s.report(applied[0])
	return err
}

func refusedReader(err error) bool {
	return sourceStatus(err) == http.StatusUnauthorized || sourceStatus(err) == http.StatusForbidden
}

// sourceStatus returns the status with which a source's server refused, or 0.
func sourceStatus(err error) int {
	if failed, ok := errors.AsType[*integration.SourceError](err); ok {
		return failed.Status
	}
	return 0
}

func (s *signIn) lookUpKeys() error {
	stored, err := s.inv.Secrets(s.inv.ctx)
	if err != nil {
		return err
	}
	for _, name := range s.secret.names {
		k := &key{name: name}
		if i := slices.IndexFunc(stored, func(secret api.Secret) bool { return secret.Name == name }); i >= 0 {
			k.stored = &stored[i]
		}
		switch {
		case k.stored != nil && k.stored.PrivateKey:
			return usageError("the secret %s is a private key, which is never put in a request", name)
		case k.stored == nil && s.location == "-":
			return usageError("standard input holds the SOURCE, so set %s first, with spotlight secrets set", name)
		}
		s.keys = append(s.keys, k)
	}
	return nil
}

// bindAsDescribed has the workspace try the apply, which tells it the schemes and where calls go.
func (s *signIn) bindAsDescribed(req *applyRequest) error {
	switch {
	case req.Set != nil:
		return usageError("--secret cannot change a saved tool set, or a live source with --base-url; " +
			"name the secret under auth.secrets in a definition")
	case req.source.Kind == "":
		return usageError("--secret cannot change hand-written tools; name the secret in each action's auth")
	}
	if c := req.def.Connection; c != nil && c.OAuth2 != nil {
		if name := api.SecretName(c.OAuth2.ClientCredential()); slices.Contains(s.secret.names, name) {
			return usageError("%s is the OAuth client's secret, and not a key for calls; "+
				"set it with spotlight secrets set", name)
		}
	}
	var declared api.Security
	if !req.source.Live { // A live source declares no schemes, and may not answer without the key.
		tried, err := req.send(s.inv, true)
		if err != nil && !refusedReader(err) {
			return withGenerateHint(err, req.source)
		}
		if err == nil {
			declared = tried.Security
		}
		if err == nil && tried.Hostless > 0 && tried.Hostless == tried.Tools {
			return usageError("the source names no host for the secret to go to; give --base-url URL")
		}
	}
	hosts := s.ownHosts(req, declared.Origins)
	// A description that shows nothing until it is read with the key is taken to be at its API's origin.
	origins := declared.Origins
	for _, address := range []string{s.baseURL, req.source.URL, s.location} {
		if len(origins) == 0 && hostOf(address) != "" {
			origins = []string{urls.Origin(address)}
		}
	}
	return s.bind(req.def, &declared, hosts, origins)
}

// ownHosts returns the hosts that a new secret is bound to: those that the user named, and the description's own
// origin if calls go there. A description must not choose any other, since whoever wrote it would get the key.
func (s *signIn) ownHosts(req *applyRequest, origins []string) []string {
	hosts := slices.Clone(s.secret.hosts)
	named := s.baseURL
	home := s.location
	if hostOf(home) == "" && req.bare == nil && req.def != nil { // A local definition is the user's own word.
		home = req.source.URL
		named = cmp.Or(named, req.source.BaseURL)
	}
	callsHome := len(origins) == 0 || slices.ContainsFunc(origins, func(o string) bool { return sameOrigin(o, home) })
	if named == "" && callsHome {
		named = home
	}
	if host := hostOf(named); host != "" && !slices.Contains(hosts, host) {
		hosts = append(hosts, host)
	}
	return hosts
}

// nameKeysIn lists the keys under auth.secrets in the request's definition. The workspace
// then reads the description again with them, since it may show more to one who has signed in.
func (s *signIn) nameKeysIn(req *applyRequest) error {
	var references []string
	if auth := req.source.Auth; auth != nil {
		references = slices.Clone(auth.Secrets)
	}
	for _, k := range s.keys {
		reference := "secret." + k.name
		if !slices.Contains(references, reference) && !k.fillsInput {
			references = append(references, reference)
		}
		if s.dryRun && k.stored == nil {
			req.pendingSecrets = append(req.pendingSecrets, k.name)
		}
	}
	list, err := json.Marshal(references)
	if err != nil {
		return err
	}
	if references != nil {
		req.Definition, err = withMember(req.Definition, list, string(req.source.Kind), "auth", "secrets")
	}
	if err == nil && req.Opened != nil {
		req.Opened.Definition, err = integration.Import(req.Definition, req.Location)
	}
	return err
}

// withMember returns a JSON object with a value at a path of keys. The object may be nil.
func withMember(object, value json.RawMessage, path ...string) (json.RawMessage, error) {
	if len(path) == 0 {
		return value, nil
	}
	members := map[string]json.RawMessage{}
	if object != nil {
		if err := json.Unmarshal(object, &members); err != nil {
			return nil, err
		}
	}
	member, err := withMember(members[path[0]], value, path[1:]...)
	if err != nil {
		return nil, err
	}
	members[path[0]] = member
	return api.Marshal(members)
}

// report says where each key goes, and which calls it does not reach.
func (s *signIn) report(applied *api.Applied) {
	for _, k := range s.keys {
		bindings := k.bindings
		switch {
		case k.stored == nil && s.dryRun:
			note(s.inv.Err, "", "Would set "+k.name+", to go "+k.destination(bindings))
		case k.stored == nil:
			note(s.inv.Err, "", "Set "+k.name+". It goes "+k.destination(bindings))
		default:
			if bindings == nil {
				bindings = k.stored.Bindings
			}
			note(s.inv.Err, "", k.name+" is set already, so no value was read. It goes "+k.destination(bindings))
		}
		for _, origin := range applied.Security.Origins {
			if !covers(bindings, origin) {
				warn(s.inv.Err, "calls to %s will fail, since %s is not bound to it", hostOf(origin), k.name)
			}
		}
		if !isDeclared(&applied.Security, bindings) && !s.secret.saysPlace() && !k.fillsInput {
			warn(s.inv.Err, "the description does not ask for a key where %s goes; spotlight tools describe "+
				"shows what a tool needs, and spotlight secrets set moves it", k.name)
		}
	}
}

func covers(bindings []integration.Binding, origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && slices.ContainsFunc(bindings, func(b integration.Binding) bool { return b.Covers(u) })
}
