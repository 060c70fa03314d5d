package graphql

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// A new credential is often shown only once, so a mutation's default selection has the
// credentials of the record that the mutation makes or rotates. It has no others.

// everything is the want.reveals of a record that is itself what was made.
const everything = "*"

// ownAnswer is what a mutation makes when only its payload's own credentials are new. It is no record's noun.
const ownAnswer = "?"

// madeBy returns the words for what a mutation makes or rotates, joined by dashes: "api-key" for
// createApiKey and apiKeyRotate. It is empty for a mutation that makes nothing.
func madeBy(p path) string {
	words := strings.Split(naming.Kebab(p.String()), "-")
	signsIn := false
	makes := false
	var object []string
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && signsInWith(word+words[i+1]) { // sign-in
			i++
			word += words[i]
		}
		if (makes || signsIn) && slices.Contains([]string{"to", "for", "from", "with", "on", "in", "by", "as"}, word) {
			break
		}
		switch {
		case !makes && makesWith(word):
			makes = true
		case !makes && !signsIn && signsInWith(word):
			signsIn = true
		case slices.Contains([]string{"delete", "remove", "revoke", "update", "disable", "logout"}, word) && !makes:
			return "" // deleteRefreshToken
		case word != "one" && word != "many" && word != "bulk" && word != "new":
			object = append(object, stem(word))
		}
	}
	switch {
	case makes && len(object) > 0:
		return strings.Join(object, "-")
	case makes || signsIn:
		return "token"
	case naming.EndsInCredential(words): // issueToken, verifyOtp
		return strings.Join(object, "-")
	case slices.ContainsFunc(words, mayGrant):
		return ownAnswer
	}
	return ""
}

func makesWith(verb string) bool {
	return slices.Contains([]string{
		"create", "add", "insert", "upsert", "new", "make", "generate", "regenerate", "rotate", "roll", "reroll",
		"reset", "renew", "refresh", "mint", "reissue", "register", "provision", "install", "enroll", "setup", "enable",
	}, verb)
}

// signsInWith finds the verbs whose answer is a new token.
func signsInWith(verb string) bool {
	return slices.Contains([]string{
		"login", "signin", "signup", "auth", "authenticate", "authorize", "exchange", "obtain", "impersonate",
	}, verb)
}

// mayGrant finds the verbs that change a record which exists, and may answer with a new credential beside it.
func mayGrant(verb string) bool {
	return slices.Contains([]string{"activate", "connect", "verify", "confirm", "accept", "redeem", "start"}, verb)
}

// stem drops a plural's ending, and a version.
func stem(word string) string {
	return strings.TrimSuffix(strings.TrimRight(word, "0123456789"), "s")
}

func lastOf(made string) string { return made[strings.LastIndexByte(made, '-')+1:] }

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
func (s *selector) revealedBy(made string, def *ast.Definition) string {
	noun := lastOf(made)
	named := func(word string) bool { return stem(word) == noun }
	if made != "" && (slices.ContainsFunc(s.wordsOf(def.Name), named) || namesOne(made) && s.isCredentialType(def)) {
		return everything
	}
	if namesOne(made) {
		return noun // rotateApiToken: Customer
	}
	return ""
}

// namesOne reports whether what a mutation makes is itself a credential.
func namesOne(made string) bool {
	return lastOf(made) == "key" || naming.EndsInCredential(strings.Split(made, "-"))
}

func (s *selector) isCredentialType(def *ast.Definition) bool {
	return mentionsCredential(s.wordsOf(def.Name)) || s.nounOf(def.Name) == "session"
}

// madeRecord returns the field of a payload that holds what the mutation made, and
// which of its credentials are shown. The field is nil if there is none.
func (s *selector) madeRecord(made string, o *outline) (*ast.FieldDefinition, string) {
	if made == "" {
		return nil, ""
	}
	noun := lastOf(made)
	records := slices.DeleteFunc(slices.Clone(o.relations), func(c candidate) bool {
		return slices.ContainsFunc(o.errors, func(e candidate) bool { return e.Name == c.Name })
	})
	tests := []func(c candidate) bool{
		// A credential that is no stored record is part of the answer: customerReset { accessToken { ... } }.
		func(c candidate) bool { return c.credential && c.def.Fields.ForName("id") == nil },
		func(c candidate) bool { return s.nounOf(c.Name) == noun },
		func(c candidate) bool { return s.nounOf(c.def.Name) == noun && len(s.withType(records, c.def)) == 1 },
		func(c candidate) bool { return namesOne(made) && (c.credential || s.isCredentialType(c.def)) },
	}
	for _, test := range tests {
		if i := slices.IndexFunc(records, test); i >= 0 {
			return records[i].FieldDefinition, everything
		}
	}
	// What is left is a credential that was rotated on its owner, unless the payload has it itself.
	if !namesOne(made) || slices.ContainsFunc(o.leaves, func(c candidate) bool { return c.credential }) {
		return nil, ""
	}
	for _, c := range records {
		if len(records) == 1 || slices.Contains(strings.Split(made, "-"), s.nounOf(c.Name)) {
			return c.FieldDefinition, noun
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
	return w.reveals == everything || w.reveals != "" && w.reveals == s.nounOf(c.Name)
}
