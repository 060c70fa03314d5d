package openapi

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Every tool repeats its requirements and a workspace keeps the schemes at hand, so what is past these is left out.
const (
	maxSchemes       = 64
	maxSchemeText    = 200
	maxSecurityBytes = 4 << 10
)

const authorization = "Authorization"

// declaredSchemes yields each security scheme by name, from either version's place for them.
func (d *description) declaredSchemes(yield func(string, document.Node) bool) {
	components := d.root.Get("components")
	for _, schemes := range [...]document.Node{components.Get("securitySchemes"), d.root.Get("securityDefinitions")} {
		schemes, _ = d.refs.Follow(schemes) // A scheme that cannot be read says nothing.
		for name, n := range schemes.Members() {
			n, _ = d.refs.Follow(n)
			if n.Kind() == document.Object && !yield(name, n) {
				return
			}
		}
	}
}

// A credential is a security scheme that puts a key in a parameter.
type credential struct {
	scheme   string
	Name, In string
}

func (d *description) readCredentials() []credential {
	var all []credential
	for scheme, n := range d.declaredSchemes {
		if n.Get("name").Given() {
			in := strings.ToLower(n.Get("in").Text())
			all = append(all, credential{scheme: scheme, Name: n.Get("name").Text(), In: in})
		}
	}
	return all
}

func (d *description) readSchemes() []toolspec.Scheme {
	var all []toolspec.Scheme
	for name, n := range d.declaredSchemes {
		if len(all) == maxSchemes {
			break
		}
		s := readScheme(name, n)
		s.Flow = d.readFlow(n)
		if len(s.Name+s.Type+s.Header+s.Query+s.Prefix) <= maxSchemeText {
			all = append(all, s)
		}
	}
	return all
}

func readScheme(name string, n document.Node) toolspec.Scheme {
	s := toolspec.Scheme{Name: strings.Clone(name), Type: strings.Clone(n.Get("type").Text())}
	switch kind := strings.ToLower(s.Type); kind {
	case "apikey":
		s.Type = "apiKey"
		placeKey(&s, n)
	case "http":
		s.Type = "http"
		placeHTTP(&s, n.Get("scheme").Text())
	case "basic", "bearer": // Swagger 2 has the first, and its authors make up the second.
		s.Type = "http"
		placeHTTP(&s, kind)
	case "oauth2", "openidconnect": // An access token that was got elsewhere serves as a key.
		placeHTTP(&s, "bearer")
	}
	prose := strings.ToLower(n.Get("description").Text())
	isDeprecated := n.Get("deprecated").True() || strings.HasPrefix(prose, "deprecated") ||
		strings.Contains(prose, "is deprecated")
	s.Secondary = isDeprecated || s.Type == "apiKey" && accompaniesKey(n.Get("name").Text())
	return s
}

// accompaniesKey reports whether a parameter qualifies a sign-in, and cannot be one alone.
// Descriptions list these as schemes so that their consoles have a box for them.
func accompaniesKey(parameter string) bool {
	parameter = strings.ToLower(parameter)
	words := strings.FieldsFunc(parameter, func(r rune) bool { return r == '-' || r == '_' })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"sudo", "otp", "totp", "mfa", "2fa", "csrf", "csrftoken", "xsrf"}, word) ||
			strings.HasPrefix(word, "impersonat")
	})
}

func placeHTTP(s *toolspec.Scheme, scheme string) {
	scheme = strings.TrimSpace(scheme)
	lower := strings.ToLower(scheme)
	// These answer a challenge or sign each request, which no fixed value can do.
	computed := []string{"digest", "negotiate", "ntlm", "hoba", "mutual", "scram", "oauth", "dpop", "vapid", "hmac"}
	isComputed := slices.ContainsFunc(computed, func(word string) bool { return strings.Contains(lower, word) })
	switch {
	case isComputed:
		return
	case lower == "basic":
		s.Basic = true
	case lower == "bearer" || lower == "jwt" || !httpguts.ValidHeaderFieldName(scheme): // A scheme is a token too.
		s.Prefix = "Bearer "
	default:
		s.Prefix = scheme + " "
	}
	s.Header = authorization
}

func placeKey(s *toolspec.Scheme, n document.Node) {
	name := strings.Clone(strings.TrimSpace(n.Get("name").Text()))
	in := strings.ToLower(n.Get("in").Text())
	isSigned := strings.EqualFold(n.Get("x-amazon-apigateway-authtype").Text(), "awsSigv4")
	switch {
	case in == inQuery:
		s.Query = name
	case isSigned || !httpguts.ValidHeaderFieldName(name):
	case in == inCookie:
		s.Header = "Cookie"
		s.Prefix = name + "="
	case in != inHeader || egress.OwnedHeader(name):
	case strings.EqualFold(name, authorization):
		s.Header = authorization
		s.Prefix = prefixInProse(s.Name, n.Get("description").Text())
	default:
		s.Header = name
	}
}

// prefixInProse finds the word that goes before a key in the Authorization header.
// OpenAPI has no field for it, so descriptions say it in a few usual ways.
func prefixInProse(schemeName, prose string) string {
	const (
		quote = "[\"'`*]+"
		word  = `([a-z][\w-]*)`
		// known words are believed on less evidence than others.
		known       = `\b(bearer|token|oauth|api-?key|jwt|basic|ssws|bot)`
		placeholder = `(?:[<{\[$]|your[_-]|x{3}|\.{3})`
	)
	prose = prose[:min(len(prose), 2000)]
	for _, pattern := range [...]string{
		`(?:prefix(?:ed)?|prepend(?:ed)?|preceded)(?: it)?(?: with| by| of)?(?: the)?(?: word| string)?:? ` +
			quote + word + ` ?` + quote,
		quote + word + ` ?` + quote + `,? (?:prefix|followed by)`,
		`authorization: ` + word + ` ` + placeholder,
		`(?:authorization: |` + quote + `)` + known + ` (?:` + placeholder + `|[\w.-]+` + quote + `)`,
		known + ` (?:[<{$]|your[_-])`,
	} {
		if prose == "" {
			break
		}
		if found := regexp.MustCompile(`(?i)` + pattern).FindStringSubmatch(prose); found != nil {
			return found[1] + " "
		}
	}
	all := strings.ToLower(schemeName + " " + prose)
	if strings.Contains(all, "bearer") || strings.Contains(all, "jwt") {
		return "Bearer "
	}
	return ""
}

// securityOf returns an operation's requirements. Those that take the description's share one list.
func (d *description) securityOf(op *operation) []toolspec.Requirement {
	if op.security == d.root.Get("security") {
		return d.security
	}
	return readSecurity(op.security)
}

// readSecurity reads a list of alternatives. A lone object, or a scheme's bare name, is taken as it was meant.
func readSecurity(list document.Node) []toolspec.Requirement {
	if list.Kind() == document.Object && list.Len() > 0 && list.Size() <= maxSecurityBytes {
		return []toolspec.Requirement{readRequirement(list)}
	}
	var alternatives []toolspec.Requirement
	size := 0
	for item := range list.Items() {
		size += item.Size()
		if size > maxSecurityBytes {
			break
		}
		alternatives = append(alternatives, readRequirement(item))
	}
	return alternatives
}

func readRequirement(n document.Node) toolspec.Requirement {
	required := toolspec.Requirement{}
	if n.Kind() == document.String {
		required[strings.Clone(n.Text())] = []string{}
	}
	for name, listed := range n.Members() {
		scopes := []string{}
		for _, scope := range texts(listed) {
			scopes = append(scopes, strings.Clone(scope))
		}
		required[strings.Clone(name)] = scopes
	}
	return required
}
