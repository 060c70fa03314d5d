package prose

import (
	"bytes"
	"strings"
)

const (
	longestLabel  = 400
	longestTarget = 2000
)

// link handles [words](target), [words][reference] and images.
func (r *rewriter) link(rest string) int {
	label, isClosed := bracketed(window(rest, longestLabel), '[', ']')
	if !isClosed {
		return 0
	}
	size := len(label) + len("[]")
	after := window(rest[size:], longestTarget)
	var target string
	if first(after) == '(' {
		target = readTarget(after)
	} else if name, _ := bracketed(after, '[', ']'); r.isReference(name) {
		target = after[:len(name)+len("[]")]
	}
	if target == "" || target == "()" && !strings.Contains(label, " ") {
		return 0
	}
	size += len(target)
	switch {
	case isSampleTarget(target) && r.speaksOf("markdown", "markup") && r.introducesSample():
		return r.sample(rest, size)
	case last(r.out) == '!' && !isAlphanumeric(last(r.out[:len(r.out)-1])):
		r.out = r.out[:len(r.out)-1] // An image says nothing to a model.
	default:
		r.label(label)
	}
	return size
}

// strayTarget drops the target of a link whose brackets do not match.
func (r *rewriter) strayTarget(rest string) int {
	if !hasAnyPrefix(rest, "](http", "](/", "](#") {
		return 0
	}
	return len("]") + len(readTarget(window(rest[1:], longestTarget)))
}

// readTarget returns the link's target at the start of text, with its parentheses, or "" if that is no target.
func readTarget(text string) string {
	target, isClosed := bracketed(text, '(', ')')
	size := len(target) + len("()")
	if !isClosed {
		target, _, _ = strings.Cut(text[1:], " ")
		size = len("(") + len(strings.TrimRight(target, ".,"))
	}
	if isClosed && target == "" || isTarget(strings.TrimSpace(target)) {
		return text[:size]
	}
	return ""
}

// isSampleTarget reports whether a target looks made up, and not like a page of documentation.
func isSampleTarget(target string) bool {
	return strings.HasPrefix(target, "(http") && (strings.Count(target, "/") <= 3 || strings.Contains(target, "example"))
}

// label writes the words of a link.
func (r *rewriter) label(words string) {
	words = strings.TrimSpace(words)
	if strings.Contains(words, "\n") {
		words = strings.Join(strings.Fields(words), " ")
	}
	if r.inLink {
		r.verbatim(words)
		return
	}
	r.inLink = true
	r.out = append(r.out, linkStart)
	r.write(words)
	r.inLink = false
	if last(r.out) == linkStart {
		r.out = r.out[:len(r.out)-1]
	} else {
		r.out = append(r.out, linkEnd)
	}
}

// bracketed returns what is between the bracket at the start of text and the one that closes it.
func bracketed(text string, opening, closing byte) (inside string, isClosed bool) {
	if first(text) != opening {
		return "", false
	}
	// Most have no brackets inside, and a target is long.
	if end := strings.IndexByte(text, closing); end < 0 || strings.IndexByte(text[1:end], opening) < 0 {
		return text[1:max(end, 1)], end > 0
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case opening:
			depth++
		case closing:
			depth--
			if depth == 0 {
				return text[1:i], true
			}
		}
	}
	return "", false
}

// isTarget tells a link's target from a group in a pattern, as in [a-z](x|y), and from a sample such as [text](url).
func isTarget(text string) bool {
	if hasAnyPrefix(text, "http", "<http", "#", "./", "../", "mailto:", "ref:", "doc:", "www.") {
		return true
	}
	if strings.ContainsAny(text, "[]|*+\\^$") {
		return false
	}
	return first(text) == '/' || !strings.Contains(text, " ") && containsAny(text, "/", "#", ".md", ".htm")
}

// isReference reports whether [words][name] is a link: the text defines the name, or it is a protobuf name.
func (r *rewriter) isReference(name string) bool {
	if name == "" || isAlphanumeric(last(r.out)) || last(r.out) == ']' {
		return false // as in filter[created][after]
	}
	isQualified := strings.Count(name, ".") >= 2 && isLower(first(name)) && !strings.ContainsAny(name, " -\\")
	return isQualified || strings.Contains(window(r.whole, longestElement), "\n["+name+"]: ")
}

// bareURL marks the URL whose "://" starts rest. Its scheme has been written already.
func (r *rewriter) bareURL(rest string) int {
	scheme := "https"
	if last(r.out) == 'p' {
		scheme = "http"
	}
	if r.inLink || !strings.HasPrefix(rest, "://") || !bytes.HasSuffix(r.out, []byte(scheme)) {
		return 0
	}
	url := window(rest, longestTarget)
	if end := strings.IndexAny(url, " \t\n\"`<>\x01\x02"); end >= 0 {
		url = url[:end]
	}
	url = strings.TrimRight(url, ".,;:!?')]*")
	if len(url) <= len("://") {
		return 0
	}
	r.out = r.out[:len(r.out)-len(scheme)]
	size := len(url)
	if last(r.out) == '<' && first(rest[size:]) == '>' {
		r.out = r.out[:len(r.out)-1]
		size++
	}
	r.out = append(append(r.out, linkStart), scheme...)
	r.out = append(append(r.out, strings.ReplaceAll(url, "&amp;", "&")...), linkEnd)
	return size
}

// bold handles **words**. It leaves the stars of a glob or a mask, and single stars, which may be wildcards.
func (r *rewriter) bold(rest string) int {
	stars := len(rest) - len(strings.TrimLeft(rest, "*"))
	words, after, isClosed := strings.Cut(window(rest[stars:], longestLabel), "**")
	isBold := stars == len("**") && isClosed && !r.inBold && !strings.Contains(words, "\n\n") &&
		!among(first(words), " \n/.,)") && !among(last(words), "/(") && !among(last(r.out), "/.") &&
		!isDigit(last(r.out)) && first(after) != '*' && strings.Count(words, "`")%2 == 0
	switch {
	case !isBold:
		r.verbatim(rest[:stars])
		return stars
	case strings.EqualFold(window(words, len("bold")), "bold") || r.introducesSample():
		return r.sample(rest, len(words)+2*stars)
	}
	r.inBold = true
	r.write(words)
	r.inBold = false
	return len(words) + 2*stars
}

// lineEnd handles a line end with the blank lines and the indentation after it.
func (r *rewriter) lineEnd(rest string) int {
	const deepestIndent = 8
	line := trimLeftSpace(rest)
	gap := rest[:len(rest)-len(line)]
	lineEnds := min(strings.Count(gap, "\n"), 2)
	r.trimLine()
	if lineEnds == 1 && r.continues(line) {
		r.out = append(r.out, ' ')
		return len(gap)
	}
	r.breakLine(lineEnds)
	indent := gap[strings.LastIndexByte(gap, '\n')+1:]
	if len(indent) > 1 && first(line) != '<' && len(r.out) > 0 {
		r.out = append(r.out, window(indent, deepestIndent)...)
	}
	return len(gap) + r.lineStart(line)
}

// continues reports whether a line goes on with the sentence of the one before, which was only wrapped.
func (r *rewriter) continues(line string) bool {
	const wrapped = 50 // A shorter line was ended on purpose.
	end := last(r.out)
	if r.inTableRow || !isAlphanumeric(end) && !among(end, ",`)\"\x02") {
		return false
	}
	previous := r.out[max(0, len(r.out)-wrapped):]
	isLong := len(previous) == wrapped && bytes.IndexByte(previous, '\n') < 0
	if hasAnyPrefix(line, "[", "<a ") || isURL(line) && isLower(end) {
		return end != linkEnd && (isLong || isLower(end) || end == ',')
	}
	word, after, _ := strings.Cut(window(line, wrapped), " ")
	isEntry := last(word) == ':' || hasAnyPrefix(after, "- ", "= ", ": ", "– ", "— ") // as in "asc: oldest first"
	return isLower(first(line)) && !isEntry && (isLong || bytes.IndexByte(previous, linkEnd) >= 0)
}

// startsBlock reports whether a line may start with something that lineStart takes out.
func startsBlock(line string) bool {
	return among(first(line), "#>|-=") && !strings.HasPrefix(line, "- ")
}

// lineStart takes out the marks of a heading or a quotation, and the lines that only draw or define a link.
func (r *rewriter) lineStart(rest string) int {
	r.inTableRow = first(rest) == '|'
	r.inQuotation = r.inQuotation && first(rest) == '>'
	if !startsBlock(rest) && !hasAnyPrefix(rest, "[", "*  ") {
		return 0
	}
	line, _, _ := strings.Cut(window(rest, longestTarget), "\n")
	switch line[0] {
	case '>':
		return r.quotation(rest, line)
	case '#':
		words := strings.TrimLeft(line, "#")
		if first(words) == ' ' && (line[1] == '#' || !isLower(first(words[1:]))) { // unlike "# of items"
			return len(line) - len(words) + len(" ")
		}
	case '[':
		if _, target, _ := strings.Cut(line, "]: "); isURL(target) && !strings.Contains(target, " ") {
			return len(line)
		}
	case '*':
		r.out = append(r.out, "* "...)
		return len("*  ")
	default:
		if strings.Trim(line, "|-=: \r") == "" && containsAny(line, "---", "--|", "===") {
			return len(line) + len(window(rest[len(line):], 1))
		}
	}
	return 0
}

// quotation handles the ">" at the start of a line, unless that is a comparison.
func (r *rewriter) quotation(rest, line string) int {
	words := strings.TrimLeft(line, "> ")
	size := len(line) - len(words)
	isProse := (isUpper(first(words)) || among(first(words), "*_[")) && !startsWithAny(words, "greater", "more than")
	r.inQuotation = r.inQuotation || isProse && size > 1
	switch {
	case !r.inQuotation:
		return 0
	case strings.HasPrefix(words, "[!") && last(words) == ']':
		return r.alert(rest, len(line), words[len("[!"):len(words)-1])
	}
	return size
}

// alert handles the first line of a GitHub alert, such as "> [!WARNING]", which is size bytes long.
func (r *rewriter) alert(rest string, size int, kind string) int {
	if kind == "WARNING" || kind == "CAUTION" {
		r.out = append(r.out, "Warning: "...)
	}
	return len(rest) - len(strings.TrimLeft(rest[size:], "\n> "))
}
