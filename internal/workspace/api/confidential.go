package api

import (
	"net/netip"
	"net/url"
	"strings"
)

// Confidential reports whether a credential may be sent to a URL: over HTTPS, or to loopback.
func Confidential(u *url.URL) bool {
	addr, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	return u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && (strings.EqualFold(u.Hostname(), "localhost") || addr.IsLoopback())
}
