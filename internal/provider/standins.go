package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
)

// A stand-in takes the place of a value that is not known until apply, so that the tools can still be previewed.
// The two versions of a definition each have one of these marks in their stand-ins.
const (
	firstMark  = "unknowna"
	secondMark = "unknownb"
)

// versions returns a definition as JSON. Where parts are unknown it returns two versions, with different
// stand-ins in each, so that whatever differs in their tools depends on those parts. If an unknown part
// decides what is read or what is offered, it returns no version, and that part's path.
func versions(definition tftypes.Value) (all [][]byte, blocking []string) {
	for _, mark := range []string{firstMark, secondMark} {
		data, unknowns := encodeDefinition(definition, func(path []string) string {
			if value := definitionStandIn(definition, path, mark); value != "" {
				return value
			}
			blocking = append([]string{"definition"}, path...)
			return "null"
		})
		if blocking != nil {
			return nil, blocking
		}
		all = append(all, data)
		if len(unknowns) == 0 {
			break
		}
	}
	return all, nil
}

// The parts of a definition that can have a stand-in, by what they hold. Each is a pattern for [matchesAny].
var (
	urlParts = []string{
		"actions.*.request.url",
		"connection.oauth2.authorize",
		"connection.oauth2.token",
		"connection.oauth2.registration",
		"connection.oauth2.resource",
	}
	secretParts   = []string{"*.auth.secrets.*", "actions.*.request.auth.secrets.*"}
	approvalParts = []string{"*.tools.approval.*", "tools.*.approval"}
	textParts     = []string{
		"integration",
		"name",
		"connection.oauth2.scopes.*",
		"*.tools.approval.*.because",
		"*.tools.adjust.*.description",
		"*.tools.adjust.*.headers.*",
		"*.tools.adjust.*.inputs.*.description",
		"*.tools.adjust.*.inputs.*.value.**",
		"actions.*.request.headers.*",
		"actions.*.request.query.*.**",
		"actions.*.request.body.**",
		"tools.*.description",
		"tools.*.inputs.*.description",
		"tools.*.approval.because",
	}
)

// definitionStandIn returns JSON for an unknown part, or "" if no preview can do without its value.
func definitionStandIn(definition tftypes.Value, path []string, mark string) string {
	endpoint, headers := callOnlyParts(definition, path)
	switch {
	case matchesAny(path, urlParts...), matchesAny(path, endpoint...):
		return `"https://` + mark + `.invalid/` + mark + `"`
	case matchesAny(path, secretParts...):
		return `"secret.` + mark + `"`
	case matchesAny(path, approvalParts...):
		// One version frees the tool and the other has it wait. Only a whole name can be freed, and not a pattern.
		isPattern := strings.ContainsAny(path[len(path)-1], "*:")
		if mark == firstMark && !isPattern {
			return "false"
		}
		return `{"because":"` + mark + `"}`
	case matchesAny(path, textParts...), matchesAny(path, headers...):
		return `"` + mark + `"`
	}
	return ""
}

// callOnlyParts returns patterns for the endpoint and the headers of the source block that a path is in,
// if only calls use them. It returns none if they are needed to read the source, or the path is in no such block.
func callOnlyParts(definition tftypes.Value, path []string) (endpoint, headers []string) {
	if len(path) == 0 || !slices.Contains(integration.Kinds(), integration.Kind(path[0])) {
		return nil, nil
	}
	block := path[0]
	urlKeys := integration.Kind(block).URLKeys()
	headers = []string{block + ".headers.*"}
	if slices.Contains(urlKeys, "baseUrl") {
		return []string{block + ".baseUrl"}, headers
	}
	// Without a baseUrl, url is the endpoint. It is asked for the tools, unless another key gives a description.
	for key, value := range members(members(definition)[block]) {
		givesDescription := key == "document" || key != "url" && slices.Contains(urlKeys, key)
		if givesDescription && !value.IsNull() {
			return []string{block + ".url"}, headers
		}
	}
	return nil, nil
}

// matchesAny reports whether a path matches one of the patterns.
// A pattern is keys joined by dots, in which * is any one key, and a last ** is any keys that follow.
func matchesAny(path []string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isOpen := strings.CutSuffix(pattern, ".**")
		wanted := strings.Split(prefix, ".")
		keys := path
		if isOpen {
			keys = path[:min(len(wanted), len(path))]
		}
		return slices.EqualFunc(keys, wanted, func(key, want string) bool { return want == "*" || key == want })
	})
}
