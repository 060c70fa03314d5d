package paging

import (
	"bytes"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// WithoutRepeats returns a page without the records that the one before it had, where that one's [Next.Repeat]
// allows for them. before is that page's [Records]. hasNew is false if the page has only repeats.
func WithoutRepeats(repeat Repeat, before, page []byte) (rest []byte, hasNew bool) {
	if repeat == "" {
		return page, true
	}
	records := readPage(rawjson.Scan(page)).records
	earlier := items(before)
	all := items(records.text)
	if len(earlier) == 0 || len(all) == 0 {
		return page, true
	}
	fresh := all
	known, areDistinct := identities(earlier)
	switch {
	case repeat == RepeatedRecord:
		// Among records that are alike, two in a row need not be the same one.
		if areDistinct && identity(all[0]) == identity(earlier[len(earlier)-1]) {
			fresh = all[1:]
		}
	case bytes.Equal(records.text, before):
		fresh = nil
	case areDistinct && idOf(all[0]) != nil:
		// Between the two requests a record may have changed, or a new one may have moved the others.
		fresh = slices.DeleteFunc(slices.Clone(all), func(record []byte) bool { return known[identity(record)] })
	}
	if len(fresh) == len(all) {
		return page, true
	}
	list := slices.Concat([]byte("["), bytes.Join(fresh, []byte(",")), []byte("]"))
	return replaceAt(page, records.path, list), len(fresh) > 0
}

// WithoutHeader returns a later page of a table in text without the first page's header, which would pass for a row.
func WithoutHeader(mediaType string, first, page []byte) []byte {
	if !strings.HasSuffix(mediaType, "csv") && mediaType != "text/tab-separated-values" {
		return page
	}
	header, _, _ := bytes.Cut(first, []byte{'\n'})
	if line, rows, _ := bytes.Cut(page, []byte{'\n'}); bytes.Equal(line, header) {
		return rows
	}
	return page
}

func items(list []byte) (all [][]byte) {
	s := rawjson.Scan(list)
	for range s.Items() {
		all = append(all, s.Take())
	}
	return all
}

// identities returns the identity of each record, and whether no two are the same.
func identities(records [][]byte) (known map[string]bool, areDistinct bool) {
	known = make(map[string]bool, len(records))
	for _, record := range records {
		known[identity(record)] = true
	}
	return known, len(known) == len(records)
}

// identity returns a record's id, or all of a record that has none.
func identity(record []byte) string {
	if id := idOf(record); id != nil {
		return string(id)
	}
	return string(record)
}

func idOf(record []byte) []byte {
	s := rawjson.Scan(record)
	for key := range s.Members() {
		switch plain(string(rawjson.Text(key))) {
		case "id", "uuid", "guid", "uid", "sid":
			return s.Take()
		}
	}
	return nil
}

func replaceAt(object []byte, path []string, value []byte) []byte {
	if len(path) == 0 {
		return value
	}
	return withMember(object, path[0], replaceAt(rawjson.Get(object, path[0]), path[1:], value))
}
