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
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const invalidProfile = "Invalid profile"

// profileParts are dynamic, since Terraform drops without a word each key that an object's type lacks.
var profileParts = []string{"permissions", "mcp_servers", "native"}

var profileWarningType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"code": types.StringType, "harness": types.StringType, "rule": types.StringType, "message": types.StringType,
}}

type profileResource struct{ *session }

func (profileResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "spotlight_harness_profile"
}

func (profileResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "One set of permission rules, local MCP servers and native settings for Claude Code, Codex and Cursor. " +
			"A station names it by its key, and it cannot be destroyed while one does.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/KEY`."),
			"team_id": teamIDAttribute(),
			"key":     fixed("Lowercase letters, digits, dashes and underscores."),
			"permissions": schema.DynamicAttribute{Optional: true,
				MarkdownDescription: "An object with the lists `allow`, `ask` and `deny`. A rule is `read`, `edit` or `execute`, alone or with a pattern in parentheses."},
			"mcp_servers": schema.DynamicAttribute{Optional: true,
				MarkdownDescription: "A list of objects with `name`, `command`, `args` and `env`. An `env` value is plain text, or `secret.NAME` for a secret that exists by then."},
			"native": schema.DynamicAttribute{Optional: true,
				MarkdownDescription: "Settings in each harness's own terms: an object for `claude-code` or `cursor`, and TOML text for `codex`."},
			"warnings": schema.ListAttribute{Computed: true, ElementType: profileWarningType,
				MarkdownDescription: "Where a harness cannot hold the profile as written, and what it does instead."},
		},
	}
}

// profileOf reads as much of a profile as is known, and leaves out the problems that the rest could mend.
func profileOf(given attributes) (p *harness.Profile, diags diag.Diagnostics) {
	e, parts := &encoder{standIn: unknownPart}, api.Object{}
	for _, name := range profileParts {
		e.out = nil
		e.value(given[name], partOf(reflect.TypeFor[harness.Profile](), name), []string{name})
		parts = append(parts, api.Member{Name: name, Value: e.out})
	}
	p, err := harness.Parse(parts.JSON())
	refused, _ := errors.AsType[*harness.Error](err)
	switch {
	case err == nil:
		p.Key = text(given["key"])
		return p, nil
	case refused == nil:
		diags.AddError(invalidProfile, plain(err.Error()))
		return nil, diags
	}
	for _, problem := range refused.Problems {
		if strings.HasPrefix(problem.Message, "unknown key") || !slices.ContainsFunc(e.unknowns, func(unknown []string) bool {
			return len(unknown) <= len(problem.Path) && slices.Equal(unknown, problem.Path[:len(unknown)])
		}) {
			problem.File = ""
			diags.AddAttributeError(attributePath(path.Root(problem.Path[0]), given[problem.Path[0]], problem.Path[1:]), invalidProfile, plain(problem.String()))
		}
	}
	return nil, diags
}

// unknownMark is in each stand-in for a rule or for a server's text.
const unknownMark = "known-after-apply"

// unknownPart stands in for a value that is not known yet. It is never null where it may be under a wrong key.
func unknownPart(at []string) string {
	mark := unknownMark + "-" + strings.Join(at[1:], "-")
	switch is := func(pattern string) bool { return matches(at, strings.Split(pattern, ".")) }; {
	case is("permissions.*.*"):
		return string(api.Quote("read(" + mark + ")"))
	case is("permissions.*"), is("mcp_servers.*.args"):
		return "[]"
	case is("mcp_servers.*"):
		return `{"name":"` + mark + `","command":"` + mark + `"}`
	case is("native.codex"):
		return `""`
	case is("native.*"), is("mcp_servers.*.env"):
		return "{}"
	case is("mcp_servers.*.*.**"):
		return string(api.Quote(mark))
	}
	return "null"
}

func (profileResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var key types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("key"), &key)...)
	validate(&resp.Diagnostics, "key", key, api.CheckKey)
	_, diags := profileOf(members(req.Config.Raw))
	resp.Diagnostics.Append(diags...)
}

// warningsOf asks the library and never the workspace, whose release may differ, so that an apply keeps to its plan.
func warningsOf(ctx context.Context, p *harness.Profile) tftypes.Value {
	each, list := profileWarningType.TerraformType(ctx), []tftypes.Value{}
	warnings, _ := p.Check() // it has been parsed
	for _, w := range warnings {
		list = append(list, tftypes.NewValue(each, attributes{
			"code": stringValue(string(w.Code)), "harness": nullIfEmpty(string(w.Harness)), "rule": nullIfEmpty(plain(w.Rule)), "message": stringValue(plain(w.Message)),
		}))
	}
	return tftypes.NewValue(tftypes.List{ElementType: each}, list)
}

// ModifyPlan gives the warnings of what is known. A secret is checked only at apply, which may be what makes it.
func (r profileResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan := members(req.Plan.Raw)
	if plan == nil {
		return
	}
	if plan["team_id"].IsKnown() && !r.unsettled {
		_, _, err := r.openTeam(ctx, text(plan["team_id"]))
		r.failed(&resp.Diagnostics, "Cannot plan the profile", err)
	}
	p, diags := profileOf(plan)
	if resp.Diagnostics.Append(diags...); p == nil {
		return
	}
	report(&resp.Diagnostics, profileRemarks(p), false)
	if plan["warnings"] = warningsOf(ctx, p); slices.ContainsFunc(profileParts, func(name string) bool { return !plan[name].IsFullyKnown() }) {
		plan["warnings"] = unknown(plan["warnings"].Type())
	}
	resp.Plan.Raw = tftypes.NewValue(req.Plan.Raw.Type(), plan)
}

// profileRemarks gives a remark for each harness.
func profileRemarks(p *harness.Profile) (remarks []remark) {
	warnings, _ := p.Check() // it has been parsed
	for _, w := range warnings {
		if strings.Contains(w.Message, unknownMark) {
			continue
		}
		summary := strings.TrimSpace("The profile "+plain(p.Key)) + " is not held as written"
		if w.Harness != "" {
			summary += " by " + string(w.Harness)
		}
		line := plain(fmt.Sprintf("%s (%s)", w.Message, w.Code))
		if i := slices.IndexFunc(remarks, func(r remark) bool { return r.summary == summary }); i >= 0 {
			remarks[i].detail += "\n\n" + line
		} else {
			remarks = append(remarks, remark{summary: summary, detail: line})
		}
	}
	return remarks
}

func (r profileResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.put(ctx, req.Plan, true, &resp.State, &resp.Diagnostics)
}

func (r profileResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.put(ctx, req.Plan, false, &resp.State, &resp.Diagnostics)
}

func (r profileResource) put(ctx context.Context, plan tfsdk.Plan, isNew bool, state *tfsdk.State, diags *diag.Diagnostics) {
	given := members(plan.Raw)
	p, problems := profileOf(given)
	if diags.Append(problems...); p == nil {
		return
	}
	client, team, err := r.openTeam(ctx, text(given["team_id"]))
	if err == nil {
		_, err = client.PutProfile(ctx, p, isNew)
	}
	if api.CodeOf(err) == api.Unusable && len(p.Secrets()) > 0 {
		err = fmt.Errorf("%w. If the secret is in this configuration, name it in depends_on", err)
	}
	if !r.failed(diags, "Cannot store the profile", err) {
		given["id"], given["warnings"] = stringValue(team.named(p.Key).String()), warningsOf(ctx, p)
		state.Raw = tftypes.NewValue(plan.Raw.Type(), given)
	}
}

// Read keeps the state's spelling of each part that means what is stored.
func (r profileResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := members(req.State.Raw)
	r.refresh(ctx, text(state["id"]), resp, func(client *apiclient.Client, at address) error {
		stored, err := client.Profile(ctx, at.name)
		if err != nil {
			return err
		}
		was, _ := profileOf(state) // one that is no longer valid differs in every part
		before, now := partsOf(was), partsOf(&stored.Profile)
		for _, name := range profileParts {
			if value := now.Get(name); was == nil || !api.SameJSON(before.Get(name), value) {
				if state[name] = tftypes.NewValue(tftypes.DynamicPseudoType, nil); value != nil {
					if state[name], err = decodeValue(value); err != nil {
						return err
					}
				}
			}
		}
		state["key"], state["warnings"] = stringValue(stored.Key), warningsOf(ctx, &stored.Profile)
		resp.State.Raw = tftypes.NewValue(req.State.Raw.Type(), state)
		return nil
	})
}

func partsOf(p *harness.Profile) api.Object {
	data, _ := api.Marshal(p) // it was read from JSON
	parts, _ := api.ParseObject(data)
	return parts
}

func (r profileResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.remove(ctx, req, resp, func(client *apiclient.Client, at address) error { return client.RemoveProfile(ctx, at.name) })
}

func (r profileResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.adopt(ctx, req.ID, "TEAM/KEY", resp)
}
