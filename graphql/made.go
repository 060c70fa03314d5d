package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// A new credential is often shown only once, so a mutation's default selection has the
// credentials of the record that the mutation makes or rotates. It has no others.

// everything is the want.reveals of a record that is itself what was made.
const everything = "*"

// nounOf returns the word that says what a field or a type is: "key" for ApiKeyType.
func (s *selector) nounOf(name string) string {
	for _, word := range slices.Backward(s.wordsOf(name)) {
		if !slices.Contains([]string{"type", "object", "node", "edge", "model", "entity", "output", "dto"}, word) {
			return stem(word)
		}
	}
	return ""
}

// revealedBy returns which credentials are shown of a record that a mutation returns bare.
func (s *selector) revealedBy(made product, def *ast.Definition) string {
	if made.effect <= grants {
		return ""
	}
	named := s.hasNoun(def, made.noun())
	switch {
	case !made.isCredential() && s.isNew(made, candidate{def: def}, named):
		return everything
	case !made.isCredential():
		return ""
	case named || s.isCredentialType(def):
		return everything
	}
	return made.object // The credential was rotated on its owner, as in rotateApiToken: Customer.
}

func (s *selector) hasNoun(def *ast.Definition, noun string) bool {
	return slices.ContainsFunc(s.wordsOf(def.Name), func(word string) bool { return stem(word) == noun })
}

// amongMembers returns what a mutation makes, for choosing among the members of its result.
func (s *selector) amongMembers(made product, members []*ast.Definition) product {
	made.named = made.effect > grants && slices.ContainsFunc(members, func(member *ast.Definition) bool {
		return s.nounOf(member.Name) == made.noun()
	})
	return made
}

// isNew reports whether a mutation made or rotated a record that it returns. named says
// that the record has the noun of the mutation's object. If it has not, it is the only record.
func (s *selector) isNew(made product, record candidate, named bool) bool {
	noun := s.nounOf(record.def.Name)
	if named && (made.effect >= rotates || noun == "session") {
		return true
	}
	if s.isIdentified(made, record, named) {
		return false
	}
	if named {
		// refreshUser takes no argument when the user is the caller.
		return made.effect != alters || !isAccount(noun)
	}
	if made.named {
		return false
	}
	mentioned := slices.Contains(made.words(), noun)
	if mentioned && isAccount(noun) && !isAccount(made.noun()) {
		return false // In createCustomerNote, the customer only owns what is made.
	}
	return made.effect >= registers || made.effect == attaches && mentioned
}

// isIdentified reports whether an argument of the mutation says which record this is.
func (s *selector) isIdentified(made product, record candidate, named bool) bool {
	names := slices.Clone(s.wordsOf(record.def.Name))
	if record.FieldDefinition != nil {
		names = append(names, s.nounOf(record.Name))
	}
	if named {
		names = append(names, made.noun())
	}
	for noun := range strings.SplitSeq(made.identified, "-") {
		// Arguments often shorten a type's name: orgId, repoId.
		shortens := func(name string) bool { return strings.HasPrefix(name, noun) }
		if noun == anyRecord || noun != "" && slices.ContainsFunc(names, shortens) {
			return true
		}
	}
	return false
}

// isAccount finds the nouns for those who own credentials, and whom many mutations return.
func isAccount(noun string) bool {
	return slices.Contains([]string{
		"user", "viewer", "me", "account", "customer", "member", "person", "profile", "org", "organization", "team",
		"workspace", "tenant", "company", "shop",
	}, noun)
}

func (s *selector) isCredentialType(def *ast.Definition) bool {
	return mentionsCredential(s.wordsOf(def.Name)) || s.nounOf(def.Name) == "session"
}

// madeRecord returns the field of a payload that holds what the mutation made, and
// which of its credentials are shown. The field is nil if there is none.
func (s *selector) madeRecord(made product, o *outline) (*ast.FieldDefinition, string) {
	if made.effect == noEffect {
		return nil, ""
	}
	records := slices.DeleteFunc(slices.Clone(o.relations), func(c candidate) bool {
		return slices.ContainsFunc(o.errors, func(e candidate) bool { return e.Name == c.Name })
	})
	// A credential that is no stored record is part of the answer: customerReset { accessToken { ... } }.
	for _, c := range records {
		if c.credential && c.def.Fields.ForName("id") == nil {
			return c.FieldDefinition, everything
		}
	}
	if made.effect == grants {
		return nil, ""
	}
	record, named := s.recordNamed(made.noun(), records)
	switch {
	case made.isCredential() && named:
		return record.FieldDefinition, everything
	case made.isCredential():
		return s.credentialRecord(made, records, o)
	case !named && (len(records) != 1 || isCaller(records[0].Name)):
		return nil, ""
	case !named:
		record = records[0]
	}
	if s.isNew(made, record, named) {
		return record.FieldDefinition, everything
	}
	return nil, ""
}

// isCaller finds the fields in which a payload returns whoever made the call.
func isCaller(field string) bool {
	return field == "viewer" || field == "me" || field == "actor" || strings.HasPrefix(field, "current")
}

// recordNamed finds the record whose field has this noun, or else the only one whose type has it.
func (s *selector) recordNamed(noun string, records []candidate) (candidate, bool) {
	for _, c := range records {
		if s.nounOf(c.Name) == noun {
			return c, true
		}
	}
	for _, c := range records {
		if s.nounOf(c.def.Name) == noun && len(s.withType(records, c.def)) == 1 {
			return c, true
		}
	}
	return candidate{}, false
}

// credentialRecord is madeRecord for a new credential that no record is named after.
func (s *selector) credentialRecord(made product, records []candidate, o *outline) (*ast.FieldDefinition, string) {
	for _, c := range records {
		if c.credential || s.isCredentialType(c.def) {
			return c.FieldDefinition, everything
		}
	}
	// What is left is a credential that was rotated on its owner, unless the payload has it itself.
	if slices.ContainsFunc(o.leaves, func(c candidate) bool { return c.credential }) {
		return nil, ""
	}
	for _, c := range records {
		if len(records) == 1 || slices.Contains(made.words(), s.nounOf(c.Name)) {
			return c.FieldDefinition, made.object
		}
	}
	return nil, ""
}

func (s *selector) withType(candidates []candidate, def *ast.Definition) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.def != def })
}

// reveals reports whether a selection may take a field that holds a credential.
func (s *selector) reveals(w want, c candidate) bool {
	switch {
	case !w.mutation || w.role == related:
		return false
	case w.role == edge && !c.def.IsLeafType():
		// A payload's record, such as the key that was deleted. Its own fields are judged in turn.
		return c.FieldDefinition == w.record || c.def.Fields.ForName("id") != nil
	}
	return w.reveals == everything || w.reveals != "" && s.isSameCredential(w.reveals, c.Name)
}

// isSameCredential reports whether a field of its owner is the credential that a mutation names.
// Where both say which kind they are, they must agree: addSshKey does not show accessKey.
func (s *selector) isSameCredential(object, field string) bool {
	named := strings.Split(object, "-")
	if named[len(named)-1] != s.nounOf(field) {
		return false
	}
	kinds := slices.DeleteFunc(named[:len(named)-1], isAccount)
	words := s.wordsOf(field)
	shared := func(word string) bool { return slices.Contains(kinds, stem(word)) }
	return len(kinds) == 0 || len(words) == 1 || slices.ContainsFunc(words, shared)
}
