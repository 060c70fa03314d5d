package provider

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
)

const invalidDefinition = "Invalid definition"

// checkDefinition runs the library's checker on as much of a definition as is known.
func checkDefinition(definition tftypes.Value) (diags diag.Diagnostics) {
	if !definition.IsKnown() || definition.IsNull() {
		return nil
	}
	if members(definition) == nil {
		diags.AddAttributeError(path.Root("definition"), invalidDefinition, `It must be an object. To use a file, write yamldecode(file("NAME.spotlight.yaml")).`)
		return diags
	}
	data, unknowns := encodeDefinition(definition, asNull)
	_, err := integration.Parse(data)
	if refused, ok := errors.AsType[*integration.DefinitionError](err); ok {
		return placed(definition, slices.DeleteFunc(refused.Problems, func(p integration.Problem) bool { return mayPass(p, unknowns) }))
	} else if err != nil {
		diags.AddAttributeError(path.Root("definition"), invalidDefinition, plain(err.Error()))
	}
	return diags
}

// mayPass reports whether a problem could be gone once the unknown parts are known. One
// that sets a value against another could, and is found when the definition is checked again.
func mayPass(p integration.Problem, unknowns [][]string) bool {
	if len(unknowns) == 0 || strings.HasPrefix(p.Message, "unknown key") {
		return false
	}
	return !strings.HasPrefix(p.Message, "must ") || slices.ContainsFunc(unknowns, func(unknown []string) bool {
		shared := min(len(unknown), len(p.Path))
		return slices.Equal(unknown[:shared], p.Path[:shared])
	})
}

// placed returns an error for each problem, at its path.
func placed(definition tftypes.Value, problems []integration.Problem) (diags diag.Diagnostics) {
	for _, p := range problems {
		at := attributePath(path.Root("definition"), definition, p.Path)
		p.File, p.Path = "", append([]string{"definition"}, p.Path...)
		diags.AddAttributeError(at, invalidDefinition, plain(p.String()))
	}
	return diags
}

// attributePath follows keys through as much of an attribute as was written.
func attributePath(at path.Path, v tftypes.Value, keys []string) path.Path {
	for _, key := range keys {
		member, found := members(v)[key]
		switch i, err := strconv.Atoi(key); {
		case err == nil && i >= 0 && i < len(items(v)) && !v.Type().Is(tftypes.Set{}):
			at, v = at.AtListIndex(i), items(v)[i]
		case !found:
			return at
		case v.Type().Is(tftypes.Map{}):
			at, v = at.AtMapKey(key), member
		default:
			at, v = at.AtName(key), member
		}
	}
	return at
}

// generateFailed is [session.failed] for an error that may be the definition's.
func (s *session) generateFailed(diags *diag.Diagnostics, definition tftypes.Value, err error) bool {
	if refused, ok := errors.AsType[*integration.DefinitionError](err); ok {
		diags.Append(placed(definition, refused.Problems)...)
		return true
	}
	if err != nil {
		diags.AddAttributeError(path.Root("definition"), "Cannot generate the tools", s.shown(err.Error()))
	}
	return err != nil
}

// versions returns a definition as JSON. Where parts are unknown it returns two, with
// other stand-ins in each: whatever differs in their tools depends on those parts. It
// returns none, and the path to blame, if a part decides what is read or what is offered.
func versions(definition tftypes.Value) (all [][]byte, blocking []string) {
	for _, mark := range []string{"unknowna", "unknownb"} {
		data, unknowns := encodeDefinition(definition, func(path []string) string {
			if value := standIn(definition, path, mark); value != "" {
				return value
			}
			blocking = append([]string{"definition"}, path...)
			return "null"
		})
		if blocking != nil {
			return nil, blocking
		}
		if all = append(all, data); len(unknowns) == 0 {
			break
		}
	}
	return all, nil
}

// standIn returns JSON for an unknown part, or "" if no preview can do without its value.
func standIn(definition tftypes.Value, path []string, mark string) string {
	is := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(path, strings.Split(pattern, ".")) })
	}
	saved := len(path) > 0 && slices.ContainsFunc([]string{"document", "file", "files"}, func(key string) bool {
		v, given := members(members(definition)[path[0]])[key]
		return given && !v.IsNull()
	})
	switch {
	case is("openapi.baseUrl", "actions.*.request.url", "connection.oauth2.authorize", "connection.oauth2.token",
		"connection.oauth2.registration", "connection.oauth2.resource"), saved && is("graphql.url", "mcp.url"):
		return `"https://` + mark + `.invalid/` + mark + `"`
	case is("*.auth.secrets.*", "actions.*.request.auth.secrets.*"):
		return `"secret.` + mark + `"`
	case is("*.tools.approval.*", "tools.*.approval"):
		if mark == "unknowna" && !strings.ContainsAny(path[len(path)-1], "*:") {
			return "false"
		}
		return `{"because":"` + mark + `"}`
	case is("integration", "name", "connection.oauth2.scopes.*", "openapi.headers.*", "*.tools.approval.*.because",
		"*.tools.adjust.*.description", "*.tools.adjust.*.headers.*", "*.tools.adjust.*.inputs.*.description", "*.tools.adjust.*.inputs.*.value.**",
		"actions.*.request.headers.*", "actions.*.request.query.*.**", "actions.*.request.body.**",
		"tools.*.description", "tools.*.inputs.*.description", "tools.*.approval.because"), saved && is("graphql.headers.*", "mcp.headers.*"):
		return `"` + mark + `"`
	}
	return ""
}

// matches takes * for any one key, and a last ** for any that follow.
func matches(path, pattern []string) bool {
	if last := len(pattern) - 1; pattern[last] == "**" {
		path, pattern = path[:min(last, len(path))], pattern[:last]
	}
	return slices.EqualFunc(path, pattern, func(key, want string) bool { return want == "*" || key == want })
}
