package graphql

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

// introspectionQuery asks for all that tools need. The basic one asks only for
// what every server has known since 2016.
func introspectionQuery(basic bool) string {
	var all, oneOf, deprecation, repeatable string
	wrappers := 7
	if !basic {
		all = "(includeDeprecated: true)"
		oneOf = " isOneOf"
		deprecation = " isDeprecated deprecationReason"
		repeatable = " isRepeatable"
		wrappers = 9
	}
	ofType := strings.Repeat(" ofType { kind name", wrappers) + strings.Repeat(" }", wrappers)
	return "query IntrospectionQuery { __schema { queryType { name } mutationType { name } subscriptionType { name }" +
		" directives { name locations" + repeatable + " args { ...InputValue } }" +
		" types { kind name description" + oneOf +
		" fields(includeDeprecated: true) { name description args" + all + " { ...InputValue }" +
		" type { ...TypeRef } isDeprecated deprecationReason }" +
		" inputFields" + all + " { ...InputValue } interfaces { name } possibleTypes { name }" +
		" enumValues(includeDeprecated: true) { name } } } }" +
		" fragment InputValue on __InputValue { name description type { ...TypeRef } defaultValue" + deprecation + " }" +
		" fragment TypeRef on __Type { kind name" + ofType + " }"
}

// introspect asks a live endpoint for its schema.
func introspect(ctx context.Context, s *Settings, r *source.Reader) (string, *ast.SchemaDocument, error) {
	u, err := url.Parse(s.URL)
	if err != nil {
		return "", nil, placed("graphql.url", 0, errors.New("it is not a URL"))
	}
	name := source.Shown(u)
	header := http.Header{"Accept": {"application/graphql-response+json, application/json"}}
	for key, value := range s.Headers {
		header.Set(key, value)
	}
	header.Set("Content-Type", "application/json")
	for basic := false; ; basic = true {
		body := []byte(`{"operationName":"IntrospectionQuery","query":`)
		body = append(document.AppendString(body, introspectionQuery(basic)), '}')
		answer, err := r.Fetch(ctx, http.MethodPost, u, header, body)
		if err != nil {
			return "", nil, placed(name, 0, err)
		}
		root, err := parseAnswer(ctx, r, name, answer.Body)
		if errors.Is(err, document.ErrLimit) {
			return "", nil, err
		}
		said := messages(root.Get("errors"))
		// A schema beside errors may have holes, so it is taken only when there is no other.
		if answer.Failure() == nil && introspected(root).Given() && (said == "" || basic) {
			doc, err := readIntrospection(root, r.Limits.Depth)
			return name, doc, placed(name, 0, err)
		}
		if basic || !mayBeOld(answer.Status, said) {
			return "", nil, placed(name, 0, whyNoSchema(answer, said, err))
		}
	}
}

func parseAnswer(ctx context.Context, r *source.Reader, name string, body []byte) (document.Node, error) {
	text, err := document.Text(name, body)
	if err != nil {
		return document.Node{}, err
	}
	tree, err := r.Parse(ctx, &source.File{Name: name, Text: text})
	if err != nil {
		return document.Node{}, err
	}
	return tree.Root(), nil
}

// mayBeOld reports whether a refusal could be of the query, and not of the caller or the address.
func mayBeOld(status int, said string) bool {
	switch status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		return true
	}
	return status/100 == 2 && said != ""
}

// whyNoSchema says why an answer holds no schema, and what to do.
func whyNoSchema(answer *source.Answer, said string, unparsed error) error {
	const advice = "Export the schema, as SDL or as an introspection result, and name it in graphql.files"
	lower := strings.ToLower(said)
	off := strings.Contains(lower, "introspection") || strings.Contains(lower, "__schema")
	failure := answer.Failure()
	var cause error
	var fault *document.Error
	switch {
	case off:
		cause = fmt.Errorf("introspection is off (%s). %s", said, advice)
	case said != "" && mayBeOld(answer.Status, said):
		cause = fmt.Errorf("introspection was refused (%s). If it needs a sign-in, send a header. If it is off: %s",
			said, advice)
	case failure != nil:
		return failure
	case errors.As(unparsed, &fault):
		return fmt.Errorf("the answer is not a GraphQL response: %w", fault.Err)
	default:
		return fmt.Errorf("the answer holds no schema, so this is no GraphQL endpoint or introspection is off. %s",
			advice)
	}
	if failure != nil {
		return fmt.Errorf("%w: %w", failure, cause)
	}
	return cause
}
