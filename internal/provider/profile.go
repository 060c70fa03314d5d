package provider

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const invalidProfile = "Invalid profile"

// profileParts names the attributes that hold a profile. They are dynamic, since Terraform
// would silently drop a misspelled key from an object of a fixed type.
var profileParts = []string{"permissions", "mcp_servers", "native"}

var profileWarningType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"code":    types.StringType,
	"harness": types.StringType,
	"rule":    types.StringType,
	"message": types.StringType,
}}

// profileResource is spotlight_harness_profile.
type profileResource struct{ *session }

func newProfileResource(s *session) lifecycle {
	return lifecycle{
		session:    s,
		typeName:   "spotlight_harness_profile",
		importForm: "TEAM/KEY",
		handler:    profileResource{session: s},
	}
}

func (profileResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One set of permission rules, local MCP servers and native settings " +
			"for Claude Code, Codex and Cursor. " +
			"A station names it by its key, and it cannot be destroyed while one does.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/KEY`."),
			"team_id": teamIDAttribute(),
			"key":     keyAttribute(),
			"permissions": schema.DynamicAttribute{
				Optional: true,
				MarkdownDescription: "An object with the lists `allow`, `ask` and `deny`. " +
					"A rule is `read`, `edit` or `execute`, alone or with a pattern in parentheses.",
			},
			"mcp_servers": schema.DynamicAttribute{
				Optional: true,
				MarkdownDescription: "A list of objects with `name`, " +
					"and either `command`, `args` and `env`, or `url` and `transport`. " +
					"An `env` value is plain text, or `secret.NAME` for a secret that exists by then.",
			},
			"native": schema.DynamicAttribute{
				Optional: true,
				MarkdownDescription: "Settings in each harness's own terms: " +
					"an object for `claude-code` or `cursor`, and TOML text for `codex`.",
			},
			"warnings": schema.ListAttribute{
				Computed:            true,
				ElementType:         profileWarningType,
				MarkdownDescription: "Where a harness cannot hold the profile as written, and what it does instead.",
			},
		},
	}
}

// profileOf reads as much of a profile as is known, and leaves out the problems that the rest could mend.
func profileOf(given attributes) (*harness.Profile, diag.Diagnostics) {
	data, unknowns := encodeProfile(given)
	p, err := harness.Parse(data)
	if err == nil {
		p.Key = text(given["key"])
		return p, nil
	}
	var diags diag.Diagnostics
	refused, ok := errors.AsType[*harness.Error](err)
	if !ok {
		diags.AddError(invalidProfile, oneLine(err.Error()))
		return nil, diags
	}
	for _, problem := range refused.Problems {
		if isWithinAny(problem.Path, unknowns) && problem.Code != diagnostic.UnknownKey {
			continue
		}
		name := problem.Path[0]
		at := attributePath(path.Root(name), given[name], problem.Path[1:])
		problem.File = ""
		diags.AddAttributeError(at, invalidProfile, oneLine(problem.String()))
	}
	return nil, diags
}

func isWithinAny(at []string, parts [][]string) bool {
	return slices.ContainsFunc(parts, func(part []string) bool { return isWithin(at, part) })
}

// encodeProfile returns a profile as JSON, and the paths of the parts that are unknown, for which it has stand-ins.
func encodeProfile(given attributes) (data []byte, unknowns [][]string) {
	var parts api.Object
	for _, name := range profileParts {
		e := &encoder{standIn: profileStandIn}
		e.value(given[name], partOf(reflect.TypeFor[harness.Profile](), name), []string{name})
		parts = append(parts, api.Member{Name: name, Value: e.out})
		unknowns = append(unknowns, e.unknowns...)
	}
	return parts.JSON(), unknowns
}

// profileStandIn returns JSON for a part of a profile that is not known yet.
// Where the part may be under a misspelled key, it is never null, which would hide the mistake.
func profileStandIn(at []string) string {
	mark := "known-after-apply-" + strings.Join(at[1:], "-")
	switch {
	case matchesAny(at, "permissions.*.*"):
		return string(api.Quote("read(" + mark + ")"))
	case matchesAny(at, "permissions.*", "mcp_servers.*.args"):
		return "[]"
	case matchesAny(at, "mcp_servers.*"):
		return `{"name":"` + mark + `","command":"` + mark + `"}`
	case matchesAny(at, "native.codex"):
		return `""`
	case matchesAny(at, "native.*", "mcp_servers.*.env"):
		return "{}"
	case matchesAny(at, "mcp_servers.*.*.**"):
		return string(api.Quote(mark))
	}
	return "null"
}

func (profileResource) validate(config attributes, diags *diag.Diagnostics) {
	checkText(diags, config, "key", api.CheckKey)
	_, problems := profileOf(config)
	diags.Append(problems...)
}

// profileWarnings returns the warnings attribute. It asks the library and never the
// workspace, whose release may differ, so that an apply keeps to its plan.
func profileWarnings(ctx context.Context, p *harness.Profile) tftypes.Value {
	elementType := profileWarningType.TerraformType(ctx)
	list := []tftypes.Value{}
	warnings, _ := p.Check() // the profile has been parsed, so it is valid
	for _, w := range warnings {
		list = append(list, tftypes.NewValue(elementType, attributes{
			"code":    stringValue(string(w.Code)),
			"harness": nullIfEmpty(string(w.Harness)),
			"rule":    nullIfEmpty(oneLine(w.Rule)),
			"message": stringValue(oneLine(w.Message)),
		}))
	}
	return tftypes.NewValue(tftypes.List{ElementType: elementType}, list)
}

// modifyPlan gives the warnings of what is known, if the profile changes.
// A secret is checked only at apply, since the same apply may create it.
func (r profileResource) modifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	plan := members(req.Plan.Raw)
	if plan == nil {
		return
	}
	const summary = "Cannot plan the profile"
	var team location
	if plan["team_id"].IsKnown() && !r.configUnknown {
		var err error
		team, err = r.openTeam(ctx, text(plan["team_id"]))
		if r.failed(&resp.Diagnostics, summary, err) {
			return
		}
	}
	p, diags := profileOf(plan)
	resp.Diagnostics.Append(diags...)
	if p == nil {
		return
	}
	remarks, err := r.profileRemarks(ctx, team, p, members(req.State.Raw), plan)
	r.failed(&resp.Diagnostics, summary, err)
	report(&resp.Diagnostics, remarks, false)
	plan["warnings"] = profileWarnings(ctx, p)
	if slices.ContainsFunc(profileParts, func(name string) bool { return !plan[name].IsFullyKnown() }) {
		plan["warnings"] = unknown(plan["warnings"].Type())
	}
	resp.Plan.Raw = tftypes.NewValue(req.Plan.Raw.Type(), plan)
}

func (r profileResource) put(ctx context.Context, w write) {
	planned := members(w.plan.Raw)
	p, problems := profileOf(planned)
	w.diags.Append(problems...)
	if p == nil {
		return
	}
	team, err := r.openTeam(ctx, text(planned["team_id"]))
	if err == nil {
		_, err = team.client.PutProfile(ctx, p, w.isNew)
	}
	if api.CodeOf(err) == api.Unusable && len(p.Secrets()) > 0 {
		err = fmt.Errorf("%w. If the secret is in this configuration, name it in depends_on", err)
	}
	if r.failed(w.diags, "Cannot store the profile", err) {
		return
	}
	planned["id"] = stringValue(team.named(p.Key).String())
	planned["warnings"] = profileWarnings(ctx, p)
	w.state.Raw = tftypes.NewValue(w.plan.Raw.Type(), planned)
}

// read keeps the state's spelling of each part that means the same as what is stored.
func (profileResource) read(ctx context.Context, at location, resp *resource.ReadResponse) error {
	stored, err := at.client.Profile(ctx, at.name)
	if err != nil {
		return err
	}
	state := members(resp.State.Raw)
	was, _ := profileOf(state) // if the state's profile is no longer valid, every part is replaced
	stateParts := partsOf(was)
	storedParts := partsOf(&stored.Profile)
	for _, name := range profileParts {
		value := storedParts.Get(name)
		if was != nil && api.SameJSON(stateParts.Get(name), value) {
			continue
		}
		if value == nil {
			value = []byte("null")
		}
		state[name], err = decodeValue(value)
		if err != nil {
			return err
		}
	}
	state["key"] = stringValue(stored.Key)
	state["warnings"] = profileWarnings(ctx, &stored.Profile)
	resp.State.Raw = tftypes.NewValue(resp.State.Raw.Type(), state)
	return nil
}

func partsOf(p *harness.Profile) api.Object {
	data, _ := api.Marshal(p) // it was read from JSON
	parts, _ := api.ParseObject(data)
	return parts
}

func (profileResource) remove(ctx context.Context, at location, _ *diag.Diagnostics) error {
	return at.client.RemoveProfile(ctx, at.name)
}
