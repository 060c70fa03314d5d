// Package egress is the one guarded HTTP client behind every fetch and call.
package egress

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// ErrNotAllowed marks a host or file that the policy keeps out of reach.
var ErrNotAllowed = errors.New("not allowed")

// ErrUnlistedHost marks the kind of [ErrNotAllowed] that listing the host in the policy would end.
var ErrUnlistedHost = fmt.Errorf("%w", ErrNotAllowed)

// Policy says which hosts may be reached. The zero Policy reaches any public
// address and nothing else.
type Policy struct {
	// Only, when not empty, lists all that may be reached. These hosts may be private.
	Only Hosts
	// Trusted lists hosts that may be private. It adds nothing to Only.
	Trusted Hosts
}

// Names reports whether the policy lists u's host.
func (p Policy) Names(u *url.URL) bool {
	if len(p.Only) > 0 {
		return p.Only.Match(u)
	}
	return p.Trusted.Match(u)
}

// check judges a URL by its text. The address is judged again when it is dialled.
func (p Policy) check(u *url.URL) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return fmt.Errorf("%w: only http and https URLs are followed, not %q", ErrNotAllowed, u.Scheme)
	case p.Names(u):
		return nil
	case len(p.Only) > 0:
		return fmt.Errorf("%w: %s is not on the list of allowed hosts", ErrUnlistedHost, u.Host)
	case !looksPublic(urls.Hostname(u)):
		return notPublic(u.Host)
	}
	return nil
}

func notPublic(host string) error {
	return fmt.Errorf("%w: %s is a private, loopback or link-local address, and is not an allowed host",
		ErrUnlistedHost, host)
}

// numericHost matches spellings such as 2130706433 and 0x7f.1, which a proxy's resolver may read as addresses.
var numericHost = regexp.MustCompile(`(^|\.)(0x[0-9a-f]*|[0-9]+)$`)

func looksPublic(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return isPublic(addr)
	}
	return host != "" && !isLocalhost(host) && !numericHost.MatchString(host)
}

func isLocalhost(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// special lists the ranges of IANA's special-purpose registries that are not
// globally reachable, or that embed another address, and that netip calls global.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("100::/64"),
	netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// Hosts lists hosts as "name", "name:port" or "*.domain". One without a port
// matches any port. A URL stands for its host.
type Hosts []string

// Match reports whether u's host is listed.
func (h Hosts) Match(u *url.URL) bool {
	return slices.ContainsFunc(h, func(entry string) bool { return matchesHost(entry, u) })
}

func matchesHost(entry string, u *url.URL) bool {
	if strings.Contains(entry, "//") {
		listed, err := url.Parse(entry)
		if err == nil && listed.Host != "" {
			entry = listed.Host
		}
	}
	wantName, wantPort, err := net.SplitHostPort(entry)
	if err != nil { // The entry has no port.
		wantName = strings.Trim(entry, "[]")
	}
	if wantPort != "" && wantPort != urls.Port(u) {
		return false
	}
	name := urls.Hostname(u)
	wantName = strings.TrimSuffix(strings.ToLower(wantName), ".")
	if strings.HasPrefix(wantName, "*.") {
		return strings.HasSuffix(name, wantName[1:])
	}
	return name != "" && name == wantName
}
