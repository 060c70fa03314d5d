package store

import (
	"bytes"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Sealer is the vault. What it seals never starts as a JSON object does.
type Sealer interface {
	Seal(plain []byte, label ...string) ([]byte, error)
	Open(sealed []byte, label ...string) ([]byte, error)
}

// SealedBy returns a store that can keep what must be sealed: calls, and the tools
// whose URL has a user or a query, either of which may be a token.
func (s *Store) SealedBy(sealer Sealer) *Store { return &Store{s.db, s.q, sealer, s.writers} }

const toolLabel = "tool"

// decodeTool reads a tool's body or outline, sealed or not.
func (s *Store) decodeTool(data []byte, tool *toolspec.Tool) (err error) {
	if !bytes.HasPrefix(data, []byte("{")) {
		if data, err = s.sealer.Open(data, toolLabel); err != nil {
			return api.Errorf(api.Unusable, "the tool's URL: %s, or apply its source again", err)
		}
	}
	return api.Unmarshal(data, tool)
}

// PublicEndpoint returns a tool's endpoint without its user and query.
func PublicEndpoint(t *toolspec.Tool) string {
	endpoint, _, _ := strings.Cut(t.Endpoint(), "?")
	scheme, rest, absolute := strings.Cut(endpoint, "://")
	if !absolute {
		return endpoint
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}
