package paging

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// nextInLinks returns the target whose relation is next, in Link headers as RFC 8288 has them.
// pages says that they lead to other pages, so that a missing next is the end.
func nextInLinks(headers []string) (target string, pages bool) {
	for _, rest := range headers {
		for {
			var opened bool
			if _, rest, opened = strings.Cut(rest, "<"); !opened {
				break
			}
			var relations []string
			target, rest, _ = strings.Cut(rest, ">")
			relations, rest = readRelations(rest)
			if slices.Contains(relations, "next") {
				return strings.TrimSpace(target), true
			}
			pages = pages || slices.ContainsFunc(relations, func(relation string) bool {
				return relation == "prev" || relation == "previous" || relation == "first" || relation == "last"
			})
		}
	}
	return "", pages
}

// readRelations reads one link's parameters, and returns what follows them.
func readRelations(text string) (relations []string, rest string) {
	parameters := map[string]string{}
	for {
		var more bool
		if text, more = strings.CutPrefix(strings.TrimSpace(text), ";"); !more {
			break
		}
		var name, value string
		name, text = cutBefore(text, "=;,")
		if afterSign, hasValue := strings.CutPrefix(text, "="); hasValue {
			value, text = readValue(strings.TrimSpace(afterSign))
		}
		name = strings.ToLower(strings.TrimSpace(name))
		if _, repeated := parameters[name]; !repeated {
			parameters[name] = strings.ToLower(value)
		}
	}
	relations = strings.Fields(parameters["rel"])
	if parameters["results"] == "false" && slices.Contains(relations, "next") {
		return []string{"last"}, text // Sentry always has a next link, and says in this way that its page is empty.
	}
	return relations, text
}

func cutBefore(text, delimiters string) (before, rest string) {
	if i := strings.IndexAny(text, delimiters); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func readValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		return cutBefore(text, ";,")
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return text[1:i], text[i+1:]
		case '\\':
			i++
		}
	}
	return text[1:], ""
}

// isLink tells a URL from a cursor, which in base64 may start with a slash.
func isLink(text string) bool {
	_, query, _ := strings.Cut(text, "?")
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://") || strings.Contains(query, "=")
}

// fromLink turns a URL's query into inputs.
func (f *finder) fromLink(target string) Next {
	if f.URL == nil {
		return Next{More: NoInput}
	}
	link, err := f.URL.Parse(target)
	if err != nil || !isSameServer(link, f.URL) || !isSamePath(link.Path, f.URL.Path) {
		return Next{More: Elsewhere}
	}
	asked := parseQuery(link.RawQuery)
	sent := parseQuery(f.URL.RawQuery)
	var changes []change
	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		values := asked[name]
		in := f.queryInput(name)
		switch {
		case isSameValue(values, sent[name]):
		case in != nil && in.Pinned && !slices.Contains(values, redact.Mask):
			return Next{More: Pinned}
		case in != nil && !in.Pinned:
			changes = append(changes, change{input: in, value: f.typed(in, values...)})
		case in == nil && !slices.Contains(values, redact.Mask): // A credential is added to each call anyway.
			unknown = append(unknown, name)
		}
	}
	switch {
	case movesOn(changes, unknown):
		return nextWith(f.apply(append(changes, f.leftBehind(asked, changes)...)), Stated)
	case len(unknown) > 0:
		const lacking = blocked + "it needs the parameter %.64q, which is not among the tool's inputs."
		return Next{More: fmt.Sprintf(lacking, unknown[max(0, slices.IndexFunc(unknown, Positions))])}
	case len(changes) == 0 && len(asked) == len(sent):
		return Next{} // The page links to itself.
	}
	return Next{More: NoInput}
}

// parseQuery keeps a value with a semicolon or a bare percent sign, which url.ParseQuery would drop.
func parseQuery(query string) url.Values {
	unescape := func(text string) string {
		if plain, err := url.QueryUnescape(text); err == nil {
			return plain
		}
		return text
	}
	values := url.Values{}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			values.Add(unescape(name), unescape(value))
		}
	}
	return values
}

// isSameValue allows for the other ways in which a server writes a list or a boolean.
func isSameValue(a, b []string) bool {
	x := strings.Join(a, ",")
	y := strings.Join(b, ",")
	return x == y || (y == "true" || y == "false") && strings.EqualFold(x, y)
}

func (f *finder) queryInput(name string) *Input {
	for i := range f.inputs {
		in := &f.inputs[i]
		if in.InQuery && in.isNamed(name) {
			return in
		}
	}
	return nil
}

// isNamed reports whether a link's parameter is this input. OData's own, which start with $, are in either case.
func (in *Input) isNamed(parameter string) bool {
	if strings.HasPrefix(parameter, "$") {
		return strings.EqualFold(in.Wire, parameter)
	}
	return in.Wire == parameter || in.Wire+"[]" == parameter || in.field == parameter
}

// movesOn reports whether the changes alone lead to the link's page, without the parameters that are no inputs.
func movesOn(changes []change, unknown []string) bool {
	changed := func(roles ...role) bool {
		return slices.ContainsFunc(changes, func(c change) bool { return slices.Contains(roles, c.input.role) })
	}
	switch {
	case changed(pageRole, offsetRole):
		return true
	case changed(cursorRole, idRole, backwardRole, startRole):
		return !slices.ContainsFunc(unknown, Positions)
	}
	return changed(noRole) && len(unknown) == 0
}

// leftBehind takes away the positions that the link does not have. Filters stay, since a link may have left them
// out by mistake, unless the cursor is one that holds them and is refused beside them.
func (f *finder) leftBehind(asked url.Values, changes []change) []change {
	holdsFilters := slices.ContainsFunc(changes, func(c change) bool { return c.input.plain == "pageinfo" })
	parameters := slices.Collect(maps.Keys(asked))
	var removed []change
	for i := range f.inputs {
		in := &f.inputs[i]
		inLink := slices.ContainsFunc(parameters, in.isNamed)
		isPosition := in.role == cursorRole && !f.isTime(in) || in.role == pageRole || in.role == offsetRole
		if in.InQuery && in.isGiven() && !in.Pinned && !inLink && (isPosition || holdsFilters) {
			removed = append(removed, change{input: in})
		}
	}
	return removed
}

// isSameServer leaves out the scheme, which a server behind a proxy often has wrong. The call keeps its own.
func isSameServer(a, b *url.URL) bool {
	host := func(u *url.URL) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":443"), ":80")
	}
	return host(a) == host(b) && (a.Scheme == "http" || a.Scheme == "https")
}

// isSamePath also takes a path that gives the list's owner by its number, as GitHub
// links /repos/OWNER/NAME/issues to /repositories/42/issues.
func isSamePath(link, sent string) bool {
	theirs := segments(link)
	ours := segments(sent)
	if slices.Equal(theirs, ours) {
		return true
	}
	at := 0
	for at < len(theirs) && at < len(ours) && theirs[at] == ours[at] {
		at++
	}
	theirs, ours = theirs[at:], ours[at:]
	if len(theirs) < 3 || len(ours) < 3 || strings.Trim(theirs[1], "0123456789") != "" {
		return false
	}
	switch theirs[0] + " " + ours[0] {
	case "repositories repos":
		return slices.Equal(theirs[2:], ours[3:])
	case "organizations orgs", "user users":
		return slices.Equal(theirs[2:], ours[2:])
	}
	return false
}

// segments splits a path. OData's two spellings of a key, users/7 and users('7'), give the same segments.
func segments(path string) []string {
	path = strings.NewReplacer("('", "/", "')", "").Replace(path)
	return strings.Split(strings.Trim(path, "/"), "/")
}
