package harness

import (
	"slices"
	"strings"
)

// splitOptions parts a program's leading options, with their values, from the arguments after them.
// withValue lists the options that take a value, with spaces between them.
func splitOptions(args []word, withValue string) (options, rest []word) {
	valued := strings.Fields(withValue)
	rest = args
	for len(rest) > 0 && strings.HasPrefix(rest[0].value, "-") {
		option := rest[0].value
		rest = rest[1:]
		if option == "--" {
			break
		}
		if len(rest) > 0 && takesNextWord(option, valued) {
			rest = rest[1:]
		}
	}
	return args[:len(args)-len(rest)], rest
}

// takesNextWord reports whether the word after an option is that option's value.
func takesNextWord(option string, valued []string) bool {
	if slices.Contains(valued, option) {
		return true
	}
	if strings.HasPrefix(option, "--") {
		return false
	}
	// In a group such as -Eu, the first letter that takes a value has the next word only if it ends the group.
	first := strings.IndexFunc(option, func(c rune) bool { return slices.Contains(valued, "-"+string(c)) })
	return first == len(option)-1
}

// isShortOption reports whether the word is a short option, or a group of them, with any of the letters.
func (w word) isShortOption(anyOf string) bool {
	isShort := strings.HasPrefix(w.value, "-") && !strings.HasPrefix(w.value, "--")
	return isShort && strings.ContainsAny(w.value, anyOf)
}

func hasShortOption(words []word, anyOf string) bool {
	return slices.ContainsFunc(words, func(w word) bool { return w.isShortOption(anyOf) })
}

// hasLongOption reports whether a word starts with one of the prefixes, since long options may be abbreviated.
func hasLongOption(words []word, prefixes ...string) bool {
	for _, w := range words {
		for _, prefix := range prefixes {
			if strings.HasPrefix(w.value, prefix) {
				return true
			}
		}
	}
	return false
}
