// Package paging works out the inputs for an answer's next page, and joins pages.
//
// It never gives a URL to fetch. Whatever an answer says becomes inputs for the same tool, which are checked as
// any call's are, so the next page cannot be at another host or operation.
package paging

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// Call is the call that an answer came from.
type Call struct {
	// Inputs lists all of the tool's, in a fixed order, and Schema is its input schema.
	Inputs []Input
	Schema []byte
	// Given is the caller's inputs, as a JSON object.
	Given []byte
	// URL is the request's. It is nil unless the request's query is made of inputs.
	URL *url.URL
	// Within leads to the part of the answer that the inputs page, where the request says so.
	Within []string
	// Reads says that making the call again is harmless, so a next page may be guessed.
	Reads bool
}

// A finder finds the next page of one answer.
type finder struct {
	Call
	inputs []Input
	schema document.Node
	page   *page
}

// Find returns what follows the page that a successful call gave. It reads the body at most once.
func Find(call Call, header http.Header, body []byte) Next {
	f := &finder{Call: call}
	f.inputs = f.withRoles(call.Inputs)
	hasPosition := slices.ContainsFunc(f.inputs, func(in Input) bool { return in.role.isPosition() })
	if !hasPosition && !call.Reads {
		return Next{}
	}
	target, hasPagingLinks := nextInLinks(header.Values("Link"))
	if target != "" {
		return f.fromLink(target)
	}
	s := rawjson.Scan(body)
	if hasPagingLinks || !hasPosition && s.Peek() != '{' {
		return Next{}
	}
	for _, key := range call.Within {
		if !s.Find(key) {
			return OfSeveral(body)
		}
	}
	f.page = readPage(s)
	f.page.addHeaders(header)
	if !hasPosition && (f.page.isRecord || f.page.records.text == nil) {
		return Next{}
	}
	next := f.fromPage()
	if !call.Reads && next.Certainty != Stated && next.Certainty != Counted {
		return Next{}
	}
	return next
}

// OfSeveral is [Find] for a GraphQL answer whose inputs page more than one list, so that no one call is the next.
func OfSeveral(body []byte) Next {
	const flag = `"hasNextPage"`
	for rest, found := body, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(flag))
		if bytes.HasPrefix(bytes.TrimLeft(rest, ": "), []byte("true")) {
			return Next{More: Several}
		}
	}
	return Next{}
}

// fromPage goes by the surest sign that the answer has.
func (f *finder) fromPage() Next {
	if back := f.input(backwardRole); back != nil && f.goesBackward(back) {
		if next, known := f.backward(back); known {
			return next
		}
	}
	more, stated := f.page.flag(hasMore)
	if last, saysLast := f.page.flag(isLast); saysLast && !stated {
		more, stated = !last, true
	}
	if stated && !more {
		return Next{}
	}
	if next, known := f.fromNextFields(); known && (next.More != "" || !more) {
		return next
	}
	next := f.fromEnd(more)
	if next.More == "" {
		next = f.byCounting(more)
	}
	if more && next.Inputs == nil && next.More != Pinned {
		return Next{More: NoInput}
	}
	return next
}

// fromNextFields follows fields such as next and nextPageToken. known is false if the answer has none.
func (f *finder) fromNextFields() (next Next, known bool) {
	for _, s := range f.page.with(nextLink, nextValue) {
		var found Next
		switch text := s.text(); {
		case s.isEmpty():
		case text == "true":
			continue
		case s.meaning == nextLink, isLink(text):
			found = f.fromLink(text)
		default:
			found = f.goOnWith(f.inputFor(s), s.value, Stated)
		}
		if found.Inputs != nil {
			return found, true
		}
		if next.More == "" {
			next = found
		}
		known = true
	}
	return next, known
}

// inputFor returns the input that takes a sign's value: one of its name, or else one of its kind.
func (f *finder) inputFor(s sign) *Input {
	short := strings.TrimPrefix(s.name, "next")
	for i := range f.inputs {
		if in := &f.inputs[i]; in.role.isPosition() && (in.plain == s.name || in.plain == short) {
			return in
		}
	}
	_, isNumber := wholeNumber(s.value)
	switch role := roleOf(short); {
	case role == pageRole:
		return f.input(pageRole, cursorRole)
	case role == offsetRole:
		return f.input(offsetRole, startRole)
	case s.name == "lastid":
		return f.input(idRole, cursorRole)
	case s.name == "next" && isNumber:
		return f.counterAt(s.value)
	}
	return f.input(cursorRole)
}

// fromEnd goes on from where the page ended, which the last page says too.
func (f *finder) fromEnd(more bool) Next {
	certainty := Guessed
	if more {
		certainty = Stated
	} else if f.page.records.count == 0 {
		return Next{}
	}
	for _, s := range f.page.with(lastValue, thisOffset) {
		_, isNumber := wholeNumber(s.value)
		if s.isEmpty() || s.meaning == thisOffset && (isNumber || s.name != "offset") {
			continue // An offset that is not a number is a cursor, and any other is this page's own.
		}
		if in := f.inputFor(s); in != nil {
			return f.goOnWith(in, s.value, certainty)
		}
	}
	if in := f.input(idRole); in != nil && more {
		return f.goOnWith(in, rawjson.Get(f.page.records.last, "id"), Stated)
	}
	return Next{}
}

// goesBackward reports whether the call asked for the records before a place, or for the last ones.
func (f *finder) goesBackward(back *Input) bool {
	forward := f.input(cursorRole, idRole)
	asks := func(size string) bool {
		return slices.ContainsFunc(f.inputs, func(in Input) bool { return in.plain == size && in.isGiven() })
	}
	return asks("last") || back.isGiven() && forward != nil && !forward.isGiven() && !asks("first")
}

// backward gives the page before. known is false if the answer has no sign of one, as when before is a time.
func (f *finder) backward(back *Input) (next Next, known bool) {
	more, known := f.page.flag(hasEarlier)
	if !known && back.plain != "before" {
		more, known = f.page.flag(hasMore)
	}
	if !more {
		return Next{}, known
	}
	start := rawjson.Get(f.page.records.first, "id")
	if signs := f.page.with(firstValue); len(signs) > 0 {
		start = signs[0].value
	} else if back.plain == "before" {
		start = nil
	}
	return f.goOnWith(back, start, Stated), true
}

// goOnWith returns the call that has this value for an input, in place of any other position.
func (f *finder) goOnWith(in *Input, value []byte, certainty Certainty) Next {
	switch {
	case in == nil || value == nil:
		return Next{More: NoInput}
	case in.isGiven() && bytes.Equal(rawjson.Text(value), rawjson.Text(in.Value)):
		return Next{} // The API repeats what it was given.
	case in.Pinned:
		return Next{More: Pinned}
	case !rawjson.IsContainer(value):
		value = f.typed(in, string(rawjson.Text(value)))
	}
	changes := []change{{input: in, value: value}}
	for i := range f.inputs {
		// An offset beside a cursor would skip that many records again on each page.
		other := &f.inputs[i]
		if other == in || other.role != offsetRole || !other.isGiven() || in.role == pageRole {
			continue
		}
		if other.Pinned {
			return Next{More: Pinned}
		}
		changes = append(changes, change{input: other})
	}
	return nextWith(f.apply(changes), certainty)
}
