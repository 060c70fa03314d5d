package toolspec

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Digest changes when a call to the tool could do something else: with its ID,
// destination, binding, pins, headers, auth or schema, and not with its prose.
func (t *Tool) Digest() string { return t.digest(schemaDigest(t.InputSchema)) }

// Digest is the tool's own Digest, with the costly part remembered.
func (s *Set) Digest(t *Tool) string { return t.digest(s.compiled(t.InputSchema).digest()) }

func (t *Tool) digest(schema []byte) string {
	essence := Tool{
		ID: t.ID, InputSchema: schema, ReadOnly: t.ReadOnly, Pinned: t.Pinned, Headers: t.Headers, Auth: t.Auth,
		HTTP: t.HTTP, GraphQL: t.GraphQL, MCP: t.MCP, Does: t.Does, Action: t.Action,
	}
	text, _ := essence.appendJSON(make([]byte, 0, 512)) // a tool that cannot be encoded cannot be called
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func schemaDigest(schema json.RawMessage) []byte {
	text := []byte(schema)
	if doc, err := document.ParseJSON("schema", string(schema)); err == nil {
		text = appendWithoutProse(nil, doc.Root())
	}
	sum := sha256.Sum256(text)
	return hex.AppendEncode(nil, sum[:])
}

// appendWithoutProse goes by position, so that a property named "description" stays.
func appendWithoutProse(dst []byte, n document.Node) []byte {
	if n.Kind() == document.Array {
		for item := range n.Items() {
			dst = append(appendWithoutProse(dst, item), ',')
		}
		return append(dst, ']')
	}
	if n.Kind() != document.Object {
		return n.AppendJSON(dst)
	}
	dst = append(dst, '{')
	for key, value := range n.Members() {
		switch {
		case key == "description" || key == "examples" || key == "deprecated":
		case slices.Contains([]string{"properties", "patternProperties", "$defs", "dependentSchemas"}, key):
			dst = append(document.AppendKey(dst, key), '{')
			for name, inner := range value.Members() {
				dst = appendWithoutProse(document.AppendKey(dst, name), inner)
			}
			dst = append(dst, '}')
		case key == "enum" || key == "const" || key == "default" || key == "dependentRequired":
			dst = value.AppendJSON(document.AppendKey(dst, key))
		default:
			dst = appendWithoutProse(document.AppendKey(dst, key), value)
		}
	}
	return append(dst, '}')
}

// A cache holds what is worked out from a set's schemas, by their text, so that
// a change to a tool cannot leave it stale.
type cache struct {
	mu      sync.RWMutex
	schemas map[string]*compiled
}

type compiled struct {
	checker func() (*Checker, error)
	digest  func() []byte
}

// NewSet returns an empty set. Like one from [ParseSet], it compiles each schema
// once, on first use; a Set that is made another way compiles on every call.
func NewSet(integration, name string) *Set {
	return &Set{FormatVersion: formatVersion, Integration: integration, Name: name, Tools: []Tool{}, Warnings: []Warning{}, cache: &cache{}}
}

func (s *Set) compiled(schema json.RawMessage) *compiled {
	c := s.cache
	if c == nil {
		c = &cache{}
	}
	c.mu.RLock()
	found := c.schemas[string(schema)]
	c.mu.RUnlock()
	if found != nil {
		return found
	}
	text := string(schema)
	found = &compiled{
		checker: sync.OnceValues(func() (*Checker, error) { return NewChecker([]byte(text)) }),
		digest:  sync.OnceValue(func() []byte { return schemaDigest([]byte(text)) }),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.schemas == nil {
		c.schemas = map[string]*compiled{}
	}
	c.schemas[text] = found
	return found
}

// Check returns an [*InputError] if value does not fit one of the set's schemas,
// such as a tool's InputSchema.
func (s *Set) Check(schema, value json.RawMessage) error {
	checker, err := s.compiled(schema).checker()
	if err != nil {
		return err
	}
	return checker.Check(value)
}

// Untitled returns the tool without the title that an MCP server gave it, or the tool itself if it has none.
// A title is prose, but it is kept in the binding, so [Tool.Digest] covers it. A waiting call is tied to the
// digest of the untitled tool, and so outlives a change of title.
func (t *Tool) Untitled() *Tool {
	if t.MCP == nil || t.MCP.Annotations.Title == "" {
		return t
	}
	binding := *t.MCP
	binding.Annotations.Title = ""
	untitled := *t
	untitled.MCP = &binding
	return &untitled
}
