package provider

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
)

// headers holds the provider's headers, by host in lowercase.
type headers map[string]http.Header

func (h headers) add(host, name, value string) {
	host = strings.ToLower(host)
	if h[host] == nil {
		h[host] = http.Header{}
	}
	h[host].Set(name, value)
}

// forSource returns the headers for a source's host and port, or else those for its host.
func (h headers) forSource(source string) http.Header {
	u, err := url.Parse(source)
	if err != nil || u.Host == "" {
		return nil
	}
	port := urls.Port(u)
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":"+port)
	if exact, ok := h[host+":"+port]; ok {
		return exact
	}
	return h[host]
}

var credentialName = regexp.MustCompile(`(?i)auth|key|token|secret|cookie|password|signature|session`)

// shortestCredential keeps short words, which other text may well contain, from being redacted.
const shortestCredential = 6

// credentials returns the values that a server might echo. A header such as a
// version is left alone, since its value has every right to be in a description.
func (h headers) credentials() (values []string) {
	for _, header := range h {
		for name := range header {
			words := strings.Fields(header.Get(name))
			if !credentialName.MatchString(name) || len(words) == 0 {
				continue
			}
			// The credential is the last word, after any scheme such as Bearer.
			if credential := words[len(words)-1]; len(credential) >= shortestCredential {
				values = append(values, credential)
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

// shown returns text from any source, redacted and on one line, for a diagnostic or the state.
func (s *session) shown(text string) string { return oneLine(s.redacted(text)) }

// oneLine returns one printable line, in the normal form that Terraform keeps all text in.
func oneLine(text string) string { return norm.NFC.String(output.OneLine(text)) }

// options grants the hosts and files that the user named. Paths start in the working directory.
func (s *session) options(def *integration.Definition) integration.Options {
	hosts, files := def.Named()
	return integration.Options{
		Files:                local.Files(files...),
		TrustHosts:           append(hosts, s.allowHosts...),
		ProxyFromEnvironment: true,
		Header:               s.headers.forSource(def.SourceInfo().URL),
		CheckID:              reserved.CheckID,
	}
}

// propose parses a definition, and returns it with a proposal that also holds the local files that it reads.
// given is the integration's attributes, which hold its limits and hosts.
func (s *session) propose(
	ctx context.Context, text []byte, given attributes,
) (*integration.Definition, api.Proposal, error) {
	def, err := integration.Parse(text)
	if err != nil {
		return nil, api.Proposal{}, err
	}
	opts := s.options(def)
	opts.TrustHosts = append(opts.TrustHosts, knownTexts(given[allowHosts])...)
	apply := api.Apply{
		Definition: text,
		Header:     opts.Header,
		Hosts:      opts.TrustHosts,
		Limits:     limitsOf(given),
		Source:     urls.ShownText(def.SourceInfo().URL),
	}
	if s.settings.Embedded() {
		apply.Opened = &api.Opened{Definition: def, Files: opts.Files}
	} else {
		recorder := local.NewRecorder(integration.DefaultLimits().Bytes)
		opts.Files = recorder.Over(opts.Files)
		apply.Files, err = recorder.Bundle(ctx, def, opts)
	}
	return def, api.Proposal{Apply: apply}, err
}
