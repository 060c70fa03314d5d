package cli

import (
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/integration"
)

// A title of at most this many words serves as a name.
const maxNameWords = 3

// nameForID returns the name of a bare description that the user has given an ID. That is its title
// if it is short. Otherwise it is the ID, as the title spells it if it does: GitHub for github.
func nameForID(bare *integration.Definition, id string) string {
	title := bare.Name
	if title == bare.Integration { // It has no title, and was named after the ID that was guessed.
		return id
	}
	if len(strings.Fields(title)) <= maxNameWords {
		return title
	}
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for first := range words {
		for end := first + 1; end <= min(len(words), first+maxNameWords); end++ {
			if strings.EqualFold(strings.Join(words[first:end], ""), id) {
				return strings.Join(words[first:end], " ")
			}
		}
	}
	return id
}
