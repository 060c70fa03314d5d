// Package urls answers the questions about a URL that safety depends on: whether a
// credential may go to it, which origin it has, and how to show it without a credential.
package urls

import (
	"net/netip"
	"net/url"
	"strings"
)

// Confidential reports whether what is sent to u stays private on the way, so that
// it may carry a credential: u is HTTPS, or HTTP to this machine.
func Confidential(u *url.URL) bool {
	switch u.Scheme {
	case "https":
		return u.Hostname() != ""
	case "http":
		return isLoopback(u.Hostname())
	}
	return false
}

// isLoopback does not accept a name that ends in a dot, since a resolver may ask the network for it.
func isLoopback(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return true
	}
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback()
}

// IsWeb reports whether u is an http or https URL with a host.
func IsWeb(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// SameOrigin reports whether two URLs share scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && Hostname(a) == Hostname(b) && Port(a) == Port(b)
}

// Hostname returns u's host in lowercase, without a port or a final dot.
func Hostname(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
}

// Port returns u's port, or else the default one of its scheme.
func Port(u *url.URL) string {
	if port := u.Port(); port != "" {
		return port
	}
	return defaultPort(u.Scheme)
}

func defaultPort(scheme string) string {
	switch scheme {
	case "http":
		return "80"
	case "https":
		return "443"
	}
	return ""
}

// Bare returns u without its user, query and fragment.
func Bare(u *url.URL) string {
	bare := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	return bare.String()
}

// Shown returns u without the parts that may hold a credential: its user, query, fragment and [PathKeys].
func Shown(u *url.URL) string { return Split(Bare(u)).Public() }

// ShownText is [Shown] for text that may be a URL. Other text, such as a path, is returned as it is.
func ShownText(location string) string {
	if !strings.Contains(location, "://") {
		return location
	}
	u, err := url.Parse(location)
	if err != nil {
		return "a URL that cannot be read"
	}
	return Shown(u)
}
