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
	Dir  string
	Home string
}

// orNowhere gives each missing folder a name that no absolute pattern will match by chance.
func (at Place) orNowhere() Place {
	return Place{rooted(cmp.Or(at.Dir, "/(work)/(dir)")), rooted(cmp.Or(at.Home, "/(home)"))}
}

func rooted(name string) string { return path.Clean("/" + filepath.ToSlash(name)) }

// resolve makes name absolute and clean. A relative one starts at from.
func (at Place) resolve(name, from string) string {
	switch slashed := filepath.ToSlash(name); {
	case slashed == "~" || strings.HasPrefix(slashed, "~/"):
		return path.Join(at.Home, slashed[1:])
	case filepath.IsAbs(name) || path.IsAbs(slashed):
		return rooted(name)
	default:
		return path.Join(from, slashed)
	}
}

// An anchor is where a path pattern starts.
type anchor int

const (
	anyDepth anchor = iota // .env, **/keys/*.pem
	inDir                  // ./x, src/**
	inHome                 // ~/x
	inRoot                 // /x
)

// A pathPattern matches, as in .gitignore, a file, or a folder and all beneath it.
type pathPattern struct {
	anchor   anchor
	segments []string
}

func parsePathPattern(text string) (*pathPattern, error) {
	p, text := &pathPattern{anchor: inDir}, withTilde(text)
	switch trimmed := strings.TrimRight(text, "/"); {
	case text[0] == '/':
		p.anchor = inRoot
	case trimmed == "~" || strings.HasPrefix(text, "~/"):
		p.anchor, text = inHome, "."+text[1:]
	case strings.HasPrefix(trimmed, "**/"):
		p.anchor, text = anyDepth, strings.TrimLeft(text[3:], "/")
	case !strings.Contains(trimmed, "/") && trimmed != "." && trimmed != "..":
		p.anchor = anyDepth
	}
	for _, segment := range segmentsOf(path.Clean(text)) {
		if _, err := path.Match(segment, ""); err != nil {
			return nil, errors.New(`has a [ that is not closed or a \ that ends a name; write \[ for the character itself`)
		}
		p.segments = append(p.segments, segment)
	}
	if len(p.segments) == 0 || p.segments[len(p.segments)-1] == ".." {
		p.segments = append(p.segments, "**")
	}
	if p.anchor == anyDepth && slices.Equal(p.segments, []string{"**"}) {
		p.anchor = inDir
	}
	return p, nil
}

// withTilde spells a leading $HOME as ~.
func withTilde(name string) string {
	if first, _, _ := strings.Cut(name, "/"); first == "$HOME" || first == "${HOME}" {
		return "~" + name[len(first):]
	}
	return name
}

// climbs reports whether the pattern starts above its folder, which no harness can be told.
func (p *pathPattern) climbs() bool { return p.segments[0] == ".." }

func segmentsOf(name string) []string {
	return slices.DeleteFunc(strings.Split(name, "/"), func(s string) bool { return s == "" || s == "." })
}

// glob is the pattern without its anchor.
func (p *pathPattern) glob() string { return strings.Join(p.segments, "/") }

// widened returns the segments with a ? for each class, escape or character that a harness would misread.
func (p *pathPattern) widened(misread func(token string) bool) []string {
	segments := make([]string, len(p.segments))
	for i, rest := range p.segments {
		for rest != "" {
			token := rest[:tokenSize(rest)]
			if rest = rest[len(token):]; misread(token) {
				token = "?"
			}
			segments[i] += token
		}
	}
	return segments
}

// tokenSize measures the class, escape or character that a valid segment starts with.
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

// literal returns the path that the pattern names, if it has no wildcard but a final **.
func (p *pathPattern) literal() (string, bool) {
	name := path.Clean(strings.TrimSuffix("./"+p.glob(), "/**"))
	return name, p.anchor != anyDepth && !strings.ContainsAny(name, `*?[\`)
}

// matches reports whether the pattern covers name, which is absolute and clean. In effect,
// letter case is ignored, as some file systems do. A folder in which a match may lie matches possibly.
func (p *pathPattern) matches(name string, at Place, how fit) bool {
	base, pattern := at.Dir, p.segments
	switch p.anchor {
	case inHome:
		base = at.Home
	case inRoot:
		base = "/"
	}
	for ; pattern[0] == ".."; pattern = pattern[1:] {
		base = path.Dir(base)
	}
	fold := strings.ToLower
	if how == plainly {
		fold = func(s string) string { return s }
	}
	names, start := segmentsOf(fold(name)), segmentsOf(fold(base))
	shared := 0
	for shared < min(len(names), len(start)) && names[shared] == start[shared] {
		shared++
	}
	if shared < len(start) {
		return how == possibly && shared == len(names)
	}
	names = names[shared:]

	// reached[i] says that the pattern so far matches the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	if p.anchor == anyDepth {
		pattern = append([]string{"**"}, pattern...)
	}
	for _, segment := range pattern {
		if how == possibly && reached[len(names)] {
			return true
		}
		if segment == "**" {
			for i := range names {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		segment = strings.ReplaceAll(fold(segment), "[!", "[^")
		for i := len(names) - 1; i >= 0; i-- {
			if reached[i+1] = reached[i]; reached[i] {
				reached[i+1], _ = path.Match(segment, names[i]) // checked when it was parsed
			}
		}
		reached[0] = false
	}
	return slices.Contains(reached, true)
}

// disjoint reports that no path can match both patterns. It may fail to see that.
func (p *pathPattern) disjoint(q *pathPattern) bool {
	if p.anchor != q.anchor || p.anchor == anyDepth {
		return false
	}
	for i := range min(len(p.segments), len(q.segments)) {
		a, b := p.segments[i], q.segments[i]
		if strings.ContainsAny(a+b, `*?[\`) || a == ".." || b == ".." {
			return false
		}
		if !strings.EqualFold(a, b) {
			return true
		}
	}
	return false
}
