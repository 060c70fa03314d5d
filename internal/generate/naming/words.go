// Package naming makes the names of tools and inputs, and finds the nearest
// name to a misspelt one.
package naming

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"

	"github.com/iancoleman/strcase"
	"golang.org/x/text/unicode/norm"
)

// MaxLength is the longest name that every model API takes.
const MaxLength = 64

// Kebab returns id as lowercase ASCII words joined by dashes. Accents are
// dropped, and any other character only separates words.
func Kebab(id string) string {
	id = unaccented(id)
	out := make([]byte, 0, 2*MaxLength) // A fixed size stays on the stack.
	// strcase would split at digits too, so it gets only the runs of letters.
	end := 0
	for start := 0; start < len(id); start = end {
		class := classOf(id[start])
		for end = start + 1; end < len(id) && classOf(id[end]) == class; {
			end++
		}
		if class == other {
			continue
		}
		run := id[start:end]
		if len(out) > 0 && (classOf(id[start-1]) == other || isUpper(run[0])) {
			out = append(out, '-')
		}
		out = appendWords(out, run)
	}
	return string(out)
}

// appendWords appends a run of letters or of digits in lowercase, with a dash between its words.
func appendWords(out []byte, run string) []byte {
	if hasAcronym(run) {
		return append(out, strcase.ToKebab(pluralsAsWords(termsAsWords(run)))...)
	}
	// Here each capital starts a word. Most runs are such, and this way allocates nothing for them.
	for i := range len(run) {
		c := run[i]
		if isUpper(c) {
			if i > 0 {
				out = append(out, '-')
			}
			c += 'a' - 'A'
		}
		out = append(out, c)
	}
	return out
}

// hasAcronym reports whether two capitals stand together.
func hasAcronym(run string) bool {
	for i := 1; i < len(run); i++ {
		if isUpper(run[i]) && isUpper(run[i-1]) {
			return true
		}
	}
	return false
}

// termsAsWords rewrites the common terms whose capitals do not mark words.
func termsAsWords(run string) string {
	for _, term := range [...][2]string{{"OAuth", "Oauth"}, {"IPv", "Ipv"}, {"GraphQL", "Graphql"}} {
		run = strings.ReplaceAll(run, term[0], term[1])
	}
	return run
}

// pluralsAsWords rewrites "URLs" as "URLS", which strcase keeps in one piece.
func pluralsAsWords(run string) string {
	for i := 2; i < len(run); i++ {
		ends := i+1 == len(run) || isUpper(run[i+1])
		if run[i] == 's' && ends && isUpper(run[i-1]) && isUpper(run[i-2]) && !endsAsOrIs(run, i) {
			if i+1 == len(run) {
				return run[:i] + "S"
			}
			run = run[:i] + "S-" + run[i+1:]
		}
	}
	return run
}

// endsAsOrIs reports whether the "s" at i ends "As" or "Is" after capitals, as in getPDFAsText.
func endsAsOrIs(run string, i int) bool {
	if i <= 3 || i+1 == len(run) || !isUpper(run[i-3]) || !isUpper(run[i-4]) {
		return false
	}
	if strings.HasSuffix(run[:i], "API") || strings.HasSuffix(run[:i], "URI") {
		return false
	}
	return run[i-1] == 'A' || run[i-1] == 'I'
}

// The classes of a byte in an id.
const (
	other = iota
	letter
	digit
)

func classOf(c byte) int {
	switch {
	case isUpper(c) || 'a' <= c && c <= 'z':
		return letter
	case '0' <= c && c <= '9':
		return digit
	}
	return other
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func unaccented(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(strings.ReplaceAll(s, "ß", "ss")))
}

// Usable reports whether Kebab keeps most of id's letters, and so its meaning.
func Usable(id string) bool {
	var kept, lost int
	for _, r := range unaccented(id) {
		if r <= unicode.MaxASCII && classOf(byte(r)) != other {
			kept++
		} else if unicode.IsLetter(r) {
			lost++
		}
	}
	return kept > lost
}

// Shorten fits a name into MaxLength. It keeps the start and the end, in whole
// words where it can, around a hash of the whole.
func Shorten(name string, separator byte) string {
	if len(name) <= MaxLength {
		return name
	}
	hash := Hash(name)
	room := MaxLength - len(hash) - 2
	head := name[:room*2/5+1]
	if i := strings.LastIndexByte(head, separator); i > 0 {
		head = head[:i]
	}
	tail := name[len(name)-(room-len(head))-1:]
	if i := strings.IndexByte(tail, separator); i >= 0 && i+1 < len(tail) {
		tail = tail[i:]
	}
	return head + string(separator) + hash + string(separator) + tail[1:]
}

// Hash returns six hex digits that stand for s.
func Hash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:3])
}
