package openapi

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// collectionStyle translates Swagger 2's collectionFormat, whose default is csv.
func collectionStyle(format, in string) (style string, explode *bool) {
	format = strings.ToLower(format)
	switch format {
	case "ssv":
		style = wire.StyleSpaceDelimited
	case "pipes":
		style = wire.StylePipeDelimited
	case "tsv":
		style = wire.StyleTabDelimited
	}
	return style, new(format == "multi" && (in == inQuery || in == inFormData))
}

// takeSwaggerBody turns the parameters in "body" and "formData" into a request body.
func (d *description) takeSwaggerBody(op *operation, n document.Node) {
	first := slices.IndexFunc(op.parameters, func(p *parameter) bool { return p.In == inBody || p.In == inFormData })
	if first < 0 {
		return
	}
	taken := op.parameters[first:]
	op.parameters = op.parameters[:first]
	op.body = &requestBody{}
	consumes := texts(d.ownOrDefault(n, "consumes"))
	if p := taken[0]; p.In == inBody {
		op.body.Description = p.Description
		op.body.Required = p.Required
		op.body.inheritsTypes = len(consumes) == 0 || !n.Get("consumes").Given()
		for _, mediaType := range consumes {
			op.body.content = append(op.body.content, media{mediaType: mediaType, node: p.node, schema: p.schema})
		}
		if len(consumes) == 0 {
			op.body.content = []media{{mediaType: jsonType, node: p.node, schema: p.schema}}
		}
		for _, field := range taken[1:] {
			d.drop(op, field, "is a form field beside a body, and a request can have only one")
		}
		return
	}

	form := media{mediaType: formType, encoding: map[string]toolspec.Encoding{}}
	lists := func(mediaType string) bool {
		return slices.ContainsFunc(consumes, func(c string) bool { return wire.Essence(c) == mediaType })
	}
	multipart := lists(multipartType) && !lists(formType)
	for _, p := range taken {
		op.body.Required = op.body.Required || p.Required
		multipart = multipart || d.fileSchemas.Read(p.schema).TakesFile()
		form.encoding[p.Name] = toolspec.Encoding{Style: p.Style, Explode: p.Explode}
	}
	if multipart {
		form.mediaType = multipartType
	}
	op.body.content = []media{form}
	op.body.fields = taken
}

// swaggerServer joins schemes, host and basePath. Those that are left out are
// the description's own, as in a relative URL.
func (d *description) swaggerServer(schemes document.Node) []server {
	address := "/" + strings.TrimPrefix(strings.TrimSpace(d.root.Get("basePath").Text()), "/")
	host := strings.TrimSuffix(strings.TrimSpace(d.root.Get("host").Text()), "/")
	switch {
	case host == "":
	case strings.Contains(host, "://"):
		address = host + address
	case hasScheme(schemes, "https"):
		address = "https://" + host + address
	case hasScheme(schemes, "http"):
		address = "http://" + host + address
	default:
		address = "//" + host + address
	}
	return []server{{URL: address}}
}

func hasScheme(schemes document.Node, scheme string) bool {
	return slices.ContainsFunc(texts(schemes), func(s string) bool { return strings.EqualFold(s, scheme) })
}
