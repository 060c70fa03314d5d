package toolspec

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/route"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// SpelledWithSlash returns the tools that run without asking, and whose request a server takes a call's URL for
// if it reads an encoded slash as a slash. Overlaps does not list them all, since a variable can have hundreds of
// routes below it. others gives the tools of the set, or their outlines. It is called only if the URL has such a slash.
func (t *Tool) SpelledWithSlash(u *url.URL, others func() []Tool) []Overlap {
	if u == nil || !strings.Contains(u.EscapedPath(), "%") || !t.mayRunUnasked() {
		return nil
	}
	own, hasRoute := t.operation()
	if !hasRoute {
		return nil
	}
	request, hasSlash := route.NewRequest(u, urls.Split(own.BaseURL).Path).SplitAtEncodedSlashes()
	if !hasSlash {
		return nil
	}
	var spelled []Overlap
	tools := others()
	for i := range tools {
		other := &tools[i]
		method, _ := other.Route()
		isAnswering := method == own.Method || method == http.MethodGet && own.Method == http.MethodHead
		if !isAnswering || other.Name == t.Name || other.Approval != nil {
			continue
		}
		if path, ok := other.pathFrom(own.BaseURL); ok && request.Spells(path) {
			spelled = append(spelled, Overlap{Tool: other.Name, Path: path, Hide: other.Hide})
		}
	}
	return spelled
}

// pathFrom returns the tool's template from a base URL on, if it lies below that.
// An outline has no base URL of its own, and is taken to share this one.
func (t *Tool) pathFrom(baseURL string) (path string, ok bool) {
	op, hasRoute := t.operation()
	if !hasRoute || op.BaseURL == "" || op.BaseURL == baseURL {
		return op.Path, hasRoute
	}
	base, own := urls.Split(baseURL), urls.Split(op.BaseURL)
	path, isBelow := strings.CutPrefix(own.Path+op.Path, base.Path)
	return path, isBelow && serverOf(own) == serverOf(base)
}
