package openapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// skipToken is the parameter in which an OData service's link to its next page says where that starts.
const skipToken = "$skiptoken"

// addSkipToken gives an OData list the parameter for its next page. Descriptions leave that out, since they expect
// a client to fetch the link, but a tool asks for each page with its own inputs.
func (d *description) addSkipToken(op *operation, n document.Node) {
	if op.method != http.MethodGet {
		return
	}
	isList := op.parameter(inQuery, "$skip") != nil ||
		n.Get("x-ms-pageable").Get("nextLinkName").Text() == "@odata.nextLink"
	takesIt := func(p *parameter) bool { return p.In == inQueryString || strings.EqualFold(p.Name, skipToken) }
	if isList && !slices.ContainsFunc(op.parameters, takesIt) {
		op.parameters = append(op.parameters, d.skipTokenParameter())
	}
}

// skipTokenParameter returns the one that all of a description's lists share.
func (d *description) skipTokenParameter() *parameter {
	c := &d.parameters
	c.skipTokenOnce.Do(func() {
		const written = `{"name":"` + skipToken + `","in":"query","schema":{"type":"string"}}`
		n, _ := document.ParseValue(skipToken, []byte(written)) // It is a constant.
		c.skipToken = d.readParameter(n, "", "")
	})
	return c.skipToken
}
