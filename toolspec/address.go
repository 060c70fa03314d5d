package toolspec

import (
	"cmp"
	"strings"
)

// Address is where a tool's calls go, in a form that is safe to show: it leaves
// out a URL's user and query, which may be credentials.
type Address struct {
	// Origin is the scheme and host, in lowercase, without a default port. It is
	// empty when nothing names a host.
	Origin string
	// Base is the path that the tool shares with the others of its source.
	Base string
	// Operation is the method and target of [Tool.Route]. An action's target is its path.
	Operation string

	private string // the user and the query
}

// Address returns where the tool's calls go.
func (t *Tool) Address() Address {
	method, target := t.Route()
	endpoint, query, _ := strings.Cut(t.Endpoint(), "?")
	a := Address{Base: endpoint, private: query}
	// An endpoint can hold variables and expressions, which url.Parse refuses.
	if scheme, rest, absolute := strings.Cut(endpoint, "://"); absolute {
		authority, _, _ := strings.Cut(rest, "/")
		at := strings.LastIndexByte(authority, '@') + 1
		usualPort := map[string]string{"http": ":80", "https": ":443"}[strings.ToLower(scheme)]
		a = Address{Origin: strings.ToLower(scheme + "://" + strings.TrimSuffix(authority[at:], usualPort)), Base: rest[len(authority):], private: authority[:at] + query}
	}
	if t.Action != nil { // whose target is its whole URL
		target, a.Base = cmp.Or(a.Base, "/"), ""
	}
	if t.HTTP != nil {
		a.Base = strings.TrimSuffix(a.Base, "/")
	}
	a.Operation = method + " " + target
	return a
}

// InHeader reports whether an input goes in a header or a cookie, where a pinned
// value may be a credential.
func (t *Tool) InHeader(input string) bool {
	in := t.Places()[input].In
	return in == InHeader || in == InCookie
}
