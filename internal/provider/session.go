package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A session is what the resources of one provider share.
type session struct {
	settings   workspace.Settings
	headers    headers
	allowHosts []string
	// configUnknown says that the provider's own configuration is not known until apply.
	configUnknown bool

	planned  plannedSoFar
	profiles plannedProfiles

	// mu guards the connection to the workspace, which is made on first use.
	mu          sync.Mutex
	client      *apiclient.Client
	disconnect  func() error
	workspaceID string

	// creatingSecret is held from finding that a secret is new until it is stored.
	creatingSecret sync.Mutex
}

var errConfigUnknown = errors.New("the provider's configuration is not known until apply; " +
	"first apply what it depends on")

// connect reaches the workspace on first use, and returns a client of it with its ID.
func (s *session) connect(ctx context.Context) (*apiclient.Client, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.configUnknown {
		return nil, "", errConfigUnknown
	}
	if s.client == nil {
		client, disconnect, err := s.settings.Connect(ctx)
		if err != nil {
			return nil, "", err
		}
		identity, err := client.Workspace(ctx)
		if err != nil {
			return nil, "", errors.Join(err, disconnect())
		}
		s.client = client
		s.disconnect = disconnect
		s.workspaceID = identity.ID
	}
	return s.client, s.workspaceID, nil
}

// close closes the workspace, if one was opened.
func (s *session) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client == nil {
		return nil
	}
	s.client = nil
	return s.disconnect()
}

// An address says where something is kept. The address of a team has no name.
type address struct{ workspace, team, name string }

// String returns the id that Terraform holds.
func (a address) String() string {
	return strings.TrimSuffix(a.workspace+"/"+a.team+"/"+a.name, "/")
}

// named returns the address of another thing in the same team.
func (a address) named(name string) address {
	a.name = name
	return a
}

// parseAddress is the inverse of [address.String].
func parseAddress(id string) address {
	workspaceID, rest, _ := strings.Cut(id, "/")
	team, name, _ := strings.Cut(rest, "/")
	return address{workspace: workspaceID, team: team, name: name}
}

// A location is an address, with a client that acts in its team.
type location struct {
	address
	client *apiclient.Client
}

// open returns the location of an id, which must be of this workspace.
func (s *session) open(ctx context.Context, id string) (location, error) {
	at := parseAddress(id)
	if at.team == "" {
		return location{}, fmt.Errorf("%q is not an id", id)
	}
	// Connecting to an embedded workspace that has never been used would make an empty one.
	if !s.configUnknown && s.settings.Unused() {
		return location{}, s.otherWorkspaceError(id)
	}
	client, workspaceID, err := s.connect(ctx)
	if err != nil {
		return location{}, err
	}
	if workspaceID != at.workspace {
		return location{}, s.otherWorkspaceError(id)
	}
	return location{address: at, client: client.InTeam(at.team)}, nil
}

// openTeam is open for the value of a team_id.
func (s *session) openTeam(ctx context.Context, id string) (location, error) {
	at := parseAddress(id)
	if at.name != "" || api.CheckKey(at.team) != nil {
		err := fmt.Errorf("team_id takes the id of a spotlight_team, such as data.spotlight_team.core.id, not %q", id)
		return location{}, attributeError{error: err, attribute: "team_id"}
	}
	return s.open(ctx, id)
}

// openImported is open for what a user asks to import: an id of that form, with or without its workspace.
func (s *session) openImported(ctx context.Context, id, form string) (location, error) {
	extraParts := strings.Count(id, "/") - strings.Count(form, "/")
	hasEmptyPart := slices.Contains(strings.Split(id, "/"), "")
	if extraParts < 0 || extraParts > 1 || hasEmptyPart {
		return location{}, fmt.Errorf("give the id to import as %s, not %q", form, id)
	}
	if extraParts == 0 {
		_, workspaceID, err := s.connect(ctx)
		if err != nil {
			return location{}, err
		}
		id = workspaceID + "/" + id
	}
	return s.open(ctx, id)
}

func (s *session) otherWorkspaceError(id string) error {
	here := "the embedded workspace in " + s.settings.Home
	if s.settings.URL != "" {
		here = "the one at " + urls.ShownText(s.settings.URL)
	}
	return fmt.Errorf("%s belongs to another workspace than %s. "+
		"Check url and token, or SPOTLIGHT_URL, SPOTLIGHT_TOKEN and SPOTLIGHT_HOME. "+
		"To start again in this workspace, remove the resource from the state", id, here)
}

// An attributeError is an error that one attribute is to blame for.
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
		detail += ". Terraform destroys a resource before it updates what named it, " +
			"so first apply the change that stops using it. " +
			"A resource that has been applied with lifecycle { create_before_destroy = true } needs only one apply"
	}
	if blamed, ok := errors.AsType[attributeError](err); ok {
		diags.AddAttributeError(path.Root(blamed.attribute), summary, detail)
	} else {
		diags.AddError(summary, detail)
	}
	return true
}

// ignoreNotFound drops the error that says that something is not there.
func ignoreNotFound(err error) error {
	if api.CodeOf(err) == api.NotFound {
		return nil
	}
	return err
}
