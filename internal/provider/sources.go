package provider

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
)

// headers holds the provider's headers, by host in lowercase.
type headers map[string]http.Header

func (h headers) add(host, name, value string) {
	if host = strings.ToLower(host); h[host] == nil {
		h[host] = http.Header{}
	}
	h[host].Set(name, value)
}

// forSource returns those of a source's host and port, or else of its host.
func (h headers) forSource(location string) http.Header {
	u, err := url.Parse(location)
	if err != nil || u.Host == "" {
		return nil
	}
	host, port := strings.ToLower(u.Host), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	host = strings.TrimSuffix(host, ":"+port)
	if exact, ok := h[host+":"+port]; ok {
		return exact
	}
	return h[host]
}

var credentialName = regexp.MustCompile(`(?i)auth|key|token|secret|cookie|password|signature|session`)

// credentials returns the values that a server might echo. A header such as a
// version is left alone, since its value has every right to be in a description.
func (h headers) credentials() (values []string) {
	for _, header := range h {
		for name := range header {
			if words := strings.Fields(header.Get(name)); credentialName.MatchString(name) && len(words) > 0 && len(words[len(words)-1]) >= 6 {
				values = append(values, words[len(words)-1])
			}
		}
	}
	return values
}

// redacted returns text without the provider's credentials.
func (s *session) redacted(text string) string {
	if values := s.headers.credentials(); len(values) > 0 {
		return string(integration.Redact([]byte(text), values...))
	}
	return text
}

// shown makes anyone's text fit for a diagnostic or the state.
func (s *session) shown(text string) string { return plain(s.redacted(text)) }

// plain returns one printable line, in the normal form that Terraform keeps all text in.
func plain(text string) string { return norm.NFC.String(output.OneLine(text)) }

// sourceOf returns where a definition's source is, and whether a server is asked for its tools.
func sourceOf(def *integration.Definition) (location string, live bool) {
	switch {
	case def.OpenAPI != nil:
		return def.OpenAPI.URL, false
	case def.GraphQL != nil:
		return def.GraphQL.URL, def.GraphQL.Document == "" && len(def.GraphQL.Files) == 0
	case def.MCP != nil:
		return def.MCP.URL, def.MCP.Document == "" && def.MCP.File == ""
	}
	return "", false
}

// options grants the hosts and files that the user named. Paths start in the working directory.
func (s *session) options(def *integration.Definition) integration.Options {
	hosts, files := def.Named()
	location, _ := sourceOf(def)
	return integration.Options{
		Files: local.Files(files...), TrustHosts: append(hosts, s.allowHosts...), ProxyFromEnvironment: true, Header: s.headers.forSource(location),
	}
}

// largestFile is the library's default limit on a description.
const largestFile = 256 << 20

// propose packs a definition with the local files that it reads.
func (s *session) propose(ctx context.Context, text []byte) (*integration.Definition, api.Proposal, error) {
	def, err := integration.Parse(text)
	if err != nil {
		return nil, api.Proposal{}, err
	}
	opts, recorder := s.options(def), local.NewRecorder(largestFile)
	location, _ := sourceOf(def)
	apply := api.Apply{Definition: text, Header: opts.Header, Hosts: opts.TrustHosts, Source: api.ShownURL(location)}
	if s.settings.Embedded() {
		apply.Opened = &api.Opened{Definition: def, Files: opts.Files}
	} else {
		opts.Files = recorder.Over(opts.Files)
		apply.Files, err = recorder.Bundle(ctx, def, opts)
	}
	return def, api.Proposal{Apply: apply}, err
}
