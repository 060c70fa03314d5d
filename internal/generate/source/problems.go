package source

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Problems gathers what is wrong with a definition's settings.
type Problems []diagnostic.Diagnostic

// Add records a problem with the value at path.
func (p *Problems) Add(code diagnostic.Code, path []string, format string, args ...any) {
	*p = append(*p, diagnostic.Diagnostic{Code: code, Path: slices.Clone(path), Message: fmt.Sprintf(format, args...)})
}

// CheckLocation checks where a source is read from. Credentials there are used
// for that alone, so they may stay.
func (p *Problems) CheckLocation(path []string, location string) {
	if !strings.Contains(location, "://") {
		return
	}
	u, err := url.Parse(location)
	if err != nil || !urls.IsWeb(u) {
		p.Add(diagnostic.Invalid, path, "must be an http or https URL, or a path")
	}
}

// CheckURL checks a URL that is written into the tool set, unless it is empty.
// It does not quote the value, which may hold a password.
func (p *Problems) CheckURL(path []string, address string) {
	if address == "" {
		return
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || !urls.IsWeb(u) || strings.ContainsAny(address, "{} "):
		p.Add(diagnostic.Invalid, path, "must be a whole http or https URL, such as https://api.example.com/v1")
	case u.User != nil:
		p.Add(diagnostic.Invalid, path, "must not hold a user or password; name a secret in auth.secrets")
	}
}

var savedFile = regexp.MustCompile(`(?i)\.(graphqls?|gql|sdl|json|txt)$`)

// NamesFile reports whether a location ends as the name of a saved schema or list does, and not as an endpoint does.
func NamesFile(location string) bool { return savedFile.MatchString(location) }
