package trim

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// maxWrappers is how many objects may stand around the records that fields are meant for.
const maxWrappers = 5

// KeepsAll reports whether fields leave every answer as it is.
func KeepsAll(fields []string) bool {
	return len(fields) == 0 || len(fields) == 1 && fields[0] == anyKey
}

// Kept returns the fields of a sound list that name something to keep.
func Kept(fields []string) []string {
	paths, _ := parsePaths(fields)
	var kept []string
	for _, p := range paths {
		if !p.excludes && p.text != anyKey {
			kept = append(kept, p.text)
		}
	}
	return kept
}

// Pick keeps these fields of compact, valid JSON, and lists those to keep that it has nowhere.
// A field that starts with a minus sign is left out. If all do, the rest is kept.
//
// A field that the top of the answer does not have is sought in what it wraps, so id stands for data.items.id.
// The other fields are then meant for those records too, even if the top has one of the same name, such as status.
func Pick(value []byte, fields []string) (picked []byte, missing []string, err error) {
	paths, err := parsePaths(fields)
	if err != nil {
		return nil, nil, err
	}
	picked, lost := pick(value, paths)
	// found holds the paths that have led somewhere, at each depth so far.
	found := without(paths, lost)
	var wrappers []string
	for inner := value; len(lost) > 0 && len(wrappers) < maxWrappers; {
		var key string
		if key, inner = wrapped(inner); inner == nil {
			break
		}
		wrappers = append(wrappers, strings.Split(key, ".")...)
		moved := slices.Clone(paths)
		for i := range moved {
			moved[i].keys = slices.Concat(wrappers, paths[i].keys)
		}
		inside, lostInside := pick(value, slices.Concat(moved, found))
		stillLost := slices.DeleteFunc(slices.Clone(lost), func(i int) bool { return !slices.Contains(lostInside, i) })
		if len(stillLost) < len(lost) {
			picked, lost = inside, stillLost
			found = append(found, without(moved, lostInside)...)
		}
	}
	for _, i := range lost {
		if !paths[i].excludes {
			missing = append(missing, paths[i].text)
		}
	}
	return picked, missing, nil
}

// without returns the paths that are not at these positions.
func without(paths []path, positions []int) (rest []path) {
	for i, p := range paths {
		if !slices.Contains(positions, i) {
			rest = append(rest, p)
		}
	}
	return rest
}

// pick also returns the positions of the paths that lead nowhere.
func pick(value []byte, paths []path) (picked []byte, lost []int) {
	root := &node{}
	keepsRest := true
	for _, p := range paths {
		end := root.add(p.keys)
		end.removes = end.removes || p.excludes
		end.keeps = end.keeps || !p.excludes
		keepsRest = keepsRest && p.excludes
	}
	f := filter{in: rawjson.Scan(value), step: stepExactly}
	f.copy([]*node{root}, keepsRest)
	for i, p := range paths {
		if !root.mayHave(p.keys) {
			lost = append(lost, i)
		}
	}
	return f.out, lost
}

func stepExactly(next, active []*node, key []byte) []*node {
	for _, n := range active {
		next = n.appendNext(next, key)
	}
	return next
}

// mayHave reports whether the field was seen, or would have been inside a null or an empty list.
func (n *node) mayHave(keys []string) bool {
	for _, key := range keys {
		if n.empty && !n.hasSeenChild() {
			return true
		}
		n = n.children[key]
	}
	return n.seen
}

func (n *node) hasSeenChild() bool {
	for _, child := range n.children {
		if child.seen {
			return true
		}
	}
	return false
}

// wrapped returns what an object, or a list's first one, holds its records in: its largest list, or else its largest
// object. The key is a wildcard if others are like that one, as in a map of records. One that has an id is a record
// itself.
func wrapped(value []byte) (key string, inner []byte) {
	s := firstRecord(value)
	inList := rawjson.Scan(value).Peek() == '['
	var containers [][]byte
	for written := range s.Members() {
		name := string(rawjson.Text(written))
		member := s.Take()
		switch {
		case name == "id":
			return "", nil
		case !rawjson.IsContainer(member), inList && member[0] == '[':
			continue
		case inner == nil, holdsMore(member, inner):
			key, inner = name, member
		}
		containers = append(containers, member)
	}
	if countAlike(containers, inner) > 1 {
		key = anyKey
	}
	return key, inner
}

// countAlike counts the containers of a model's type in which at least half of the keys are the model's too.
func countAlike(containers [][]byte, model []byte) (count int) {
	known := map[string]bool{}
	for key := range firstRecord(model).Members() {
		known[string(key)] = true
	}
	for _, container := range containers {
		shared, all := 0, 0
		for key := range firstRecord(container).Members() {
			all++
			if known[string(key)] {
				shared++
			}
		}
		if container[0] == model[0] && shared > 0 && 2*shared >= all {
			count++
		}
	}
	return count
}

// firstRecord returns a scanner at a list's first item, or at any other value itself.
func firstRecord(value []byte) *rawjson.Scanner {
	s := rawjson.Scan(value)
	for range s.Items() {
		break
	}
	return s
}

// holdsMore compares two containers. Beside a list, a small object is taken for its paging.
func holdsMore(a, b []byte) bool {
	const pagingBytes = 512
	weight := func(container []byte) int {
		if container[0] == '[' {
			return len(container) + pagingBytes
		}
		return len(container)
	}
	return weight(a) > weight(b)
}
