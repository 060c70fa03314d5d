package urls

import "strings"

// Endpoint is a tool's URL in parts, each as it was written. Such a URL can hold
// {variables} and ${{ expressions }}, which url.Parse refuses or escapes.
type Endpoint struct {
	// Scheme and Host are empty when the text is only a path. Host includes the port.
	Scheme string
	Host   string
	// User includes the password and the final "@".
	User  string
	Path  string
	Query string
}

// Split takes an endpoint apart. It accepts any text.
func Split(text string) Endpoint {
	address, query, _ := strings.Cut(text, "?")
	scheme, rest, absolute := strings.Cut(address, "://")
	if !absolute {
		return Endpoint{Path: address, Query: query}
	}
	authority, _, _ := strings.Cut(rest, "/")
	hostStart := strings.LastIndexByte(authority, '@') + 1
	return Endpoint{
		Scheme: scheme,
		User:   authority[:hostStart],
		Host:   authority[hostStart:],
		Path:   rest[len(authority):],
		Query:  query,
	}
}

// Origin returns the scheme and host in lowercase, without a default port. It is empty for a path.
func (e Endpoint) Origin() string {
	if e.Scheme == "" && e.Host == "" {
		return ""
	}
	scheme := strings.ToLower(e.Scheme)
	host := strings.TrimSuffix(e.Host, ":"+defaultPort(scheme))
	return scheme + "://" + strings.ToLower(host)
}

// Bare returns the endpoint as it was written, without its user and query.
func (e Endpoint) Bare() string {
	if e.Scheme == "" && e.Host == "" {
		return e.Path
	}
	return e.Scheme + "://" + e.Host + e.Path
}

// Public returns the endpoint as it was written, without what may be credentials: its user, query and [PathKeys].
func (e Endpoint) Public() string {
	e.Path = e.PublicPath()
	return e.Bare()
}

// PublicPath returns the path with [secret] in place of its [PathKeys].
func (e Endpoint) PublicPath() string { return HideKeys(e.Path, e.Path) }

// Origin returns the [Endpoint.Origin] of a URL.
func Origin(text string) string { return Split(text).Origin() }
