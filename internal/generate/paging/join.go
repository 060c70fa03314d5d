package paging

import (
	"bytes"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// Records returns the text of a page's list of records, or nil if it has no record.
func Records(page []byte) []byte {
	if records := readPage(rawjson.Scan(page)).records; records.count > 0 {
		return records.text
	}
	return nil
}

// Join returns pages as one answer: their lists one after another, with the paging of the last.
// Pages that are not JSON follow each other as they are, each from a new line.
func Join(pages [][]byte) []byte {
	pages = slices.DeleteFunc(slices.Clone(pages), func(page []byte) bool { return len(page) == 0 })
	if len(pages) == 1 {
		return pages[0]
	}
	var values [][]byte
	var records list
	size := 0
	for _, page := range pages {
		inPage := rawjson.Values(page)
		if len(inPage) != 1 || !rawjson.IsContainer(page) || len(values) > 0 && inPage[0][0] != values[0][0] {
			return joinLines(pages)
		}
		if records.count == 0 {
			records = readPage(rawjson.Scan(inPage[0])).records
		}
		values = append(values, inPage[0])
		size += len(inPage[0])
	}
	if len(values) == 0 {
		return nil
	}
	j := joiner{records: records.path, out: make([]byte, 0, size)}
	j.join(values, nil)
	return j.out
}

func joinLines(pages [][]byte) []byte {
	var out []byte
	for _, page := range pages {
		if len(out) > 0 && out[len(out)-1] != '\n' {
			out = append(out, '\n')
		}
		out = append(out, page...)
	}
	return out
}

type joiner struct {
	// records is the path of the list that is paged.
	records []string
	out     []byte
}

// join writes the values that the pages have at one path.
func (j *joiner) join(values [][]byte, path []string) {
	last := values[len(values)-1]
	var container []byte
	for _, value := range values {
		if rawjson.IsContainer(value) {
			container = value
		}
	}
	// Beside the records there may be a list that every page repeats, such as a table's columns.
	isRepeated := !hasPrefix(j.records, path) && !slices.ContainsFunc(values, func(value []byte) bool {
		return !bytes.Equal(value, last)
	})
	switch {
	case container == nil, isRepeated, len(path) > 2*maxDepth:
		j.out = append(j.out, last...)
	case container[0] == '[':
		j.joinLists(values)
	default:
		j.joinObjects(values, path)
	}
}

func (j *joiner) joinLists(lists [][]byte) {
	j.out = append(j.out, '[')
	for _, list := range lists {
		if len(list) > len("[]") && list[0] == '[' {
			j.out = append(document.AppendComma(j.out), list[1:len(list)-1]...)
		}
	}
	j.out = append(j.out, ']')
}

func (j *joiner) joinObjects(objects [][]byte, path []string) {
	var keys document.Set[string]
	var members [][][]byte // by key
	var lastPage []int
	for page, object := range objects {
		s := rawjson.Scan(object)
		for written := range s.Members() {
			key := string(rawjson.Text(written))
			if keys.Add(key) {
				members = append(members, nil)
				lastPage = append(lastPage, 0)
			}
			i := keys.Index(key)
			members[i] = append(members[i], s.Take())
			lastPage[i] = page
		}
	}
	j.out = append(j.out, '{')
	for i, key := range keys.List() {
		inner := append(slices.Clip(path), key)
		values := members[i]
		if !hasPrefix(j.records, inner) && isPaging(plain(key), values) {
			if lastPage[i] != len(objects)-1 {
				continue // An earlier page's cursor would say that the list goes on.
			}
			values = values[len(values)-1:]
		}
		j.out = document.AppendKey(j.out, key)
		j.join(values, inner)
	}
	j.out = append(j.out, '}')
}

// isPaging reports whether a member tells of its own page, given its plain name and its value on each page.
// The name alone does not show that, since an API may keep its records under pages or links.
func isPaging(name string, values [][]byte) bool {
	if !holdsPaging(name) && meaningOf(name) == noMeaning {
		return false
	}
	containers := slices.DeleteFunc(slices.Clone(values), func(value []byte) bool { return !rawjson.IsContainer(value) })
	if len(containers) == 0 || meaningOf(name) == nextValue || meaningOf(name) == lastValue {
		return true
	}
	return slices.ContainsFunc(containers, func(value []byte) bool {
		if value[0] == '[' {
			return isLinkList(value)
		}
		return slices.ContainsFunc(readPage(rawjson.Scan(value)).signs, func(s sign) bool { return len(s.owner) == 0 })
	})
}
