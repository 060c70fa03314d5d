package integration

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/decode"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Check returns a [*DefinitionError] with every problem that can be found
// without reading the source. [Parse] and [Generate] call it.
func (d *Definition) Check() error { return refusal(d.problems(nil)) }

// CheckID returns a [*DefinitionError] if id cannot be an integration's ID, by
// the rules of a definition or by opts.CheckID.
func CheckID(id string, opts Options) error {
	var c checker
	c.checkID(id, opts.CheckID)
	return refusal(c.Problems)
}

// refusal returns a [*DefinitionError] with the problems in order and without repeats, or nil if there are none.
func refusal(problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), slices.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	problems = slices.CompactFunc(problems, func(a, b Problem) bool { return a.String() == b.String() })
	return &DefinitionError{Problems: problems}
}

// problem returns a problem of the code [diagnostic.Invalid], with its place.
func (d *Definition) problem(path []string, format string, args ...any) Problem {
	return d.placed(Problem{Code: diagnostic.Invalid, Path: slices.Clone(path), Message: fmt.Sprintf(format, args...)})
}

// placed gives a problem the place of as much of its path as was written.
func (d *Definition) placed(p Problem) Problem {
	if !d.written.Given() {
		return p
	}
	return decode.Placed(p, d.written)
}

// A checker gathers the problems of one definition.
type checker struct {
	source.Problems
	def *Definition
}

// under returns a path with more keys, without touching the one it was given.
func under(path []string, keys ...string) []string { return slices.Concat(path, keys) }

// problems checks the whole definition. checkID is the program's own check of the ID, and may be nil.
func (d *Definition) problems(checkID func(string) error) []Problem {
	c := &checker{def: d}
	c.checkID(d.Integration, checkID)
	blocks := d.blocks()
	if len(blocks)+len(d.Tools) == 0 {
		c.Add(diagnostic.Missing, nil, "there is nothing to make tools from: give %s or tools", listKinds(anyKind))
	}
	for i, b := range blocks {
		path := []string{string(b.kind)}
		if i > 0 {
			c.Add(diagnostic.Conflict, path, "cannot stand beside %s: a definition has one source", blocks[0].kind)
		}
		c.checkBlock(path, b)
	}
	c.checkHandWritten()
	c.checkConnection()
	c.checkTLS()
	for i, p := range c.Problems {
		c.Problems[i] = d.placed(p)
	}
	return c.Problems
}

var integrationID = regexp.MustCompile(`^[a-z0-9]+$`)

func (c *checker) checkID(id string, programsCheck func(string) error) {
	path := []string{"integration"}
	switch {
	case id == "":
		c.Add(diagnostic.Missing, path, "is required: a short name of lowercase letters and digits, such as petstore")
	case len(id) > 64 || !integrationID.MatchString(id):
		c.Add(diagnostic.Invalid, path, "must be at most 64 lowercase letters and digits, not %q", id)
	case programsCheck != nil:
		if err := programsCheck(id); err != nil {
			c.Add(diagnostic.Invalid, path, "%v", err)
		}
	}
}

func (c *checker) checkBlock(path []string, b block) {
	for _, p := range b.check(c.def, c.def.written.Get(string(b.kind))) {
		p.Path = under(path, p.Path...)
		c.Problems = append(c.Problems, p)
	}
	c.checkHeaders(under(path, "headers"), b.headers)
	c.checkAuth(under(path, "auth"), b.auth)
	c.checkRules(under(path, "tools"), b.rules)
}

func (c *checker) checkHeaders(path []string, headers map[string]string) {
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		at := under(path, name)
		lower := strings.ToLower(name)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			c.Add(diagnostic.Invalid, at, "is not a name that a header can have")
		case !httpguts.ValidHeaderFieldValue(headers[name]):
			c.Add(diagnostic.Invalid, at, "must not hold a line break or another control character")
		case egress.OwnedHeader(name):
			c.Add(diagnostic.Invalid, at, "is set by the HTTP client, and cannot be fixed")
		case egress.MethodOverride(name):
			c.Add(diagnostic.Invalid, at, "would let a tool that runs without asking change data")
		case egress.CredentialHeader(name):
			c.Add(diagnostic.Invalid, at, "would put a credential in the tool set; name a secret in auth.secrets")
		case seen[lower] != "":
			c.Add(diagnostic.Conflict, at, "is the same header as %s", seen[lower])
		default:
			seen[lower] = name
		}
	}
}

func (c *checker) checkRules(path []string, rules *toolspec.Rules) {
	c.checkPatterns(under(path, "include"), rules.Include)
	c.checkPatterns(under(path, "exclude"), rules.Exclude)
	if rules.SchemaBytes < 0 {
		c.Add(diagnostic.Invalid, under(path, "schemaBytes"), "must be above 0")
	}
	for key, override := range rules.Approval {
		at := under(path, "approval", key)
		c.checkOverride(at, override)
		if override.Free && !naming.ParsePattern(key).Exact() {
			c.Add(diagnostic.Invalid, at,
				"false takes no pattern, which would free operations that are added later; name each tool")
		}
		if override.Unless != nil && !naming.ParsePattern(key).Exact() {
			c.Add(diagnostic.Invalid, at,
				"unless takes no pattern, which would free operations that are added later; name each tool")
		}
	}
	for key, adjustment := range rules.Adjust {
		c.checkAdjustment(under(path, "adjust", key), key, adjustment)
	}
}

func (c *checker) checkPatterns(path []string, patterns []string) {
	for i, pattern := range patterns {
		if strings.TrimSpace(pattern) == "" {
			c.Add(diagnostic.Invalid, under(path, strconv.Itoa(i)), "must not be empty")
		}
	}
}

const emptyReason = "must give the reason that the person is shown"

func (c *checker) checkOverride(path []string, o approvaldefaults.Override) {
	c.checkCondition(path, o)
	switch {
	case o.Because != "" && strings.TrimSpace(o.Because) == "":
		c.Add(diagnostic.Missing, under(path, "because"), emptyReason)
	case o.Because != "" && o.Free:
		c.Add(diagnostic.Conflict, path, "cannot both free the tool and give a reason to wait")
	}
}
