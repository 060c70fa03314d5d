package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A session is what the resources of one provider share.
type session struct {
	settings   workspace.Settings
	headers    headers
	allowHosts []string
	// unsettled says that the provider's own configuration is not known until apply.
	unsettled bool

	mu        sync.Mutex
	client    *apiclient.Client
	done      func() error
	workspace string
	// offers holds the tools that are planned, by the integration's address, and
	// changing the secrets that are about to be set. Terraform plans a resource
	// after those that it refers to, so each is here before it is needed.
	offers   map[address]api.Offer
	changing map[address]bool
	// unasked holds, of the planned tools, the names of the writes that run without asking.
	unasked map[address][]string
	// relying holds the lines that were checked against an integration's stored tools,
	// since they do not refer to it. They are checked again if it is planned later.
	relying map[address][]api.Line

	// creating is held from finding that a secret is new until it is stored.
	creating sync.Mutex
}

var errUnsettled = errors.New("the provider's configuration is not known until apply; first apply what it depends on")

// connect reaches the workspace on first use, and returns its identity.
func (s *session) connect(ctx context.Context) (*apiclient.Client, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unsettled {
		return nil, "", errUnsettled
	}
	if s.client == nil {
		client, done, err := s.settings.Connect(ctx)
		if err != nil {
			return nil, "", err
		}
		identity, err := client.Workspace(ctx)
		if err != nil {
			return nil, "", errors.Join(err, done())
		}
		s.client, s.done, s.workspace = client, done, identity.ID
	}
	return s.client, s.workspace, nil
}

// Close closes the workspace, if one was opened.
func (s *session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client == nil {
		return nil
	}
	s.client = nil
	return s.done()
}

// An address is where something is kept. A team's has no name.
type address struct{ workspace, team, name string }

// String returns the id that Terraform holds.
func (a address) String() string {
	return strings.TrimSuffix(a.workspace+"/"+a.team+"/"+a.name, "/")
}

func (a address) named(name string) address { return address{a.workspace, a.team, name} }

// addressOf undoes [address.String].
func addressOf(id string) (at address) {
	at.workspace, at.team, _ = strings.Cut(id, "/")
	at.team, at.name, _ = strings.Cut(at.team, "/")
	return at
}

// open returns a client in the team of an id, which must be of this workspace.
func (s *session) open(ctx context.Context, id string) (*apiclient.Client, address, error) {
	at := addressOf(id)
	if at.team == "" {
		return nil, at, fmt.Errorf("%q is not an id", id)
	}
	if !s.unsettled && s.settings.Unused() { // connecting would make an empty one
		return nil, at, s.elsewhere(id)
	}
	client, identity, err := s.connect(ctx)
	if err != nil {
		return nil, at, err
	}
	if identity != at.workspace {
		return nil, at, s.elsewhere(id)
	}
	return client.InTeam(at.team), at, nil
}

func (s *session) elsewhere(id string) error {
	here := "the embedded workspace in " + s.settings.Home
	if s.settings.URL != "" {
		here = "the one at " + api.ShownURL(s.settings.URL)
	}
	return fmt.Errorf("%s belongs to another workspace than %s. Check url and token, or SPOTLIGHT_URL, SPOTLIGHT_TOKEN and SPOTLIGHT_HOME. "+
		"To start again in this workspace, remove the resource from the state", id, here)
}

// imported returns the address for what a user asks to import: an id, with or without its workspace.
func (s *session) imported(ctx context.Context, given, form string) (*apiclient.Client, address, error) {
	switch extra := strings.Count(given, "/") - strings.Count(form, "/"); {
	case extra != 0 && extra != 1, strings.Contains("/"+given+"/", "//"):
		return nil, address{}, fmt.Errorf("give the id to import as %s, not %q", form, given)
	case extra == 0:
		_, identity, err := s.connect(ctx)
		if err != nil {
			return nil, address{}, err
		}
		given = identity + "/" + given
	}
	return s.open(ctx, given)
}

// offer notes an integration's planned tools, and adds an error for each that a line would
// miss. An integration that goes yields to another that takes its place.
func (s *session) offer(diags *diag.Diagnostics, at address, offer api.Offer, goes bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, taken := s.offers[at]; taken && goes {
		return
	}
	s.offers[at] = offer
	for _, line := range s.relying[at] {
		faults, _ := line.Unoffered(func(integration string) (api.Offer, error) { // it never fails
			return api.Offer{Names: offer.Names, Open: offer.Open || integration != at.name}, nil
		})
		for _, f := range faults {
			diags.AddError(toolNotOffered, plain(fmt.Sprintf("After this change, on the line %s, %s", line.Key, f.Message)))
		}
	}
	delete(s.relying, at)
}

// offered returns an integration's planned tools, or else notes that the line relies on its stored ones.
func (s *session) offered(at address, line api.Line) (api.Offer, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	offer, planned := s.offers[at]
	if !planned && at.team != "" {
		s.relying[at] = append(s.relying[at], line)
	}
	return offer, planned
}

func (s *session) setChanging(secret address, changing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changing[secret] = changing
}

// isChanging reports whether a secret that a team can use is about to be set.
func (s *session) isChanging(secret address) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changing[secret] || s.changing[address{secret.workspace, api.AllTeams, secret.name}]
}

// An attributeError is the fault of one attribute.
type attributeError struct {
	error
	attribute string
}

// failed reports whether there is an error, and adds it to diags.
func (s *session) failed(diags *diag.Diagnostics, summary string, err error) bool {
	if err == nil {
		return false
	}
	detail := s.shown(err.Error())
	if api.CodeOf(err) == api.Exists {
		detail += "; to manage it from here, import it"
	} else if api.CodeOf(err) == api.InUse {
		detail += ". Terraform destroys a resource before it updates what named it, so first apply the change that stops using it. " +
			"A resource that has been applied with lifecycle { create_before_destroy = true } needs only one apply"
	}
	if at, ok := errors.AsType[attributeError](err); ok {
		diags.AddAttributeError(path.Root(at.attribute), summary, detail)
	} else {
		diags.AddError(summary, detail)
	}
	return true
}

// unlessGone drops the error that says that something is not there.
func unlessGone(err error) error {
	if api.CodeOf(err) == api.NotFound {
		return nil
	}
	return err
}
