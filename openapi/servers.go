package openapi

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

// variable finds the variables of a server's URL.
var variable = regexp.MustCompile(`\{[^{}]+\}`)

// servers works out where each operation's calls go.
type servers struct {
	origin *url.URL // of the description, if it was fetched
	base   string   // for operations that name no server
	// fixed says that base was chosen in place of the description's servers, as
	// for a test system. Then no operation may go to a server of its own.
	fixed bool
	given bool // base is the definition's baseUrl
}

func (d *description) readServers(baseURL string) servers {
	var s servers
	if u := d.root.Document().URL; source.IsRemote(u) {
		s.origin = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	}
	list := readServerList(d.root.Get("servers"))
	if len(list) == 0 && d.swagger {
		list = d.swaggerServer(d.root.Get("schemes"))
	}
	if baseURL == "" {
		s.base = s.choose(list)
		return s
	}
	s.base = strings.TrimRight(baseURL, "/")
	s.given = true
	s.fixed = len(list) == 0 || s.choose(list) != s.base
	return s
}

// of returns the base URL of an operation that names these servers, or none.
func (s servers) of(named []server) string {
	if named == nil || s.fixed {
		return s.base
	}
	own := s.choose(named)
	if own == "" && !strings.HasPrefix(named[0].URL, "/") {
		// A variable has no value, so the host is not known.
		if s.given {
			return s.base
		}
		return ""
	}
	base, err := url.Parse(s.base)
	if err == nil && base.Host != "" && !strings.Contains(own, "://") {
		return base.Scheme + "://" + base.Host + own // A file has no origin, so the API's stands in.
	}
	return own
}

// choose returns the first server's URL, or the same with HTTPS if that is listed too.
func (s servers) choose(list []server) string {
	if len(list) == 0 {
		return s.resolve(server{URL: "/"})
	}
	first := s.resolve(list[0])
	rest, plain := strings.CutPrefix(first, "http://")
	if !plain {
		return first
	}
	secure := "https://" + rest
	if slices.ContainsFunc(list, func(other server) bool { return s.resolve(other) == secure }) {
		return secure
	}
	return first
}

func (s servers) resolve(named server) string {
	address := variable.ReplaceAllStringFunc(named.URL, func(braced string) string {
		if value, ok := named.defaults[braced[1:len(braced)-1]]; ok {
			return value
		}
		return braced
	})
	first, _, _ := strings.Cut(address, "/")
	if strings.ContainsAny(strings.Trim(first, "."), ".:") && !strings.Contains(address, "://") {
		address = "https://" + address // "api.acme.example/v1" and "gateway:8443" are meant as hosts.
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || strings.Contains(address, "{"):
		return "" // Only a definition's baseUrl can say where calls go.
	case s.origin != nil:
		u = s.origin.ResolveReference(u)
	case u.Host == "":
		u = (&url.URL{Path: "/"}).ResolveReference(u)
	case u.Scheme == "":
		u.Scheme = "https"
	}
	u.User = nil
	u.Fragment = ""
	return strings.TrimRight(u.String(), "/")
}

// A server is one entry of a list of servers.
type server struct {
	URL string
	// defaults holds a value for each of the URL's variables.
	defaults map[string]string
}

func readServerList(list document.Node) []server {
	var all []server
	for n := range list.Items() {
		address := strings.TrimSpace(cmp.Or(n.Get("url").Text(), n.Text()))
		if address == "" {
			continue
		}
		defaults := map[string]string{}
		for name, v := range n.Get("variables").Members() {
			defaults[name] = variableDefault(v)
		}
		all = append(all, server{URL: address, defaults: defaults})
	}
	return all
}

// variableDefault takes the first allowed value where the default is missing, or is an empty one that is not allowed.
func variableDefault(v document.Node) string {
	value := v.Get("default").Text()
	allowed := texts(v.Get("enum"))
	if value == "" && len(allowed) > 0 && !slices.Contains(allowed, "") {
		return allowed[0]
	}
	return value
}
