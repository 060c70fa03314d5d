package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// identifiedBy returns the noun of each record that a mutation's arguments identify, and that
// therefore exists already. It looks inside input objects, but no deeper than their own fields.
func (m *model) identifiedBy(p path, made product) []string {
	// addUser(email) makes a user, but addUserToTeam(email) and enableUser(email) find one.
	name := naming.Kebab(p.last().Name)
	findsByLogin := made.effect == alters || made.effect == attaches && strings.Count(name, "-") > 1

	var nouns []string
	note := func(name string, t *ast.Type) {
		noun := m.identifiedNoun(name, t)
		if noun == "" && findsByLogin && isLogin(name) {
			noun = anyRecord
		}
		if noun != "" && !slices.Contains(nouns, noun) {
			nouns = append(nouns, noun)
		}
	}
	for _, field := range p {
		for _, argument := range field.Arguments {
			note(argument.Name, argument.Type)
			for _, inner := range m.of(argument.Type).Fields {
				note(inner.Name, inner.Type)
			}
		}
	}
	return nouns
}

// identifiedNoun returns what an argument is the id of: "team" for teamId, anyRecord if it
// does not say, and "" if it is no id.
func (m *model) identifiedNoun(name string, t *ast.Type) string {
	isID := strings.HasSuffix(t.Name(), "ID")
	if !isID && !hasAnySuffix(name, "id", "ids", "Id", "Ids", "ID", "IDs", "slug", "Slug") {
		return ""
	}
	words := strings.Split(naming.Kebab(name), "-")
	last := stem(words[len(words)-1])
	suffixed := slices.Contains([]string{"id", "uuid", "guid", "gid", "slug"}, last)
	switch {
	case name == "clientMutationId", !suffixed && !isID:
		return ""
	case suffixed && len(words) == 1:
		return anyRecord
	case suffixed:
		return stem(words[len(words)-2])
	case isAccount(last) || m.Types[capitalised(name)] != nil:
		return last
	}
	return anyRecord
}

func isLogin(name string) bool {
	return slices.Contains([]string{"email", "emails", "login", "username", "handle"}, strings.ToLower(name))
}
