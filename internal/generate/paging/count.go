package paging

import (
	"slices"
	"strconv"
	"strings"
)

// byCounting gives the next page number or offset, for an answer that does not spell it out.
// more says that the answer has said that there is one.
func (f *finder) byCounting(more bool) Next {
	records := f.page.records
	if records.text == nil || records.count == 0 && !more {
		return Next{}
	}
	in := f.counter()
	if in == nil {
		return f.withoutCounter()
	}
	position, first := f.position(in)
	following := position + records.count
	repeat := RepeatedRecord
	if in.role == pageRole {
		following = position + 1
		repeat = RepeatedPage
	}
	certainty := Stated
	if !more {
		certainty = f.after(in, position, first)
	}
	if certainty == "" || certainty == Guessed && (f.page.isRecord || in.Pinned) {
		return Next{}
	}
	next := f.goOnWith(in, []byte(strconv.Itoa(following)), certainty)
	// An API that counts from 1 takes 0 for 1. Going on from 0 then repeats, where going on from 1 could skip.
	if next.Inputs != nil && position == 0 && first != 0 {
		next.Repeat = repeat
		next.More += " " + repeat.sentence()
	}
	return next
}

// counter returns the input that counts pages or records: the one that the call gave, or else the first.
// It returns nil for a call that went by a cursor, since its position is not known.
func (f *finder) counter() *Input {
	var found *Input
	for i := range f.inputs {
		in := &f.inputs[i]
		switch {
		case (in.role == cursorRole || in.role == idRole) && in.isGiven() && !f.isTime(in):
			return nil
		case !f.counts(in):
		case found == nil, in.isGiven() && !found.isGiven():
			found = in
		}
	}
	return found
}

// isTime reports whether an input such as after takes a date, and so only filters.
func (f *finder) isTime(in *Input) bool {
	return strings.HasPrefix(f.describe(in).Keyword("format").Text(), "date")
}

// counts reports whether an input is a page's number or an offset.
func (f *finder) counts(in *Input) bool {
	if in.role != pageRole && in.role != offsetRole && in.role != startRole {
		return false
	}
	if _, isNumber := wholeNumber(in.Value); in.isGiven() && !isNumber {
		return false
	}
	described := f.describe(in)
	isNumeric := slices.Contains(described.Types, "integer") || slices.Contains(described.Types, "number")
	if in.role == startRole {
		isOffset := mentions(described.Description, "offset", "index", "skip", "pagina", "first result", "first item")
		return isNumeric && (isOffset || string(described.Default) == "0") && !mentions(described.Description, "time")
	}
	return isNumeric || in.isGiven() || !mentions(described.Description, "cursor", "token", "next_page")
}

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// counterAt returns the input for a bare number that an answer calls next.
func (f *finder) counterAt(value []byte) *Input {
	if in := f.counter(); in != nil {
		position, _ := f.position(in)
		n, _ := wholeNumber(value)
		if n > position && (in.role != pageRole || n <= max(position, 1)+1) {
			return in
		}
	}
	return f.input(cursorRole, startRole)
}

// after says what follows the answer at a position, in a list whose first position may be unknown.
func (f *finder) after(in *Input, position, first int) Certainty {
	countingFrom := func(first int) Certainty {
		before := max(position-first, 0)
		if in.role == pageRole {
			return f.afterPage(before)
		}
		return f.afterRecords(before + f.page.records.count)
	}
	if first != unsaid {
		return countingFrom(first)
	}
	// Counted from 1, less of the list has been passed, so it cannot be ended too early.
	certainty := countingFrom(1)
	switch {
	case certainty == "", countingFrom(0) != "", in.Pinned, f.page.isRecord:
		return certainty
	case in.role == pageRole:
		return Guessed
	}
	return f.afterLength()
}

// afterRecords says what follows, when this many records have been passed.
func (f *finder) afterRecords(passed int) Certainty {
	total, known := f.page.number(totalRecords)
	switch {
	case known && passed < total:
		return Counted
	case known && passed == total:
		return ""
	}
	return f.afterLength()
}

// afterPage says what follows, when this many pages came before.
func (f *finder) afterPage(before int) Certainty {
	if pages, known := f.page.number(totalPages); known && before+1 < pages {
		return Counted
	} else if known {
		return ""
	}
	count := f.page.records.count
	size, isSure := f.pageSize()
	total, known := f.page.number(totalRecords)
	switch {
	case before == 0, count == size:
		return f.afterRecords(before*size + count)
	case !known:
	case isSure && !f.mayBeCapped(size) && before*size+count <= total:
		return f.afterRecords(before*size + count)
	case count > total:
	case (before+1)*count >= total:
		return "" // The earlier pages were at least as long as this one.
	default:
		return Guessed // The earlier pages may have been shorter than the call asked for.
	}
	return f.afterLength()
}

// afterLength says what follows a page of which only the length is known.
func (f *finder) afterLength() Certainty {
	size, known := f.pageSize()
	if known && f.page.records.count < size && !f.mayBeCapped(size) {
		return ""
	}
	return Guessed
}

// pageSize returns how many records a full page has, as the answer, the call or the schema says.
func (f *finder) pageSize() (size int, known bool) {
	if size, known = f.page.number(thisSize); known {
		return size, size > 0
	}
	for _, in := range f.inputs {
		if given, isNumber := wholeNumber(in.Value); isNumber && in.role == sizeRole {
			return given, given > 0
		}
	}
	if in := f.input(sizeRole); in != nil {
		size, _ = f.keyword(in, "default")
	}
	return size, size > 0
}

// mayBeCapped reports whether a short page may be a full one. Many APIs lower a size that is past their own limit,
// without a word. Such a limit is a round number.
func (f *finder) mayBeCapped(size int) bool {
	count := f.page.records.count
	if _, repeated := f.page.number(thisSize); repeated || count >= size {
		return false
	}
	if in := f.input(sizeRole); in != nil {
		if _, stated := f.keyword(in, "maximum"); stated {
			return false
		}
	}
	return count%10 == 0 || count%25 == 0
}

// withoutCounter warns of a list that may go on, where only the caller can tell how.
func (f *finder) withoutCounter() Next {
	size, known := f.pageSize()
	isBare := len(f.page.records.path) == 0 || len(f.Within) > 0 && len(f.page.with(lastValue)) == 0
	total, counted := f.page.number(totalRecords)
	isWhole := counted && total <= f.page.records.count
	if known && isBare && !isWhole && f.page.records.count == size {
		return Next{More: Unanswered, Certainty: Guessed}
	}
	return Next{}
}
