package toolspec

import (
	"cmp"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Address is where a tool's calls go, in a form that is safe to show: it leaves
// out a URL's user and query, and has [secret] for each segment of its path that looks like a key.
type Address struct {
	// Origin is the scheme and host, in lowercase, without a default port. It is
	// empty when nothing names a host.
	Origin string
	// Base is the path that the tool shares with the others of its source.
	Base string
	// Operation is the method and target of [Tool.Route]. An action's target is its path.
	Operation string

	// Method and Target are the two halves of Operation.
	Method string
	Target string
	// Path is Base and Target together. A target that is no path, such as a GraphQL field, follows a "#".
	Path string

	private string // all that is left out
}

// Address returns where the tool's calls go.
func (t *Tool) Address() Address {
	endpoint := urls.Split(t.Endpoint())
	a := Address{Origin: endpoint.Origin(), Base: endpoint.PublicPath()}
	a.private = endpoint.User + endpoint.Query + strings.Join(urls.PathKeys(endpoint.Path), "/")
	a.Method, a.Target = t.Route()
	separator := ""
	switch {
	case t.Action != nil: // Its target is its whole URL.
		a.Target = cmp.Or(a.Base, "/")
		a.Base = ""
	case t.HTTPPath() != "":
		a.Base = strings.TrimSuffix(a.Base, "/")
	case t.Does == "":
		separator = "#"
	}
	a.Operation = a.Method + " " + a.Target
	a.Path = a.Base + separator + a.Target
	return a
}

// InHeader reports whether an input goes in a header or a cookie, where a pinned
// value may be a credential.
func (t *Tool) InHeader(input string) bool {
	in := t.Places()[input].In
	return in == InHeader || in == InCookie
}
