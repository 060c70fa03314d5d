package graphql

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// This file tells from a mutation's name what it makes.

// An effect is what a mutation's verb does to its object.
type effect uint8

const (
	// noEffect is that of a verb which makes nothing.
	noEffect effect = iota
	// grants changes a record, and may answer with a new credential beside it: verify.
	grants
	// alters changes a record that exists, unless its object is a credential: refresh.
	alters
	// attaches takes a record that exists, or makes one: add.
	attaches
	// registers is like attaches, but mostly makes the record: register.
	registers
	// rotates gives its object a new credential: regenerate.
	rotates
	// creates always makes a record: create.
	creates
)

func effectOf(verb string) effect {
	switch verb {
	case "create", "insert", "new", "generate", "mint":
		return creates
	case "regenerate", "rotate", "roll", "reroll", "reissue":
		return rotates
	case "register", "provision":
		return registers
	case "add", "upsert", "make", "install", "enroll", "setup":
		return attaches
	case "reset", "renew", "refresh", "enable":
		return alters
	}
	return noEffect
}

// A product is what a mutation makes or rotates. The zero value is nothing.
type product struct {
	effect effect
	// object holds the words for it, joined by dashes: "api-key" for createApiKey and apiKeyRotate.
	object string
	// identified holds the nouns of the records that the arguments identify, joined by
	// dashes. anyRecord stands for an identifier that does not say what it is of.
	identified string
	// named says that one member of a union has the object's noun, so that the others are not what was made.
	named bool
}

const anyRecord = "*"

func (p product) words() []string { return strings.Split(p.object, "-") }

func (p product) noun() string { return p.object[strings.LastIndexByte(p.object, '-')+1:] }

// isCredential reports whether what is made is itself a credential.
func (p product) isCredential() bool {
	return p.noun() == "key" || naming.EndsInCredential(p.words())
}

// productOf reads what a mutation makes or rotates from its name and its arguments.
func (m *model) productOf(p path) product {
	made := productNamed(strings.Split(naming.Kebab(p.String()), "-"))
	if made.effect > grants && !made.isCredential() {
		made.identified = strings.Join(m.identifiedBy(p, made), "-")
	}
	return made
}

// productNamed reads the verb and the object in the words of a mutation's name.
func productNamed(words []string) product {
	var verb effect
	var object []string
	signsIn := false
	for i := 0; i < len(words); i++ {
		word := words[i]
		if i+1 < len(words) && signsInWith(word+words[i+1]) { // The verb is in two words, as in signIn.
			i++
			word += words[i]
		}
		makes := verb != noEffect
		if (makes || signsIn) && isPreposition(word) {
			break
		}
		switch {
		case !makes && effectOf(word) != noEffect:
			verb = effectOf(word)
		case !makes && !signsIn && signsInWith(word):
			signsIn = true
		case !makes && makesNothing(word):
			return product{} // In deleteRefreshToken, "refresh" is not the verb.
		case word != "one" && word != "many" && word != "bulk" && word != "new":
			object = append(object, stem(word))
		}
	}
	switch {
	case verb != noEffect && len(object) > 0:
		return product{effect: verb, object: strings.Join(object, "-")}
	case verb != noEffect || signsIn:
		return product{effect: creates, object: "token"}
	case naming.EndsInCredential(words): // Examples are issueToken and verifyOtp.
		return product{effect: creates, object: strings.Join(object, "-")}
	case slices.ContainsFunc(words, mayGrant):
		return product{effect: grants}
	}
	return product{}
}

func isPreposition(word string) bool {
	return slices.Contains([]string{"to", "for", "from", "with", "on", "in", "by", "as"}, word)
}

func makesNothing(verb string) bool {
	return slices.Contains([]string{"delete", "remove", "revoke", "update", "disable", "logout"}, verb)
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
