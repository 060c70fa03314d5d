package paging

import (
	"slices"
	"strings"
)

// unsaid is the first position of a list that may count from 0 or from 1.
const unsaid = -1

// position returns the page or offset of this answer, and that of the list's start, which is 0, 1 or unsaid.
// An answer at an unsaid start is at 0.
func (f *finder) position(in *Input) (position, first int) {
	first = f.describedFirst(in)
	position, given := wholeNumber(in.Value)
	repeated, isRepeated := f.repeatedPosition(in)
	switch {
	case position > 0:
		return position, first
	case isRepeated && repeated == 0 && first != 1:
		return 0, 0
	case given:
		return 0, first
	case isRepeated && repeated == 1 && first != 0:
		return 1, 1
	}
	return max(first, 0), first
}

// repeatedPosition returns where the answer says that it is.
func (f *finder) repeatedPosition(in *Input) (position int, stated bool) {
	if in.role == pageRole {
		return f.page.number(thisPage)
	}
	// Under another name it may be counted for people, as in "from 1 to 20".
	for _, s := range f.page.with(thisOffset) {
		if s.name == in.plain {
			return wholeNumber(s.value)
		}
	}
	return 0, false
}

// describedFirst returns the first position that the tool's schema states for an input.
func (f *finder) describedFirst(in *Input) int {
	description := spacedWords(f.describe(in).Description)
	fromZero := saysStart(description, "0") || saysStart(description, "zero")
	fromOne := saysStart(description, "1") || saysStart(description, "one")
	switch {
	case fromZero && fromOne:
		return unsaid
	case fromZero:
		return 0
	case fromOne:
		return 1
	}
	for _, keyword := range [...]string{"default", "minimum"} {
		// For a page, 0 often means only that none was given, or that the number has no sign.
		if n, stated := f.keyword(in, keyword); stated && (n == 1 || n == 0 && in.role != pageRole) {
			return n
		}
	}
	if strings.HasPrefix(in.plain, "skip") {
		return 0
	}
	return unsaid
}

// spacedWords returns a text's words in lower case, with one space on each side of each.
func spacedWords(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return plain(string(r)) == "" })
	return " " + strings.Join(words, " ") + " "
}

// saysStart reports whether a description, as [spacedWords] gives it, says that counting starts at a number.
func saysStart(description, number string) bool {
	phrases := []string{"# based", "# indexed", "# index", "# relative", "first page is #", "first page is page #"}
	for _, verb := range [...]string{"start", "starts", "starting", "begins", "beginning", "numbered", "counted"} {
		phrases = append(phrases, verb+" at #", verb+" from #", verb+" with #", verb+" at page #")
	}
	if number == "1" {
		phrases = append(phrases, "default #", "default is #", "defaults to #", "default value is #")
	}
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(description, " "+strings.Replace(phrase, "#", number, 1)+" ")
	})
}
