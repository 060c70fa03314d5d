package catalog

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func definitionLabel(team, id string) []string { return []string{"definition", team, id} }

// definitionText returns an integration's definition as it was applied, or nil if it came from a saved set.
func (c *Catalog) definitionText(ctx context.Context, db *store.Store, team, id string) ([]byte, error) {
	sealed, err := db.Definition(ctx, team, id)
	if err != nil || len(sealed) == 0 {
		return nil, err
	}
	text, err := c.Vault.Open(sealed, definitionLabel(team, id)...)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "the definition of %s: %s", id, err)
	}
	return text, nil
}

// storedDefinition returns an integration's definition with its text. Both are nil if it came from a saved set.
func (c *Catalog) storedDefinition(ctx context.Context, team, id string) (*integration.Definition, []byte, error) {
	text, err := c.definitionText(ctx, c.Store, team, id)
	if text == nil {
		return nil, nil, err
	}
	def, err := integration.Import(text, "")
	if err != nil {
		return nil, nil, api.Wrap(err)
	}
	return def, text, nil
}

// Stored returns the definition that an integration was applied with, or nil if it came from a saved set.
func (c *Catalog) Stored(ctx context.Context, team string, row *store.Integration) (*integration.Definition, error) {
	def, _, err := c.storedDefinition(ctx, team, row.ID)
	if def != nil {
		def.TLS = row.TLS // The files that it names were read when it was applied, and are not here.
	}
	return def, err
}

// Definition returns an integration's definition, without what may be a credential in its URLs.
func (c *Catalog) Definition(ctx context.Context, team, id string) (json.RawMessage, error) {
	if _, err := findIntegration(ctx, c.Store, team, id); err != nil {
		return nil, err
	}
	text, err := c.definitionText(ctx, c.Store, team, id)
	if err != nil {
		return nil, err
	}
	if text == nil {
		return nil, api.Errorf(api.Unusable, "%s was applied from a saved tool set, and has no definition", id)
	}
	return mapMembers(text, publicBlock), nil
}

// publicBlock cleans the URLs in one of a definition's top-level members.
func publicBlock(name string, block json.RawMessage) json.RawMessage {
	if name == "actions" {
		return mapMembers(block, publicAction)
	}
	urlKeys := integration.Kind(name).URLKeys()
	if len(urlKeys) == 0 {
		return block
	}
	return mapMembers(block, func(key string, value json.RawMessage) json.RawMessage {
		if slices.Contains(urlKeys, key) {
			return publicURLs(value)
		}
		return value
	})
}

// publicURLs cleans a URL, or a list of them.
func publicURLs(value json.RawMessage) json.RawMessage {
	var one string
	if api.Unmarshal(value, &one) == nil && one != "" {
		return api.Quote(urls.ShownText(one))
	}
	var several []string
	if api.Unmarshal(value, &several) != nil || several == nil {
		return value
	}
	for i := range several {
		several[i] = urls.ShownText(several[i])
	}
	cleaned, _ := api.Marshal(several) // A list of strings cannot fail.
	return cleaned
}

func publicAction(_ string, action json.RawMessage) json.RawMessage {
	return mapMembers(action, func(key string, value json.RawMessage) json.RawMessage {
		if key == "request" {
			return mapMembers(value, publicRequestMember)
		}
		return value
	})
}

func publicRequestMember(key string, value json.RawMessage) json.RawMessage {
	var template string
	if key != "url" || api.Unmarshal(value, &template) != nil {
		return value
	}
	// The URL is split and not parsed, since its expressions must stay as they are.
	return api.Quote(urls.Split(template).Public())
}

// mapMembers replaces each member of a JSON object, keeping their order. It returns any other value as it is.
func mapMembers(value json.RawMessage, replace func(string, json.RawMessage) json.RawMessage) json.RawMessage {
	object, err := api.ParseObject(value)
	if err != nil {
		return value
	}
	for i, member := range object {
		object[i].Value = replace(member.Name, member.Value)
	}
	return object.JSON()
}

// storedApplication rebuilds the request that applied an integration. It returns nil for a saved set.
func (c *Catalog) storedApplication(
	ctx context.Context, by api.Caller, row *store.Integration, include []string,
) (*applyRequest, error) {
	def, text, err := c.storedDefinition(ctx, by.Team, row.ID)
	if def == nil {
		return nil, err
	}
	rules, err := rulesDigest(def, include)
	if err != nil {
		return nil, err
	}
	secrets, err := c.Vault.Secrets(ctx, c.Store, by.Team)
	if err != nil {
		return nil, err
	}
	def.TLS = row.TLS // The files that it names were read when it was applied, and are not here.
	asked := &api.Apply{Definition: text, Source: row.Source, Hosts: row.Hosts, Limits: row.Limits, Include: include}
	asked.Arguments = row.Security.Arguments
	return &applyRequest{Apply: asked, by: by, secrets: secrets, def: def, rules: rules, tls: row.TLS}, nil
}
