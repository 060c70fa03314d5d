package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/decode"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Check returns a [*DefinitionError] with every problem that can be found
// without reading the source. [Parse] and [Generate] call it.
func (d *Definition) Check() error { return refusal(d.problems()) }

func refusal(problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), slices.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return &DefinitionError{slices.CompactFunc(problems, func(a, b Problem) bool { return a.String() == b.String() })}
}

// problem places a fault on the line of as much of its path as was written.
func (d *Definition) problem(path []string, format string, args ...any) Problem {
	p := Problem{Code: diagnostic.Invalid, Path: slices.Clone(path), Message: fmt.Sprintf(format, args...)}
	if d.written.Given() {
		p.File, p.Line = d.written.Document().Name, decode.Line(d.written, path)
	}
	return p
}

const emptyReason = "must give the reason that the person is shown"

var (
	integrationID = regexp.MustCompile(`^[a-z0-9]{1,64}$`)
	secretName    = regexp.MustCompile(`^secret\.[A-Za-z_][A-Za-z0-9_]*$`)
)

const notSecretName = "must name a stored secret, as secret.NAME, and never hold its value"

// isCommandWord reports whether "spotlight WORD" is, or is kept for, a command.
func isCommandWord(word string) bool {
	return slices.Contains([]string{
		"apply", "calls", "changes", "completion", "connect", "diff", "generate", "help", "hooks", "inbox", "integrations", "journal",
		"mcp", "people", "profile", "rules", "run", "secrets", "serve", "stations", "tokens", "tools", "version",
	}, word)
}

type checker struct {
	def      *Definition
	problems []Problem
}

func (c *checker) fail(path []string, format string, args ...any) {
	c.problems = append(c.problems, c.def.problem(path, format, args...))
}

// under returns a path with more keys, without touching the one it was given.
func under(path []string, keys ...string) []string { return slices.Concat(path, keys) }

func (c *checker) checkID(id string) {
	switch path := []string{"integration"}; {
	case id == "":
		c.fail(path, "is required: a short name of lowercase letters and digits, such as petstore")
	case !integrationID.MatchString(id):
		c.fail(path, "must be at most 64 lowercase letters and digits, not %q", id)
	case isCommandWord(id):
		c.fail(path, "%q is a word that the spotlight command uses; choose another", id)
	}
}

func (d *Definition) problems() []Problem {
	c := &checker{def: d}
	c.checkID(d.Integration)
	blocks := d.blocks()
	if len(blocks)+len(d.Tools) == 0 {
		c.fail(nil, "there is nothing to make tools from: give openapi, graphql, mcp or tools")
	}
	for i, b := range blocks {
		path := []string{string(b.kind)}
		if i > 0 {
			c.fail(path, "cannot stand beside %s: a definition has one source", blocks[0].kind)
		}
		c.checkHeaders(under(path, "headers"), b.headers)
		c.checkAuth(under(path, "auth"), b.auth)
		c.checkRules(under(path, "tools"), b.rules)
	}
	c.checkOpenAPI()
	c.checkGraphQL()
	c.checkMCP()
	c.checkHandWritten()
	c.checkConnection()
	return c.problems
}

func (c *checker) checkOpenAPI() {
	if s := c.def.OpenAPI; s != nil {
		switch {
		case s.URL == "" && s.Document == "":
			c.fail([]string{"openapi", "url"}, "is required, unless document holds the description")
		case s.URL != "" && s.Document != "":
			c.fail([]string{"openapi", "document"}, "cannot stand beside url: give one of them")
		}
		c.checkLocation([]string{"openapi", "url"}, s.URL)
		c.checkURL([]string{"openapi", "baseUrl"}, s.BaseURL)
	}
}

// checkLocation checks where a source is read from. Credentials there are used
// for that alone, so they may stay.
func (c *checker) checkLocation(path []string, location string) {
	if u, err := url.Parse(location); strings.Contains(location, "://") && (err != nil || !isWeb(u)) {
		c.fail(path, "must be an http or https URL, or a path")
	}
}

// checkURL checks a URL that is written into the tool set. It does not quote the
// value, which may hold a password.
func (c *checker) checkURL(path []string, address string) {
	switch u, err := url.Parse(address); {
	case address == "":
	case err != nil || !isWeb(u) || strings.ContainsAny(address, "{} "):
		c.fail(path, "must be a whole http or https URL, such as https://api.example.com/v1")
	case u.User != nil:
		c.fail(path, "must not hold a user or password; name a secret in auth.secrets")
	}
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }

func (c *checker) checkHeaders(path []string, headers map[string]string) {
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch at, lower := under(path, name), strings.ToLower(name); {
		case !httpguts.ValidHeaderFieldName(name):
			c.fail(at, "is not a name that a header can have")
		case !httpguts.ValidHeaderFieldValue(headers[name]):
			c.fail(at, "must not hold a line break or another control character")
		case egress.OwnedHeader(name):
			c.fail(at, "is set by the HTTP client, and cannot be fixed")
		case egress.MethodOverride(name):
			c.fail(at, "would let a tool that runs without asking change data")
		case egress.CredentialHeader(name):
			c.fail(at, "would put a credential in the tool set; name a secret in auth.secrets")
		case seen[lower] != "":
			c.fail(at, "is the same header as %s", seen[lower])
		default:
			seen[lower] = name
		}
	}
}

func (c *checker) checkAuth(path []string, auth *toolspec.Auth) {
	if auth == nil {
		return
	}
	for i, secret := range auth.Secrets {
		if !secretName.MatchString(secret) { // not quoted: it may be the key itself
			c.fail(under(path, "secrets", strconv.Itoa(i)), notSecretName)
		}
	}
	switch at := under(path, "oauth2", "connection"); {
	case auth.OAuth2 == nil:
	case !auth.OAuth2.Connection:
		c.fail(at, "must be true; leave oauth2 out to send no token")
	case c.def.Connection == nil || c.def.Connection.OAuth2 == nil:
		c.fail(at, "needs connection.oauth2, which says where people sign in")
	}
}

func (c *checker) checkConnection() {
	connection := c.def.Connection
	if connection == nil {
		return
	}
	switch at := []string{"connection", "holder"}; {
	case connection.Holder != "" && connection.Holder != "team" && connection.Holder != "requester":
		c.fail(at, "must be team or requester, not %q", connection.Holder)
	case connection.Holder == "requester" && connection.OAuth2 == nil:
		c.fail(at, "requester needs connection.oauth2, since each person signs in")
	}
	o, path := connection.OAuth2, []string{"connection", "oauth2"}
	if o == nil {
		return
	}
	if o.Discover && c.def.MCP == nil {
		c.fail(under(path, "discover"), "works only with mcp; give authorize and token")
	}
	c.checkClient(path, o)
	for key, address := range map[string]string{"authorize": o.Authorize, "token": o.Token, "registration": o.Registration, "resource": o.Resource} {
		switch {
		case o.Discover && address != "":
			c.fail(under(path, key), "cannot stand beside discover, which finds it")
		case !o.Discover && address == "" && (key == "authorize" || key == "token"):
			c.fail(under(path, key), "is required, unless discover is true")
		case key != "resource": // which may be any URI
			c.checkURL(under(path, key), address)
		}
	}
}

func (c *checker) checkClient(path []string, o *toolspec.OAuth2) {
	switch at := under(path, "clientSecret"); {
	case o.ClientSecret == "":
	case !secretName.MatchString(o.ClientSecret):
		c.fail(at, notSecretName)
	case o.ClientID == "":
		c.fail(at, "needs clientId")
	}
	if u, err := url.Parse(o.ClientDocument); o.ClientDocument != "" && (err != nil || u.Scheme != "https" || u.Host == "" || len(u.Path) < 2) {
		c.fail(under(path, "clientDocument"), "must be an https URL with a path")
	}
}

func (c *checker) checkRules(path []string, rules *toolspec.Rules) {
	for key, patterns := range map[string][]string{"include": rules.Include, "exclude": rules.Exclude} {
		for i, pattern := range patterns {
			if strings.TrimSpace(pattern) == "" {
				c.fail(under(path, key, strconv.Itoa(i)), "must not be empty")
			}
		}
	}
	if rules.SchemaBytes < 0 {
		c.fail(under(path, "schemaBytes"), "must be above 0")
	}
	for key, override := range rules.Approval {
		if c.checkOverride(under(path, "approval", key), override); override.Free && !naming.ParsePattern(key).Exact() {
			c.fail(under(path, "approval", key), "false takes no pattern, which would free operations that are added later; name each tool")
		}
	}
	for key, adjustment := range rules.Adjust {
		c.checkHeaders(under(path, "adjust", key, "headers"), adjustment.Headers)
		for name, input := range adjustment.Inputs {
			switch at := under(path, "adjust", key, "inputs", name); {
			case input.As != "" && !naming.Legal(input.As):
				c.fail(under(at, "as"), legalInputName, input.As)
			case input.Value != nil && !json.Valid(input.Value):
				c.fail(under(at, "value"), "must be JSON")
			case input.Value != nil && input.As != "":
				c.fail(under(at, "as"), "cannot stand beside value: a pinned input is not shown, so it needs no name")
			}
		}
	}
}

const legalInputName = "must be 1 to 64 letters, digits, dots, dashes and underscores, not %q"

func (c *checker) checkOverride(path []string, o approvaldefaults.Override) {
	switch {
	case o.Because != "" && strings.TrimSpace(o.Because) == "":
		c.fail(under(path, "because"), emptyReason)
	case o.Because != "" && o.Free:
		c.fail(path, "cannot both free the tool and give a reason to wait")
	}
}
