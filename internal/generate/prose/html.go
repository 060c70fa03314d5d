package prose

import (
	"bytes"
	"html"
	"strings"
)

const (
	longestTag     = 1000
	longestElement = 8000
	longestSample  = 600
)

// A role is what an element does to the text.
type role uint8

const (
	unknown role = iota // It is a placeholder, or XML that an input takes.
	inline
	anchor
	literal
	hidden
	line
	paragraph
	item
	cell
)

// roleOf knows HTML's elements for text, and those that documentation tools add to it.
func roleOf(name string) role {
	switch name {
	case "b", "i", "u", "em", "strong", "span", "font", "small", "big", "mark", "abbr", "cite", "ins", "var", "sup",
		"sub", "del", "s", "strike", "img", "wbr", "thead", "tbody", "tfoot", "nobr":
		return inline
	case "a":
		return anchor
	case "code", "tt", "kbd", "samp", "pre":
		return literal
	case "style", "script":
		return hidden
	case "br", "div", "ul", "ol", "dl", "dt", "table", "tr", "caption", "details", "summary", "center":
		return line
	case "p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "blockquote", "section", "aside", "para", "note", "important",
		"warning", "tip", "callout", "fullname":
		return paragraph
	case "li":
		return item
	case "td", "th", "dd":
		return cell
	}
	return unknown
}

// needsNoEnd reports whether people write an element without its end tag.
func needsNoEnd(name string) bool {
	switch name {
	case "p", "br", "hr", "li", "ul", "ol", "tr", "td", "th", "dt", "dd", "div", "wbr":
		return true
	}
	return false
}

// A tag is a start tag or an end tag.
type tag struct {
	name  string // in lower case
	size  int
	isEnd bool
	// isBare says that it has only a name, as a placeholder does.
	isBare bool
}

// readTag reads the tag at the start of text.
func readTag(text string) (t tag, isTag bool) {
	text = window(text, longestTag)
	rest, isEnd := strings.CutPrefix(text[1:], "/")
	size := 0
	for size < len(rest) && (isAlphanumeric(rest[size]) || among(rest[size], "-_:")) {
		size++
	}
	attributes, _, isClosed := strings.Cut(rest[size:], ">")
	t = tag{name: strings.ToLower(rest[:size]), isEnd: isEnd, isBare: attributes == ""}
	t.size = len(text) - len(rest) + size + len(attributes) + len(">")
	// Without this test, "a <b and c> d" and "<a name or an id>" would be tags.
	hasAttributes := among(first(attributes), " \n\t") && containsAny(attributes, "=", "open")
	isEmpty := strings.Trim(attributes, " /") == ""
	return t, isClosed && isLetter(first(rest)) && (isEmpty || hasAttributes) && !strings.Contains(attributes, "<")
}

// content returns what is between the start tag at the start of text and its end tag, and the size of all three.
func (t tag) content(text string) (inside string, size int) {
	if t.isEnd || text[t.size-2] == '/' {
		return "", 0
	}
	end := "</" + text[1:1+len(t.name)] + ">"
	inside, _, isClosed := strings.Cut(window(text[t.size:], longestElement), end)
	if !isClosed {
		return "", 0
	}
	return inside, t.size + len(inside) + len(end)
}

// element handles a tag or a comment.
func (r *rewriter) element(rest string) int {
	if strings.HasPrefix(rest, "<!--") {
		return r.comment(rest)
	}
	t, isTag := readTag(rest)
	if !isTag {
		return 0
	}
	role := roleOf(t.name)
	inside, size := t.content(rest)
	switch {
	case role == unknown && size > 0 && size <= longestSample && strings.ContainsAny(inside, "<&"):
		return r.sample(rest, size)
	case role == unknown:
		return 0
	case size > 0 && size <= longestSample && r.showsElement(role, inside, rest[size:]):
		return r.sample(rest, size)
	case r.showsTag(t, rest[t.size:], size > 0):
		return r.sample(rest, t.size)
	case size == 0:
	case role == literal:
		r.code(strings.TrimSpace(html.UnescapeString(withoutFormatting(inside))))
		return size
	case role == hidden:
		return size
	case role == anchor && !r.inLink:
		r.label(inside)
		return size
	}
	r.format(t, role)
	return t.size
}

func (r *rewriter) comment(rest string) int {
	end := strings.Index(window(rest, longestElement), "-->")
	if end < 0 || r.introducesSample() {
		return 0
	}
	return end + len("-->")
}

// showsElement reports whether a whole element is a sample of markup.
func (r *rewriter) showsElement(role role, inside, after string) bool {
	switch {
	case role == literal:
		return false
	case inside == "" || inside == "..." || inside == "…" || inside == " and ":
		return hasAnyPrefix(after, " tag", " element") || role == inline && (inside != "" || r.speaksOfMarkup())
	}
	isLinkToDocs := role == anchor && among(last(r.out), `"'`)
	return !isLinkToDocs && r.introducesSample()
}

// showsTag reports whether one tag is spoken of, or is a placeholder with the name of an element.
func (r *rewriter) showsTag(t tag, after string, isPaired bool) bool {
	before := last(r.out)
	next := first(after)
	standsAlone := among(before, " (") && (next == 0 || among(next, " ,.)\n"))
	switch {
	case among(before, `"'`) && next == before, standsAlone && next == ',' && !t.isEnd:
		return true
	case isPaired || t.isEnd && !standsAlone:
		return false
	case standsAlone && hasAnyPrefix(after, " tag", " element"):
		return true
	case t.isBare && !t.isEnd && !needsNoEnd(t.name):
		return !isLetter(next) && first(strings.TrimLeft(window(after, longestLabel), " \n")) != '<' || standsAlone
	case !standsAlone:
		return false
	}
	lead := strings.TrimRight(r.recent(len(" insert ")), " ")
	isMidSentence := !among(last(lead), ".!?\n") && !isUpper(first(strings.TrimLeft(window(after, 2), " ")))
	return isMidSentence && (hasAnySuffix(lead, "Use", " use", " with", " as", " by", " insert") || r.speaksOfMarkup())
}

// format writes the plain text that does a tag's job.
func (r *rewriter) format(t tag, role role) {
	switch {
	case t.name == "del" || t.name == "s" || t.name == "strike":
		r.out = append(r.out, "~~"...) // Without it, what no longer holds would seem to.
	case t.name == "sup" && !t.isEnd:
		r.out = append(r.out, '^')
	case t.name == "dt" && t.isEnd:
	case role == cell && !t.isEnd:
		r.nextCell(t.name)
	case role == item && !t.isEnd:
		r.breakLine(1)
		r.out = append(bytes.TrimSuffix(r.out, []byte("- ")), "- "...)
	case role == paragraph && bytes.HasSuffix(r.out, []byte(" | ")):
	case role == paragraph && !t.isEnd && (t.name == "p" || t.name[0] == 'h'):
		r.breakLine(2)
	case role == paragraph, role == line:
		r.breakLine(1)
	}
}

// nextCell parts a table's cell from the one before, or a definition from its term.
func (r *rewriter) nextCell(name string) {
	if last(r.out) == '\n' && name != "dd" || len(r.out) == 0 {
		return
	}
	r.out = append(bytes.TrimRight(r.out, " \n"), " | "...)
}

// withoutFormatting takes out of code the elements that only style it.
func withoutFormatting(code string) string {
	var kept strings.Builder
	for {
		start := strings.IndexByte(code, '<')
		if start < 0 && kept.Len() == 0 {
			return code
		} else if start < 0 {
			return kept.String() + code
		}
		kept.WriteString(code[:start])
		code = code[start:]
		t, isTag := readTag(code)
		role := roleOf(t.name)
		size := 0
		if isTag {
			_, size = t.content(code)
		}
		if isTag && role != unknown && role <= literal && (t.isEnd || size > 0) {
			code = code[t.size:]
		} else {
			kept.WriteByte('<')
			code = code[1:]
		}
	}
}

// entity handles a character reference. It keeps those that the text speaks of, and tags that are spelled with them.
func (r *rewriter) entity(rest string) int {
	const longestEntity = 12
	name, _, isClosed := strings.Cut(window(rest, longestEntity)[1:], ";")
	if !isClosed || name == "" || strings.ContainsAny(name, " &=") {
		return 0
	}
	size := len(name) + len("&;")
	character := html.UnescapeString(rest[:size])
	lead := strings.TrimRight(r.recent(len(" with (")), ` ("'`)
	switch {
	case character == rest[:size] || last(character) == ';' && len(character) > 1:
		return 0
	case name == "amp" && isEntityName(rest[size:]):
		inner, _, _ := strings.Cut(rest[size:], ";")
		r.code("&" + inner + ";")
		return size + len(inner) + len(";")
	case character == "<":
		if taken := r.escapedTag(rest, size); taken > 0 {
			return taken
		}
	}
	isShown := hasAnySuffix(lead, " as", " with", " to", " use", "Use", " by", "`,", "` and", "` or")
	switch {
	case isShown && r.speaksOf("escap", "encod", "entit", "replace"):
		r.code(rest[:size])
	case name == "nbsp":
		r.words(" ")
	default:
		r.verbatim(character)
	}
	return size
}

func isEntityName(text string) bool {
	return hasAnyPrefix(text, "amp;", "lt;", "gt;", "quot;", "nbsp;")
}

// escapedTag writes a tag such as &lt;br&gt; as code. The reference to its "<" is skip bytes long.
func (r *rewriter) escapedTag(rest string, skip int) int {
	inside, _, isClosed := strings.Cut(window(rest[skip:], longestLabel), "&gt;")
	spelled := "<" + html.UnescapeString(inside) + ">"
	if t, isTag := readTag(spelled); !isClosed || !isTag || roleOf(t.name) == unknown {
		return 0
	}
	if last(r.out) == '`' {
		r.out = append(r.out, ' ')
	}
	r.code(spelled)
	return skip + len(inside) + len("&gt;")
}
