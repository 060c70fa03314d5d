package route

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Request is a request's URL, in each way that a server may read it.
type Request struct {
	readings []reading
	query    url.Values
}

// A reading is a path as one kind of server splits it.
type reading struct {
	segments []string
	// resplit says that an encoded slash was taken as a slash.
	resplit bool
}

// NewRequest reads a URL whose path starts with base, which is left out.
//
// Servers differ in what they do before they route. They may decode before or after
// they split the path, or decode twice behind a proxy, and may ignore letter case,
// ";parameters" and a format such as ".json". A request counts as each of these.
func NewRequest(u *url.URL, base string) Request {
	r := Request{query: u.Query()}
	written := slices.DeleteFunc(strings.Split(u.EscapedPath(), "/"), func(s string) bool { return s == "" })
	written = written[min(countSegments(base), len(written)):]
	once := mapped(written, fold)
	twice := mapped(once, fold)
	r.add(once, false)
	r.add(twice, false)
	r.add(strings.FieldsFunc(strings.Join(twice, "/"), func(c rune) bool { return c == '/' || c == '\\' }), true)
	return r
}

func (r *Request) add(segments []string, resplit bool) {
	bare := mapped(segments, withoutParameters)
	for _, variant := range [...][]string{segments, withoutDots(segments), withoutDots(bare), withoutFormat(bare)} {
		same := func(other reading) bool { return slices.Equal(other.segments, variant) }
		if !slices.ContainsFunc(r.readings, same) {
			r.readings = append(r.readings, reading{segments: variant, resplit: resplit})
		}
	}
}

func mapped(segments []string, change func(string) string) []string {
	changed := make([]string, len(segments))
	for i, s := range segments {
		changed[i] = change(s)
	}
	return changed
}

// withoutParameters also drops the spaces round a segment, which some routers trim.
func withoutParameters(segment string) string {
	segment, _, _ = strings.Cut(segment, ";")
	return strings.TrimSpace(segment)
}

// withoutDots resolves "." and "..", which an encoded slash can uncover.
func withoutDots(segments []string) []string {
	var kept []string
	for _, s := range segments {
		switch s {
		case "", ".":
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		default:
			kept = append(kept, s)
		}
	}
	return kept
}

// withoutFormat drops the ending by which Rails and others choose an answer's format.
func withoutFormat(segments []string) []string {
	segments = withoutDots(segments)
	if len(segments) == 0 {
		return nil
	}
	last := &segments[len(segments)-1]
	if format := path.Ext(*last); format == ".json" || format == ".xml" {
		*last = strings.TrimSuffix(*last, format)
	}
	return segments
}

// Spells reports whether a server may take the request for that of a [Match]'s Path.
func (r Request) Spells(path string) bool {
	t := segmentCache(nil).parse(path)
	for name, value := range t.query {
		if !r.has(name, value) {
			return false
		}
	}
	return slices.ContainsFunc(r.readings, func(reading reading) bool { return t.takes(reading.segments) })
}

// SplitAtEncodedSlashes returns the request as only those servers read it that take an encoded slash for a slash.
// It reports false if the request has none.
func (r Request) SplitAtEncodedSlashes() (Request, bool) {
	r.readings = slices.DeleteFunc(slices.Clone(r.readings), func(one reading) bool { return !one.resplit })
	return r, len(r.readings) > 0
}

// KeepFinalSlash adds the readings of a server that takes a final slash for the start of an empty segment.
func (r *Request) KeepFinalSlash() {
	for _, known := range r.readings {
		known.segments = append(slices.Clone(known.segments), "")
		r.readings = append(r.readings, known)
	}
}

// Fits reports whether a server may take the request for one that fits a [Match]'s Pattern.
// Any request fits a pattern that cannot be read.
func (r Request) Fits(pattern string) bool {
	compiled, err := regexp.Compile("(?is)^(?:" + pattern + ")$")
	if err != nil {
		return true
	}
	// A slash in a segment parts nothing, and nor does a line break.
	encode := strings.NewReplacer("/", "%2f", "\n", "%0a").Replace
	return slices.ContainsFunc(r.readings, func(reading reading) bool {
		return compiled.MatchString("/" + strings.Join(mapped(reading.segments, encode), "/"))
	})
}

// Enters returns the one of a [Match]'s Below that an encoded slash leads the request to, or "".
func (r Request) Enters(path string, below []string) string {
	for _, reading := range r.readings {
		if !reading.resplit {
			continue
		}
		reached := segmentCache(nil).parse(path).reach(reading.segments)
		for i, next := range reading.segments {
			if reached[i] && slices.Contains(below, next) {
				return next
			}
		}
	}
	return ""
}

// has reports whether the query has a parameter. An empty value stands for any.
func (r Request) has(name, value string) bool {
	fits := func(given string) bool { return value == "" || strings.EqualFold(given, value) }
	for key, values := range r.query {
		if strings.EqualFold(key, name) && slices.ContainsFunc(values, fits) {
			return true
		}
	}
	return false
}
