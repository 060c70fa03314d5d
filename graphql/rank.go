package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// Ranks say how soon a person would ask for a field. They are judged from names
// and types, which is all that a schema offers.
const (
	rankLabel   = 90 // from here up, a field says which record this is
	rankMain    = 80
	rankUsual   = 40
	rankClutter = 0
)

// A candidate is a field that a default selection may take.
type candidate struct {
	*ast.FieldDefinition
	def        *ast.Definition // of its type
	position   int             // in its parent
	rank       int
	credential bool
}

// An outline is what a default selection may take from a type, the best first.
type outline struct {
	leaves, relations []candidate
	// errors holds those of them that say why a mutation did nothing.
	errors []candidate
}

// selectable reports whether a field can be in a default selection at all.
func (m *model) selectable(f *ast.FieldDefinition) bool {
	_, deprecated := deprecation(f.Directives)
	needed := func(a *ast.ArgumentDefinition) bool { return required(a.Type, a.DefaultValue) }
	return !deprecated && !m.barred(m.of(f.Type)) && !slices.ContainsFunc(f.Arguments, needed)
}

// traits are what a type's own fields say of the fields that lead to it.
type traits struct {
	node     *ast.FieldDefinition // what it wraps, if it is an edge
	paged    bool                 // it is a connection, even one without items that can be selected
	labelled bool                 // it has a name, or the like
	money    bool                 // it only holds one sum, in several currencies
}

func (s *selector) traitsOf(def *ast.Definition) traits {
	t, ok := s.traits[def]
	if !ok {
		t.node = s.nodeIn(def)
		t.paged = s.items[def] != nil || strings.HasSuffix(def.Name, "Connection") && def.Fields.ForName("id") == nil
		t.money = len(def.Fields) > 0 && len(def.Fields) <= few &&
			!slices.ContainsFunc(def.Fields, func(f *ast.FieldDefinition) bool { return !isMoney(s.of(f.Type)) })
		t.labelled = t.money || slices.ContainsFunc(def.Fields, isLabel)
		s.traits[def] = t
	}
	return t
}

func isLabel(f *ast.FieldDefinition) bool {
	return f.Name == "name" || f.Name == "title" || f.Name == "login" || f.Name == "amount"
}

func isMoney(def *ast.Definition) bool {
	return strings.Contains(def.Name, "Money") && len(def.Fields) <= few && def.Fields.ForName("amount") != nil
}

func (s *selector) outlineOf(def *ast.Definition) *outline {
	if o := s.outlines[def]; o != nil {
		return o
	}
	o := &outline{leaves: make([]candidate, 0, len(def.Fields))}
	s.outlines[def] = o
	for i, f := range def.Fields {
		c := candidate{FieldDefinition: f, def: s.of(f.Type), position: i}
		if !s.selectable(f) || !c.def.IsLeafType() && s.unbounded(def, c) {
			continue
		}
		words := s.wordsOf(f.Name)
		c.credential = s.isCredential(def, words, c.def)
		if c.def.IsLeafType() {
			c.rank = rankLeaf(c, words)
			o.leaves = append(o.leaves, c)
		} else {
			c.rank = rankRelation(c, words, s.traitsOf(c.def))
			o.relations = append(o.relations, c)
		}
		last := words[len(words)-1]
		if last == "errors" || last == "error" || last == "problems" || hasAnySuffix(c.def.Name, "Error") {
			c.rank = rankUsual
			o.errors = append(o.errors, c)
		}
	}
	best := func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) }
	slices.SortStableFunc(o.leaves, best)
	slices.SortStableFunc(o.relations, best)
	// An order has dozens of sums, which would crowd all else out.
	sums := 0
	for i, c := range o.relations {
		if s.traitsOf(c.def).money {
			sums++
			if sums > 2 {
				o.relations[i].rank = min(c.rank, rankUsual/2)
			}
		}
	}
	slices.SortStableFunc(o.relations, best)
	return o
}

// unbounded reports whether a field gives pages, or the rows behind an aggregate.
func (s *selector) unbounded(parent *ast.Definition, c candidate) bool {
	aggregated := c.Name == "nodes" && parent.Fields.ForName("aggregate") != nil
	return aggregated || len(sizeArguments(c.FieldDefinition)) > 0 || s.traitsOf(c.def).paged
}

// wordsOf returns a name's words in lowercase. There is at least one.
func (s *selector) wordsOf(name string) []string {
	words := s.words[name]
	if words == nil {
		words = strings.Split(naming.Kebab(name), "-")
		s.words[name] = words
	}
	return words
}

func rankLeaf(c candidate, words []string) int {
	if isClutter(c, words) {
		return rankClutter
	}
	switch strings.Join(words, "") { // so that created_at is createdAt
	case "id", "message":
		return rankLabel + 9
	case "name", "title", "login", "username", "identifier", "amount", "currencycode":
		return rankLabel + 6
	case "number", "iid", "namewithowner", "fullpath", "displayname", "fullname", "firstname", "lastname",
		"code", "field", "label", "subject", "success", "count":
		return rankLabel + 3
	case "slug", "handle", "key", "sku", "oid", "path", "value":
		return rankLabel
	case "state", "status", "url", "weburl", "email":
		return rankMain + 6
	case "description", "body", "summary", "text", "content", "createdat", "updatedat", "price", "total",
		"totalcount", "quantity":
		return rankMain + 3
	case "type", "kind", "priority", "visibility", "duedate", "closedat", "completedat", "mergedat",
		"isprivate", "isarchived", "isdraft", "active", "isactive", "enabled":
		return rankMain
	}
	rank := rankUsual
	last := words[len(words)-1]
	telling := []string{"name", "title", "status", "state", "count", "label", "number", "total", "price", "amount"}
	switch {
	case slices.Contains(telling, last):
		rank += 22
	case last == "at" || last == "date":
		rank += 8
	case last == "id" || last == "ids" || last == "order":
		rank -= 8
	case c.def.Name == "Boolean" && words[0] == "is":
		rank += 6
	case c.def.Name == "Boolean" && len(words) > 1:
		rank -= 6
	case c.def.Kind == ast.Enum:
		rank += 6
	}
	return max(rank-8*(len(words)-1), rankClutter+1) // The longer the name, the narrower its use.
}

// isClutter finds fields that repeat others, describe the caller, or are not meant for it.
func isClutter(c candidate, words []string) bool {
	note, _, _ := strings.Cut(c.Description[:min(len(c.Description), len("[internal]"))], "]")
	private := c.Name[0] == '_' && c.Name != "_id"
	unreleased := strings.EqualFold(note, "[internal") || strings.EqualFold(note, "[alpha")
	aboutCaller := len(words) > 1 && (words[0] == "viewer" || words[0] == "can")
	return private || unreleased || aboutCaller || slices.Contains(words[1:], "html") ||
		hasAnySuffix(c.Name, "resourcePath", "ResourcePath", "Permissions", "clientMutationId", "bodyText")
}

func rankRelation(c candidate, words []string, t traits) int {
	if isClutter(c, words) {
		return rankClutter
	}
	if t.money && len(words) > 1 && words[len(words)-1] == "set" {
		words = words[:len(words)-1]
	}
	rank := rankUsual - 6*(len(words)-1)
	switch words[len(words)-1] {
	case "author", "owner", "assignee", "state", "status", "price", "total":
		rank += 40
	case "creator", "user", "customer", "team", "project", "repository", "organization", "parent",
		"milestone", "category", "language", "labels", "tags":
		rank += 25
	}
	if t.labelled {
		rank += 12
	}
	if len(c.Arguments) > 0 { // It is more often a look-up than a property.
		rank -= 40
	}
	if c.Type.Elem != nil {
		rank -= 15
	}
	return max(rank, rankClutter+1)
}
