package harness

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
)

// maxRules is the most rules that a profile may have. Rendering compares them in pairs.
const maxRules = 1000

// A checker gathers a profile's problems.
type checker struct {
	problems []diagnostic.Diagnostic
}

func (c *checker) fail(code diagnostic.Code, path []string, format string, args ...any) {
	c.problems = append(c.problems, diagnostic.Diagnostic{Code: code, Path: path, Message: fmt.Sprintf(format, args...)})
}

// childPath returns a new path that leads further in from parent.
func childPath(parent []string, keys ...string) []string { return slices.Concat(parent, keys) }

// problems returns all that is wrong with the profile's values, or nil.
func (p *Profile) problems() []diagnostic.Diagnostic {
	var c checker
	if p.Key != "" && !isName(p.Key, lowercase) {
		c.fail(diagnostic.Invalid, []string{"key"}, "must be 1 to 64 lowercase letters, digits, dashes and underscores, "+
			"and start with a letter or digit, not %q", p.Key)
	}
	c.checkRules(p.Permissions)
	c.checkServers(p.MCPServers)
	c.checkNative(p.Native)
	return c.problems
}

func (c *checker) checkRules(permissions Permissions) {
	count := len(permissions.Allow) + len(permissions.Ask) + len(permissions.Deny)
	if count > maxRules {
		c.fail(diagnostic.OverLimit, []string{"permissions"}, "has %d rules, and the limit is %d", count, maxRules)
		return
	}
	firstList := map[string]Verdict{}
	for _, verdict := range verdicts() {
		for i, text := range permissions.list(verdict) {
			path := rulePath(verdict, i)
			r, err := parseRule(text, verdict, i)
			if err != nil {
				code := diagnostic.Invalid
				if errors.Is(err, errLongPattern) {
					code = diagnostic.OverLimit
				}
				c.fail(code, path, "%q %v", text, err)
				continue
			}
			earlier, repeated := firstList[r.identity()]
			switch {
			case !repeated:
				firstList[r.identity()] = verdict
			case r.bare():
				c.fail(diagnostic.Conflict, path,
					"%q is already in %s, and a kind has at most one bare rule", text, earlier)
			default:
				c.fail(diagnostic.Conflict, path, "%q is already in %s, and a rule may appear only once", text, earlier)
			}
		}
	}
}

func (c *checker) checkServers(servers []Server) {
	positions := map[string]int{}
	for i, server := range servers {
		path := []string{"mcp_servers", strconv.Itoa(i)}
		c.checkServer(server, path)

		name := strings.ToLower(server.Name)
		earlier, repeated := positions[name]
		if repeated && name != "" {
			c.fail(diagnostic.Conflict, childPath(path, "name"),
				"%q is also the name of mcp_servers.%d", server.Name, earlier)
		}
		positions[name] = i
	}
}

func (c *checker) checkServer(server Server, path []string) {
	c.checkServerName(server.Name, childPath(path, "name"))
	if server.URL != "" {
		c.checkRemoteServer(server, path)
		return
	}
	if strings.TrimSpace(server.Command) == "" {
		c.fail(diagnostic.Missing, childPath(path, "command"), "is required, unless url gives a remote server")
	}
	if server.Transport != "" {
		c.fail(diagnostic.Conflict, childPath(path, "transport"), "is only for a server that has a url")
	}
	c.checkNoNUL(server.Command, childPath(path, "command"))
	for i, arg := range server.Args {
		c.checkNoNUL(arg, childPath(path, "args", strconv.Itoa(i)))
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		c.checkVariable(name, server.Env[name], childPath(path, "env", name))
	}
}

func (c *checker) checkServerName(name string, path []string) {
	reservedByClaude := []string{"workspace", "computer-use", "claude-in-chrome"}
	// Claude Code splits a tool's name into its parts at each double underscore.
	wouldSplit := strings.Contains(name, "__")
	switch {
	case name == "":
		c.fail(diagnostic.Missing, path, "is required")
	case !isName(name, letters) || wouldSplit:
		c.fail(diagnostic.Invalid, path, "must be 1 to 64 letters, digits, dashes and single underscores, "+
			"and start with a letter or digit, not %q", name)
	case strings.EqualFold(name, toolsServerName):
		c.fail(diagnostic.Invalid, path, "%q is kept for the server that carries the station's tools", name)
	case slices.Contains(reservedByClaude, strings.ToLower(name)):
		c.fail(diagnostic.Invalid, path, "%q is reserved by Claude Code", name)
	}
}

func (c *checker) checkVariable(name, value string, path []string) {
	const identifier = "letters, digits and underscores, and does not start with a digit"
	c.checkNoNUL(value, path)
	if !isIdentifier(name) {
		c.fail(diagnostic.Invalid, path, "a variable's name is "+identifier)
	}
	// With no further dot or slash, the value is more likely a mistyped reference than a host or a file.
	secret, prefixed := strings.CutPrefix(value, secretPrefix)
	if prefixed && !isIdentifier(secret) && !strings.ContainsAny(secret, "./") {
		c.fail(diagnostic.Invalid, path, "a secret's name is "+identifier)
	}
}

func (c *checker) checkNoNUL(text string, path []string) {
	if strings.ContainsRune(text, 0) {
		c.fail(diagnostic.Invalid, path, "holds a NUL character, which no process can be given")
	}
}

func (c *checker) checkNative(native Native) {
	for _, h := range Names() {
		_, err := native.parse(h)
		if err == nil {
			continue
		}
		code := diagnostic.Syntax
		if errors.Is(err, errNotObject) {
			code = diagnostic.WrongType
		}
		c.fail(code, []string{"native", string(h)}, "%v", err)
	}
}

const (
	digits    = "0123456789"
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	letters   = lowercase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// consistsOf reports whether text has no character but these.
func consistsOf(text, characters string) bool { return strings.Trim(text, characters) == "" }

// isName reports whether text can be a profile's key or a server's name, given the letters that it may have.
func isName(text, alphabet string) bool {
	const maxLength = 64
	if text == "" || len(text) > maxLength || text[0] == '-' || text[0] == '_' {
		return false
	}
	return consistsOf(text, alphabet+digits+"-_")
}

// isIdentifier reports whether text can be the name of a variable or a secret.
func isIdentifier(text string) bool {
	return text != "" && !consistsOf(text[:1], digits) && consistsOf(text, letters+digits+"_")
}
