package paging

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// These bound the search of an answer. Paging is near its top, and takes a few fields.
const (
	maxDepth = 6
	maxSigns = 200
)

// A sign is a field or a header that may say something about paging.
type sign struct {
	// name is plain.
	name    string
	meaning meaning
	// value is JSON.
	value []byte
	// owner is the path of the object that it speaks of.
	owner []string
}

func (s sign) text() string { return string(rawjson.Text(s.value)) }

// isEmpty reports whether the value is one by which APIs say that there is nothing.
func (s sign) isEmpty() bool {
	return slices.Contains([]string{"", "null", "false", "0", "-1", "{}"}, s.text())
}

// A list is one that may hold an answer's records.
type list struct {
	path  []string
	rank  int
	count int
	// text is all of it, and first and last are those records.
	text, first, last []byte
}

// A page is what one scan of an answer finds.
type page struct {
	// records has no text if the answer has no list.
	records list
	signs   []sign
	// isRecord says that the answer has an id, and so is more likely a record with a list than a page.
	isRecord bool
}

func readPage(s *rawjson.Scanner) *page {
	p := &page{}
	if s.Peek() == '[' {
		p.readList(s, nil, 0)
	} else {
		p.readObject(s, nil, nil, "")
	}
	// A sign beside another list says nothing of this one.
	p.signs = slices.DeleteFunc(p.signs, func(s sign) bool { return !hasPrefix(p.records.path, s.owner) })
	return p
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}

// readObject reads the object at path. prefix goes before the names in it, as in next: {href}.
func (p *page) readObject(s *rawjson.Scanner, path, owner []string, prefix string) {
	for written := range s.Members() {
		key := document.View(rawjson.Text(written))
		name := plain(key)
		switch first := s.Peek(); {
		case first == '[' && (name == "links" || name == "link"):
			p.readLinksOrRecords(s.Take(), append(slices.Clip(path), key), owner)
		case first == '[':
			p.readList(s, append(slices.Clip(path), key), listRank(name))
		case first == '{' && len(path) < maxDepth:
			p.readInner(s, append(slices.Clip(path), key), owner, name)
		case name == "id" && len(path) == 0:
			p.isRecord = true
		default:
			p.add(prefix+name, s.Take(), owner)
		}
	}
}

func (p *page) readInner(s *rawjson.Scanner, path, owner []string, name string) {
	switch {
	case name == "next", name == "nextpage":
		p.readObject(s, path, owner, "next")
	case holdsPaging(name):
		p.readObject(s, path, owner, "")
	case meaningOf(name) == nextValue:
		p.add(name, s.Take(), owner)
	default:
		p.readObject(s, path, path, "")
	}
}

func (p *page) add(name string, value []byte, owner []string) {
	meaning := meaningOf(name)
	// The fields of a map's many records must not crowd out those of the answer itself.
	if meaning != noMeaning && (len(p.signs) < maxSigns || len(owner) == 0 && len(p.signs) < 2*maxSigns) {
		p.signs = append(p.signs, sign{name: name, meaning: meaning, value: value, owner: owner})
	}
}

// readLinksOrRecords reads a list named links, which for a link shortener holds the records.
func (p *page) readLinksOrRecords(links []byte, path, owner []string) {
	s := rawjson.Scan(links)
	if !isLinkList(links) {
		p.readList(s, path, 0)
		return
	}
	for range s.Items() {
		link := s.Take()
		if string(rawjson.Get(link, "rel")) == `"next"` {
			p.add("nextlink", rawjson.Get(link, "href"), owner)
		} else if string(rawjson.Get(link, "relation")) == `"next"` {
			p.add("nextlink", rawjson.Get(link, "url"), owner)
		}
	}
}

// isLinkList reports whether a list is one such as [{"rel": "next", "href": "..."}], which leads to other pages.
func isLinkList(list []byte) bool {
	s := rawjson.Scan(list)
	for range s.Items() {
		link := s.Take()
		for _, key := range []string{"rel", "relation"} {
			switch string(rawjson.Text(rawjson.Get(link, key))) {
			case "self", "next", "prev", "previous", "first", "last":
				return true
			}
		}
	}
	return false
}

func (p *page) readList(s *rawjson.Scanner, path []string, rank int) {
	found := list{path: path, rank: rank}
	found.text = s.Span(func() {
		for i := range s.Items() {
			found.last = s.Take()
			if i == 0 {
				found.first = found.last
			}
			found.count++
		}
	})
	best := p.records
	if best.text == nil || rank > best.rank || rank == best.rank && len(found.text) > len(best.text) {
		p.records = found
	}
}

// addHeaders adds headers such as X-Next-Page and X-Total-Count.
func (p *page) addHeaders(header http.Header) {
	var signs []sign
	for name, values := range header {
		short := strings.TrimPrefix(plain(strings.TrimPrefix(name, "X-")), "pagination")
		if meaning := meaningOf(short); meaning != noMeaning && len(values) > 0 {
			signs = append(signs, sign{name: short, meaning: meaning, value: document.AppendString(nil, values[0])})
		}
	}
	slices.SortFunc(signs, func(a, b sign) int { return strings.Compare(a.name, b.name) })
	p.signs = append(p.signs, signs...)
}

// with returns the signs that have one of these meanings.
func (p *page) with(meanings ...meaning) []sign {
	var found []sign
	for _, s := range p.signs {
		if slices.Contains(meanings, s.meaning) {
			found = append(found, s)
		}
	}
	return found
}

// flag returns the first boolean with that meaning.
func (p *page) flag(meaning meaning) (value, stated bool) {
	for _, s := range p.with(meaning) {
		if text := strings.ToLower(s.text()); text == "true" || text == "false" {
			return text == "true", true
		}
	}
	return false, false
}

// number returns the first whole number with that meaning.
func (p *page) number(meaning meaning) (value int, stated bool) {
	for _, s := range p.with(meaning) {
		n, ok := wholeNumber(s.value)
		countsThisPage := s.name == "count" && n <= p.records.count
		if ok && !countsThisPage {
			return n, true
		}
	}
	return 0, false
}

// wholeNumber reads a number that is not negative, bare or in a string. It is small enough to multiply by another.
func wholeNumber(value []byte) (int, bool) {
	n, err := strconv.ParseUint(string(rawjson.Text(value)), 10, 31)
	return int(n), err == nil
}
