package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// save stores a request's tools and says what changed. For a dry run, or a strict one with warnings, it only
// says what would. db is the store, or a transaction that the caller has begun.
func (c *Catalog) save(ctx context.Context, db *store.Store, a *applyRequest, set *toolspec.Set) (*api.Applied, error) {
	row := &store.Integration{
		ID:        set.Integration,
		AppliedBy: a.by.Person,
		AppliedAt: c.Now().UTC().Truncate(time.Second),
		Head:      newHead(set, a),
		Warnings:  set.Warnings,
	}
	unconnected, err := lacksAccount(ctx, db, a.by, row)
	if err != nil {
		return nil, err
	}
	applied := &api.Applied{
		Integration:    describe(row),
		Stored:         !a.DryRun && (!a.Strict || len(set.Warnings) == 0),
		MissingSecrets: missingSecrets(ctx, a.secrets, row.Secrets),
		UnboundGrant:   unboundGrant(ctx, a.secrets, set),
		Hostless:       countHostless(set),
		UnaskedWrites:  unaskedWrites(set),
		Unconnected:    unconnected,
	}
	tools, err := store.ToolRows(set.Tools)
	if err != nil {
		return nil, err
	}
	// The definition is kept so that its source can be read again without whoever applied it.
	var definition []byte
	if applied.Stored && a.Definition != nil {
		definition, err = c.Vault.Seal(a.Definition, definitionLabel(a.by.Team, row.ID)...)
		if err != nil {
			return nil, err
		}
	}
	var overlays []byte
	if applied.Stored {
		overlays, err = c.sealOverlays(a.by.Team, row.ID, a.overlays)
		if err != nil {
			return nil, err
		}
	}

	err = db.Atomically(ctx, a.by.Team, func(tx *store.Store) error {
		plan, err := tx.PlanTools(ctx, a.by.Team, row.ID, tools)
		if err != nil {
			return err
		}
		before, err := integrationIfAny(ctx, tx, a.by.Team, row.ID)
		if err != nil {
			return err
		}
		applied.Changes = plan.Changes
		if before != nil {
			applied.Changes.SignIn = !sameSignIn(before.Head, row.Head)
			if applied.Changes.Conditioned, err = newlyConditioned(ctx, tx, a.by.Team, set); err != nil {
				return err
			}
		}
		applied.Breaks, err = c.breaksOf(ctx, tx, a, set)
		if err != nil || !applied.Stored {
			return err
		}
		if err := tx.PutIntegration(ctx, a.by.Team, row, set.Types, definition); err != nil {
			return err
		}
		if err := tx.PutOverlays(ctx, a.by.Team, row.ID, overlays); err != nil {
			return err
		}
		if err := tx.PutOverlapsIfFreed(ctx, a.by.Team, row.ID, a.overlapsIfFreed); err != nil {
			return err
		}
		if err := tx.PutUncut(ctx, a.by.Team, row.ID, set.Uncut); err != nil {
			return err
		}
		if err := c.follow(ctx, tx, a, set); err != nil {
			return err
		}
		details, err := c.putTools(ctx, tx, a.by.Team, row.ID, plan)
		if err != nil {
			return err
		}
		applied.Changes.Voided = details.Voided
		details.Conditioned = toolIDs(row.ID, applied.Changes.Conditioned)
		details.Disconnected = applied.Breaks.Disconnected
		if before == nil {
			details.Added = nil // Every tool of a new integration is added, so naming them says nothing.
		} else if !plan.ChangesTools() && sameSettings(before.Head, row.Head) {
			return nil
		}
		return c.record(ctx, tx, a.by, api.Set, row, details)
	})
	return applied, err
}

func newHead(set *toolspec.Set, a *applyRequest) store.Head {
	head := store.Head{
		Name:        set.Name,
		Connection:  set.Connection,
		TLS:         set.TLS,
		TokenOrigin: set.TokenOrigin,
		Audience:    set.TokenAudience(),
		Described:   set.Described,
		Source:      urls.ShownText(a.Source),
		Tools:       len(set.Tools),
		Hosts:       sortedSet(a.Hosts),
		Secrets:     secretsOf(set),
		Security:    api.SecurityOf(set),
		Limits:      a.Limits,
		Rules:       a.rules,
		Indirect:    indirectSecrets(set),
	}
	head.Security.Arguments = a.Arguments
	head.Headers = headersDigest(set, a)
	for i := range set.Tools {
		if set.Tools[i].Approval != nil {
			head.Waiting++
		}
	}
	return head
}

// headersDigest stands for the headers that go on every request to the source. It is empty if there are none.
func headersDigest(set *toolspec.Set, a *applyRequest) string {
	headers := a.def.SourceInfo().Headers
	first := slices.IndexFunc(set.Tools, func(t toolspec.Tool) bool { return t.MCP != nil })
	if a.def == nil && first >= 0 { // A saved set has them only on its tools.
		headers = set.Tools[first].Headers
	}
	if len(headers) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", headers))) // A map prints in order of key.
}

// secretsOf names the secrets that a set's tools, its OAuth client and its client certificate need.
func secretsOf(set *toolspec.Set) []string {
	var names []string
	for i := range set.Tools {
		names = append(names, set.Tools[i].Auth.SecretNames()...)
		for _, reference := range set.Tools[i].SecretInputs {
			names = append(names, api.SecretName(reference))
		}
	}
	connection := set.Connection
	if connection != nil && connection.OAuth2 != nil && connection.OAuth2.ClientCredential() != "" {
		names = append(names, api.SecretName(connection.OAuth2.ClientCredential()))
	}
	if set.TLS != nil && set.TLS.Key != "" {
		names = append(names, api.SecretName(set.TLS.Key))
	}
	return sortedSet(names)
}

// indirectSecrets names the secrets that a set needs, but sends in no header or query parameter of their own.
func indirectSecrets(set *toolspec.Set) []string {
	direct := map[string]bool{}
	for i := range set.Tools {
		for _, name := range set.Tools[i].Auth.SecretNames() {
			direct[name] = true
		}
	}
	return slices.DeleteFunc(secretsOf(set), func(name string) bool { return direct[name] })
}

// sortedSet returns a sorted copy of a list, without repeats.
func sortedSet(list []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

func missingSecrets(ctx context.Context, secrets vault.Secrets, names []string) []string {
	var missing []string
	for _, name := range names {
		_, err := secrets.Secret(ctx, name)
		if errors.Is(err, integration.ErrNoSecret) {
			missing = append(missing, name)
		}
	}
	return missing
}

// unboundGrant returns how the secret of a set's grant must be bound, or nil if there is none or it is bound so.
func unboundGrant(ctx context.Context, secrets vault.Secrets, set *toolspec.Set) *api.GrantSecret {
	if !set.Connection.Unattended() {
		return nil
	}
	settings := set.Connection.OAuth2
	endpoint, endpointErr := url.Parse(settings.Token)
	audience, audienceErr := url.Parse(set.TokenAudience())
	if endpointErr != nil || audienceErr != nil || audience.Host == "" {
		return nil // No binding would help, and a call says why.
	}
	name := api.SecretName(settings.ClientCredential())
	secret, _ := secrets.Secret(ctx, name) // One that is not set has no bindings.
	reachesEndpoint := settings.Discover
	reachesAPI := false
	for _, b := range secret.Bindings {
		reachesEndpoint = reachesEndpoint || b.Covers(endpoint)
		reachesAPI = reachesAPI || integration.Binding{Host: b.Host}.Covers(audience)
	}
	if reachesEndpoint && reachesAPI {
		return nil
	}
	return &api.GrantSecret{Name: name, TokenHost: endpoint.Host, APIHost: audience.Host}
}

func unaskedWrites(set *toolspec.Set) (names []string) {
	for i := range set.Tools {
		if tool := &set.Tools[i]; tool.MayWriteUnasked() {
			names = append(names, tool.Name)
		}
	}
	return names
}

// countHostless counts the tools that cannot be called because nothing names their host.
func countHostless(set *toolspec.Set) int {
	count := 0
	for i := range set.Tools {
		tool := &set.Tools[i]
		if tool.Does == "" && tool.Address().Origin == "" {
			count++
		}
	}
	return count
}

// sameSettings reports whether two applies asked for the same, whatever each then read.
func sameSettings(a, b store.Head) bool {
	a.Described = nil
	b.Described = nil
	a.Security = api.Security{}
	b.Security = api.Security{}
	return api.SameJSON(a, b)
}

// sameSignIn compares the settings of signing in that belong to a whole integration, and so show in no tool.
func sameSignIn(a, b store.Head) bool {
	return api.SameJSON(a.Connection, b.Connection) && api.SameJSON(a.TLS, b.TLS)
}

// putTools writes the tools of an apply, a listing or a removal, voids the calls that waited on the old ones,
// and says what that did.
func (c *Catalog) putTools(
	ctx context.Context, tx *store.Store, team, id string, plan *store.ToolPlan,
) (api.ChangeDetails, error) {
	details := api.ChangeDetails{
		Added:   toolIDs(id, plan.AddedNames),
		Changed: toolIDs(id, plan.ChangedNames),
		Freed:   toolIDs(id, plan.Freed),
	}
	err := c.Gate.KeepWaiting(ctx, tx, team, id, func() error { return tx.PutTools(ctx, plan) })
	if err != nil {
		return details, err
	}
	details.Stranded, err = findStranded(ctx, tx, team, toolIDs(id, plan.RemovedNames()))
	if err != nil {
		return details, err
	}
	if err := c.Gate.EndStaleAllowances(ctx, tx, team, id); err != nil {
		return details, err
	}
	details.Voided, err = c.Gate.VoidStale(ctx, tx, team, id)
	return details, err
}

func toolIDs(integration string, names []string) []string {
	var ids []string
	for _, name := range names {
		ids = append(ids, integration+"."+name)
	}
	return ids
}

// findStranded finds the stations that hold each removed tool. They go on holding it, in case it comes back.
func findStranded(ctx context.Context, tx *store.Store, team string, removed []string) ([]api.Stranded, error) {
	if len(removed) == 0 {
		return nil, nil
	}
	holders, err := stationsByTool(ctx, tx, team)
	if err != nil {
		return nil, err
	}
	stranded := make([]api.Stranded, len(removed))
	for i, id := range removed {
		stranded[i] = api.Stranded{Tool: id, Stations: holders[id]}
	}
	return stranded, nil
}

// record adds a change of an integration to the team's changes.
func (c *Catalog) record(
	ctx context.Context, tx *store.Store, by api.Caller,
	action api.Action, row *store.Integration, details api.ChangeDetails,
) error {
	if action != api.Removed {
		details.Note = fmt.Sprintf("tools: %d, waiting for approval: %d", row.Tools, row.Waiting)
	}
	change := api.Change{Action: action, Kind: "integration", Key: row.ID, Details: details}
	return tx.RecordChange(ctx, by, c.Now(), change)
}
