package harness

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/decode"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// MaxBytes is the size of the largest profile that [Parse] reads.
const MaxBytes = 1 << 20

// maxRules is the most rules that a profile may have, since a renderer compares them in pairs.
const maxRules = 1000

// toolsServer is the name of the MCP server that carries a station's tools.
const toolsServer = "spotlight"

// Parse reads a profile from JSON or YAML. One that is refused gives an [*Error].
func Parse(data []byte) (*Profile, error) { return ParseFile("profile", data) }

// ParseFile is [Parse] with a name for errors to give.
func ParseFile(name string, data []byte) (*Profile, error) {
	limits := document.Limits{Bytes: MaxBytes, Depth: 64}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: %w: a profile is at most %d bytes", name, document.ErrLimit, MaxBytes)
	}
	text, err := document.Text(name, data)
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse(context.Background(), name, &url.URL{}, text, limits)
	if err != nil {
		return nil, err
	}
	p := new(Profile)
	d := decode.Decoder{Special: asWritten}
	d.Decode(doc.Root(), reflect.ValueOf(p).Elem(), nil)
	var problems []Problem
	for _, problem := range d.Problems {
		problems = append(problems, problem)
	}
	for _, problem := range p.problems() {
		if !d.Covers(problem.Path) {
			problem.File, problem.Line = name, decode.Line(doc.Root(), problem.Path)
			problems = append(problems, problem)
		}
	}
	if problems != nil {
		slices.SortStableFunc(problems, func(a, b Problem) int { return a.Line - b.Line })
		return nil, &Error{problems}
	}
	return p, nil
}

// asWritten keeps a server's 8080, 1.10 or true as its text.
func asWritten(n document.Node, v reflect.Value, path []string) bool {
	kept := v.Kind() == reflect.String && path[0] == "mcp_servers" && (n.Kind() == document.Number || n.Kind() == document.Bool)
	if kept {
		v.SetString(strings.Clone(n.Text()))
	}
	return kept
}

// A checker gathers a profile's problems.
type checker []Problem

func (c *checker) fail(path []string, format string, args ...any) {
	*c = append(*c, Problem{Code: diagnostic.Invalid, Path: slices.Clone(path), Message: fmt.Sprintf(format, args...)})
}

func (p *Profile) problems() []Problem {
	var c checker
	if p.Key != "" && !isName(p.Key, lowercase) {
		c.fail([]string{"key"}, "must be 1 to 64 lowercase letters, digits, dashes and underscores, and start with a letter or digit, not %q", p.Key)
	}
	c.rules(p.Permissions)
	first := map[string]int{}
	for i, s := range p.MCPServers {
		path := []string{"mcp_servers", strconv.Itoa(i)}
		c.server(s, path)
		if earlier, again := first[strings.ToLower(s.Name)]; again && s.Name != "" {
			c.fail(append(path, "name"), "%q is also the name of mcp_servers.%d", s.Name, earlier)
		}
		first[strings.ToLower(s.Name)] = i
	}
	for _, h := range []Name{ClaudeCode, Codex, Cursor} {
		if _, err := p.Native.of(h); err != nil {
			c.fail([]string{"native", string(h)}, "%v", err)
		}
	}
	return c
}

func (c *checker) rules(permissions Permissions) {
	if n := len(permissions.Allow) + len(permissions.Ask) + len(permissions.Deny); n > maxRules {
		c.fail([]string{"permissions"}, "has %d rules, and the limit is %d", n, maxRules)
		return
	}
	first := map[string]Verdict{}
	for verdict, list := range permissions.lists {
		for i, text := range list {
			path := []string{"permissions", string(verdict), strconv.Itoa(i)}
			r, err := parseRule(text, verdict)
			if err != nil {
				c.fail(path, "%q %v", text, err)
				continue
			}
			switch earlier, again := first[r.identity()]; {
			case !again:
				first[r.identity()] = verdict
			case r.bare():
				c.fail(path, "%q is already in %s, and a kind has at most one bare rule", text, earlier)
			default:
				c.fail(path, "%q is already in %s, and a rule may appear only once", text, earlier)
			}
		}
	}
}

func (c *checker) server(s Server, path []string) {
	switch name := append(path, "name"); {
	case s.Name == "":
		c.fail(name, "is required")
	case !isName(s.Name, letters) || strings.Contains(s.Name, "__"): // Claude Code parts a tool's name at __
		c.fail(name, "must be 1 to 64 letters, digits, dashes and single underscores, and start with a letter or digit, not %q", s.Name)
	case strings.EqualFold(s.Name, toolsServer):
		c.fail(name, "%q is kept for the server that carries the station's tools", s.Name)
	case slices.Contains([]string{"workspace", "computer-use", "claude-in-chrome"}, strings.ToLower(s.Name)):
		c.fail(name, "%q is reserved by Claude Code", s.Name)
	}
	if strings.TrimSpace(s.Command) == "" {
		c.fail(append(path, "command"), "is required")
	}
	c.text(append(path, "command"), s.Command)
	for i, arg := range s.Args {
		c.text(append(path, "args", strconv.Itoa(i)), arg)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		at := append(path, "env", name)
		c.text(at, s.Env[name])
		if !isIdentifier(name) {
			c.fail(at, "a variable's name is letters, digits and underscores, and does not start with a digit")
		}
		// With no further dot, it is a mistyped reference sooner than a host or a file.
		rest, prefixed := strings.CutPrefix(s.Env[name], secretPrefix)
		if prefixed && !isIdentifier(rest) && !strings.ContainsAny(rest, "./") {
			c.fail(at, "a secret's name is letters, digits and underscores, and does not start with a digit")
		}
	}
}

func (c *checker) text(path []string, text string) {
	if strings.ContainsRune(text, 0) {
		c.fail(path, "holds a NUL character, which no process can be given")
	}
}

const (
	digits    = "0123456789"
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	letters   = lowercase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func isName(text, alphabet string) bool {
	return text != "" && len(text) <= 64 && text[0] != '-' && text[0] != '_' && strings.Trim(text, alphabet+digits+"-_") == ""
}

func isIdentifier(text string) bool {
	return text != "" && !strings.Contains(digits, text[:1]) && strings.Trim(text, letters+digits+"_") == ""
}
