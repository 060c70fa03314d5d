package relay

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"maps"
	"slices"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// Tickets gives one run's MCP servers stand-ins for their secrets, and later finds the secrets again.
//
// A ticket holds a server's stand-ins by the names of their secrets. It is sealed for one server of one run,
// so nothing is stored, and any process on the database can open it.
type Tickets struct {
	Vault *vault.Vault
	// Secrets are the team's, as they are now.
	Secrets   vault.Secrets
	Team, Run string
}

func (t Tickets) label(server string) []string { return []string{"ticket", t.Team, t.Run, server} }

// sendable returns a secret that may take a stand-in's place in a request.
func (t Tickets) sendable(ctx context.Context, name string) (integration.Secret, error) {
	if t.Secrets.IsPrivateKey(name) {
		return integration.Secret{}, errors.New("it is a private key, which is never put in a request")
	}
	return t.Secrets.Secret(ctx, name)
}

// Grant makes a stand-in for each of a server's secrets, and the ticket that holds them.
func (t Tickets) Grant(ctx context.Context, server string, secrets []string) (api.Grant, error) {
	grant := api.Grant{Server: server}
	standIns := map[string]string{}
	for _, name := range secrets {
		secret, err := t.sendable(ctx, name)
		if err != nil {
			return api.Grant{}, api.Errorf(api.Unusable, "the secret %s of the server %s: %s", name, server, err)
		}
		standIn := api.StandIn{Secret: name, Text: "standin" + rand.Text(), Bindings: secret.Bindings}
		standIns[name] = standIn.Text
		grant.StandIns = append(grant.StandIns, standIn)
	}
	plain, _ := api.Marshal(standIns) // A map of strings cannot fail.
	sealed, err := t.Vault.Seal(plain, t.label(server)...)
	grant.Ticket = base64.RawURLEncoding.EncodeToString(sealed)
	return grant, err
}

// Redeem returns the keys that a server's ticket stands for, and the values that no answer may spell.
func (t Tickets) Redeem(ctx context.Context, server, ticket string) (keys []Key, hidden []string, err error) {
	var standIns map[string]string
	sealed, _ := base64.RawURLEncoding.DecodeString(ticket) // What is not base64 does not open either.
	plain, err := t.Vault.Open(sealed, t.label(server)...)
	if err != nil || api.Unmarshal(plain, &standIns) != nil {
		return nil, nil, api.Errorf(api.NotAllowed, "the ticket is not one for this run and the server %q", server)
	}
	names := slices.Sorted(maps.Keys(standIns))
	for _, name := range names {
		secret, err := t.sendable(ctx, name)
		if err != nil {
			return nil, nil, api.Errorf(api.Unusable, "the secret %s: %s", name, err)
		}
		keys = append(keys, Key{Name: name, StandIn: standIns[name], Secret: secret})
	}
	return keys, t.Secrets.Values(names...), nil
}
