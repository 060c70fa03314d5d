package provider

import (
	"errors"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/reserved"
)

const invalidDefinition = "Invalid definition"

// checkDefinition runs the library's checker on as much of a definition as is known.
func checkDefinition(definition tftypes.Value) (diags diag.Diagnostics) {
	if !definition.IsKnown() || definition.IsNull() {
		return nil
	}
	if members(definition) == nil {
		diags.AddAttributeError(path.Root("definition"), invalidDefinition,
			`It must be an object. To use a file, write yamldecode(file("NAME.spotlight.yaml")).`)
		return diags
	}
	var problems []diagnostic.Diagnostic
	if err := reserved.CheckID(text(members(definition)["integration"])); err != nil {
		problem := diagnostic.Diagnostic{Code: diagnostic.Invalid, Path: []string{"integration"}, Message: err.Error()}
		problems = append(problems, problem)
	}
	data, unknowns := encodeDefinition(definition, asNull)
	_, err := integration.Parse(data)
	if refused, ok := errors.AsType[*integration.DefinitionError](err); ok {
		for _, problem := range refused.Problems {
			if !mayPass(problem, unknowns) {
				problems = append(problems, problem)
			}
		}
	} else if err != nil {
		diags.AddAttributeError(path.Root("definition"), invalidDefinition, oneLine(err.Error()))
	}
	diags.Append(definitionErrors(definition, problems)...)
	return diags
}

// mayPass reports whether a problem could be gone once the unknown parts are known.
// If it stays, it is found when the definition is checked again.
func mayPass(p diagnostic.Diagnostic, unknowns [][]string) bool {
	if len(unknowns) == 0 || p.Code == diagnostic.UnknownKey {
		return false
	}
	// These set one value against others, any of which may be unknown.
	if p.Code == diagnostic.Missing || p.Code == diagnostic.Conflict {
		return true
	}
	return slices.ContainsFunc(unknowns, func(unknown []string) bool {
		return isWithin(p.Path, unknown) || isWithin(unknown, p.Path)
	})
}

// isWithin reports whether a path is outer, or leads to something inside it.
func isWithin(path, outer []string) bool {
	return len(outer) <= len(path) && slices.Equal(outer, path[:len(outer)])
}

// definitionErrors returns an error for each problem, at its path.
func definitionErrors(definition tftypes.Value, problems []diagnostic.Diagnostic) (diags diag.Diagnostics) {
	for _, p := range problems {
		at := attributePath(path.Root("definition"), definition, p.Path)
		p.File = ""
		p.Path = append([]string{"definition"}, p.Path...)
		diags.AddAttributeError(at, invalidDefinition, oneLine(p.String()))
	}
	return diags
}

// attributePath follows keys through as much of an attribute as was written.
func attributePath(at path.Path, v tftypes.Value, keys []string) path.Path {
	for _, key := range keys {
		member, isMember := members(v)[key]
		index, err := strconv.Atoi(key)
		isItem := err == nil && index >= 0 && index < len(items(v)) && !v.Type().Is(tftypes.Set{})
		switch {
		case isItem:
			at = at.AtListIndex(index)
			v = items(v)[index]
		case !isMember:
			return at
		case v.Type().Is(tftypes.Map{}):
			at = at.AtMapKey(key)
			v = member
		default:
			at = at.AtName(key)
			v = member
		}
	}
	return at
}

// generateFailed is [session.failed] for an error that may be the definition's.
func (s *session) generateFailed(diags *diag.Diagnostics, definition tftypes.Value, err error) bool {
	if refused, ok := errors.AsType[*integration.DefinitionError](err); ok {
		diags.Append(definitionErrors(definition, refused.Problems)...)
		return true
	}
	if err != nil {
		diags.AddAttributeError(path.Root("definition"), "Cannot generate the tools", s.shown(err.Error()))
	}
	return err != nil
}
