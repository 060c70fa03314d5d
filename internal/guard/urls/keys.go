package urls

import (
	"regexp"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// shortestKey is how many characters of a path's segment must be in no word, for it to count as a key.
const shortestKey = 12

// PathKeys returns the segments of a URL's path that look like keys, as they were written. Services such as
// Telegram and Zapier put one there. A long random id looks the same, and so counts too.
func PathKeys(address string) (keys []string) {
	for segment := range strings.SplitSeq(Split(address).Path, "/") {
		if len(segment) < shortestKey {
			continue
		}
		for _, fixed := range fixedParts(segment) {
			if looksLikeKey(fixed) {
				keys = append(keys, fixed)
			}
		}
	}
	return keys
}

// HideKeys returns text with [secret] in place of each of the [PathKeys] of an address.
func HideKeys(text, address string) string {
	for _, key := range PathKeys(address) {
		text = strings.ReplaceAll(text, key, redact.Mask)
	}
	return text
}

// fixedParts returns the text around a segment's {variables} and ${{ expressions }}.
func fixedParts(segment string) (parts []string) {
	for {
		fixed, rest, opens := strings.Cut(segment, "{")
		if !opens {
			return append(parts, fixed)
		}
		parts = append(parts, strings.TrimSuffix(fixed, "$"))
		_, rest, _ = strings.Cut(rest, "}")
		segment = strings.TrimPrefix(rest, "}")
	}
}

var (
	alphanumeric = regexp.MustCompile(`[A-Za-z0-9]+`)
	// words matches what people write, in any usual case and with short numbers after its words.
	words = regexp.MustCompile(`^[A-Z]*[a-z]*([A-Z][a-z]+|[0-9]{1,2}[A-Z][a-z]{3,})*[A-Z]*[0-9]{0,4}$`)
	// abbreviated matches longer words with abbreviations between them, as in listEC2Instances.
	abbreviated = regexp.MustCompile(`^[A-Za-z][a-z]{2,}([A-Z]{0,5}[0-9]?[A-Z][a-z]{3,})+[A-Z]*$`)
)

func looksLikeKey(text string) bool {
	random := 0
	for _, run := range alphanumeric.FindAllString(strings.ReplaceAll(text, "%20", " "), -1) {
		if words.MatchString(run) || abbreviated.MatchString(run) {
			continue
		}
		random += len(run)
		// Mixed case counts twice. The dashes in a short key leave bits of it that pass for words.
		if run != strings.ToLower(run) && run != strings.ToUpper(run) {
			random += len(run)
		}
	}
	return random >= shortestKey
}
