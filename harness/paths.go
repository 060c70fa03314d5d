package harness

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Place says what relative paths and ~ stand for. Both paths are absolute.
type Place struct {
	// Dir is the run's working directory, where relative patterns start.
	Dir string
	// Home is the folder that ~ stands for.
	Home string
}

// normalized cleans both folders, and gives a missing one a name that no absolute pattern will match by chance.
func (at Place) normalized() Place {
	return Place{
		Dir:  cleanAbsolute(cmp.Or(at.Dir, "/(work)/(dir)")),
		Home: cleanAbsolute(cmp.Or(at.Home, "/(home)")),
	}
}

// anyPlace stands in for the run's folders where they are not yet known.
func anyPlace() Place { return Place{}.normalized() }

func cleanAbsolute(name string) string { return path.Clean("/" + filepath.ToSlash(name)) }

// resolve makes name absolute and clean. A relative name starts at from.
func (at Place) resolve(name, from string) string {
	slashed := filepath.ToSlash(name)
	switch {
	case slashed == "~" || strings.HasPrefix(slashed, "~/"):
		return path.Join(at.Home, slashed[1:])
	case filepath.IsAbs(name) || path.IsAbs(slashed):
		return cleanAbsolute(name)
	default:
		return path.Join(from, slashed)
	}
}

// withTilde spells a leading $HOME as ~.
func withTilde(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if first == "$HOME" || first == "${HOME}" {
		return "~" + name[len(first):]
	}
	return name
}

func segmentsOf(name string) []string {
	return slices.DeleteFunc(strings.Split(name, "/"), func(s string) bool { return s == "" || s == "." })
}

// An anchor is where a path pattern starts.
type anchor int

const (
	anyDepth anchor = iota // .env, **/keys/*.pem
	inDir                  // ./x, src/**
	inHome                 // ~/x
	inRoot                 // /x
)

// folder returns the folder that a pattern with this anchor starts in.
func (a anchor) folder(at Place) string {
	switch a {
	case inHome:
		return at.Home
	case inRoot:
		return "/"
	default:
		return at.Dir
	}
}

// globCharacters are those that have a special meaning in a path pattern.
const globCharacters = `*?[\`

// A pathPattern is the pattern of a read or edit rule.
// As in .gitignore, it matches a file, or a folder and all beneath it.
type pathPattern struct {
	anchor   anchor
	segments []string
}

var errBadGlob = errors.New(`has a [ that is not closed or a \ that ends a name; write \[ for the character itself`)

// parsePathPattern reads a pattern, which must not be empty.
func parsePathPattern(text string) (*pathPattern, error) {
	start, rest := cutAnchor(withTilde(text))
	segments := segmentsOf(path.Clean(rest))
	for _, segment := range segments {
		if _, err := path.Match(segment, ""); err != nil {
			return nil, errBadGlob
		}
	}
	if len(segments) == 0 || segments[len(segments)-1] == ".." {
		segments = append(segments, "**")
	}
	if start == anyDepth && slices.Equal(segments, []string{"**"}) {
		start = inDir
	}
	return &pathPattern{anchor: start, segments: segments}, nil
}

// cutAnchor returns where a pattern starts, and the path from there.
func cutAnchor(text string) (anchor, string) {
	trimmed := strings.TrimRight(text, "/")
	switch {
	case text[0] == '/':
		return inRoot, text
	case trimmed == "~" || strings.HasPrefix(text, "~/"):
		return inHome, "." + text[1:]
	case strings.HasPrefix(trimmed, "**/"):
		return anyDepth, strings.TrimLeft(text[len("**/"):], "/")
	case !strings.Contains(trimmed, "/") && trimmed != "." && trimmed != "..":
		return anyDepth, text
	default:
		return inDir, text
	}
}

// startsAbove reports whether the pattern starts above its anchor's folder, which no harness can express.
func (p *pathPattern) startsAbove() bool { return p.segments[0] == ".." }

// glob returns the pattern without its anchor.
func (p *pathPattern) glob() string { return strings.Join(p.segments, "/") }

// isFolderContents reports whether the pattern has the form name/**.
func (p *pathPattern) isFolderContents() bool { return len(p.segments) == 2 && p.segments[1] == "**" }

// withContents returns a glob, and a second one for all that lies beneath its matches, if the two differ.
func withContents(glob string) []string {
	return slices.Compact([]string{glob, strings.TrimSuffix(glob, "/**") + "/**"})
}

// widened returns the segments with a ? for each class, escape or character that a harness would misread.
func (p *pathPattern) widened(misread func(token string) bool) []string {
	segments := make([]string, len(p.segments))
	for i, rest := range p.segments {
		for rest != "" {
			token := rest[:tokenSize(rest)]
			rest = rest[len(token):]
			if misread(token) {
				token = "?"
			}
			segments[i] += token
		}
	}
	return segments
}

// tokenSize returns the length of the class, escape or character that a valid segment starts with.
func tokenSize(segment string) int {
	_, size := utf8.DecodeRuneInString(segment)
	switch segment[0] {
	case '\\':
		_, escaped := utf8.DecodeRuneInString(segment[1:])
		size += escaped
	case '[':
		for ; size < len(segment)-1 && segment[size] != ']'; size++ {
			if segment[size] == '\\' {
				size++
			}
		}
		size++
	}
	return min(size, len(segment))
}

// literal returns the path that the pattern names from its anchor, if it has no wildcard but a final **.
func (p *pathPattern) literal() (string, bool) {
	name := path.Clean(strings.TrimSuffix("./"+p.glob(), "/**"))
	return name, p.anchor != anyDepth && !strings.ContainsAny(name, globCharacters)
}

// matches reports whether the pattern covers name, which is absolute and clean. Beyond matchExact it ignores
// letter case, as some file systems do. With matchPossible, a folder in which a match may lie also matches.
func (p *pathPattern) matches(name string, at Place, mode matchMode) bool {
	base := p.anchor.folder(at)
	pattern := p.segments
	for pattern[0] == ".." {
		base = path.Dir(base)
		pattern = pattern[1:]
	}
	if p.anchor == anyDepth {
		pattern = slices.Concat([]string{"**"}, pattern)
	}

	names := segmentsOf(mode.fold(name))
	baseNames := segmentsOf(mode.fold(base))
	shared := 0
	for shared < min(len(names), len(baseNames)) && names[shared] == baseNames[shared] {
		shared++
	}
	if shared < len(baseNames) {
		containsBase := shared == len(names)
		return mode == matchPossible && containsBase
	}
	return matchSegments(pattern, names[shared:], mode)
}

// matchSegments reports whether the pattern matches the names, or the first few of them.
func matchSegments(pattern, names []string, mode matchMode) bool {
	// reached[i] says that the pattern so far matches the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, segment := range pattern {
		if mode == matchPossible && reached[len(names)] {
			return true
		}
		if segment == "**" {
			for i := range names {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		segment = strings.ReplaceAll(mode.fold(segment), "[!", "[^")
		for i, name := range slices.Backward(names) {
			reached[i+1] = reached[i] && matchSegment(segment, name)
		}
		reached[0] = false
	}
	return slices.Contains(reached, true)
}

func matchSegment(segment, name string) bool {
	matched, _ := path.Match(segment, name) // The segment was checked when it was parsed.
	return matched
}

// disjoint reports whether it is certain that no path matches both patterns.
func (p *pathPattern) disjoint(other *pathPattern) bool {
	if p.anchor != other.anchor || p.anchor == anyDepth {
		return false
	}
	for i := range min(len(p.segments), len(other.segments)) {
		a := p.segments[i]
		b := other.segments[i]
		if strings.ContainsAny(a+b, globCharacters) || a == ".." || b == ".." {
			return false
		}
		if !strings.EqualFold(a, b) {
			return true
		}
	}
	return false
}
