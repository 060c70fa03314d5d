package provider

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

type hookResource struct{ *session }

type hookModel struct {
	ID      types.String `tfsdk:"id"`
	TeamID  types.String `tfsdk:"team_id"`
	Key     types.String `tfsdk:"key"`
	On      types.String `tfsdk:"on"`
	Match   *matchModel  `tfsdk:"match"`
	URL     types.String `tfsdk:"url"`
	Secret  types.String `tfsdk:"secret_wo"`
	Version types.Int64  `tfsdk:"secret_wo_version"`
	SetAt   types.String `tfsdk:"set_at"`
}

type matchModel struct {
	Tools []string `tfsdk:"tools"`
}

func (m *hookModel) tools() []string {
	if m.Match == nil {
		return nil
	}
	return m.Match.Tools
}

func (hookResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "spotlight_hook"
}

func (hookResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A URL that is posted each matching call, redacted and signed by the Standard Webhooks rules. " +
			"Setting one needs the scopes `configure` and `secrets`, and Terraform or OpenTofu 1.11.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/KEY`."),
			"team_id": teamIDAttribute(),
			"key":     fixed("Lowercase letters, digits, dashes and underscores."),
			"on":      schema.StringAttribute{Required: true, MarkdownDescription: "`tool.using`, for a call that is about to be sent, or `tool.used`, for one that has been."},
			"match": schema.SingleNestedAttribute{Optional: true, MarkdownDescription: "Which calls it is told of. Without it, all.", Attributes: map[string]schema.Attribute{
				"tools": schema.SetAttribute{Required: true, ElementType: types.StringType,
					MarkdownDescription: "Tools' ids or patterns, such as `acme.create-*`, `acme` or `method:DELETE`. A pattern also matches tools that are added later."},
			}},
			"url": schema.StringAttribute{Required: true, Sensitive: true,
				MarkdownDescription: "Where to post, over HTTPS or on loopback. The workspace seals it and never gives it back, but Terraform's state holds it."},
			"secret_wo": schema.StringAttribute{Required: true, Sensitive: true, WriteOnly: true,
				MarkdownDescription: "The signing secret: `whsec_`, then 24 to 64 random bytes in base64. Give it from an `ephemeral` variable."},
			"secret_wo_version": schema.Int64Attribute{Optional: true, MarkdownDescription: "Change it to store a new secret, or to start a hook that has stopped."},
			"set_at":            schema.StringAttribute{Computed: true, MarkdownDescription: "When it was last set. If that was done elsewhere, the plan sets it again."},
		},
	}
}

func (hookResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	check := func(name string, check func(string) error) {
		var value types.String
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(name), &value)...)
		validate(&resp.Diagnostics, name, value, check)
	}
	check("key", api.CheckKey)
	check("on", api.CheckEvent)
	check("url", func(text string) error { _, err := api.ParseHookURL(text); return err })
	check("secret_wo", func(text string) error { _, err := api.SigningKey(text); return err })
	// A list that came out empty would otherwise show every call to a URL that was meant for a few.
	if tools := members(members(req.Config.Raw)["match"])["tools"]; tools.IsKnown() && !tools.IsNull() && len(items(tools)) == 0 {
		resp.Diagnostics.AddAttributeError(path.Root("match").AtName("tools"), "Invalid match", "Give at least one tool or pattern, or leave out match for every tool.")
	}
}

func (r hookResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.put(ctx, req.Config, true, &resp.State, &resp.Diagnostics)
}

func (r hookResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.put(ctx, req.Config, false, &resp.State, &resp.Diagnostics)
}

func (r hookResource) put(ctx context.Context, config tfsdk.Config, isNew bool, state *tfsdk.State, diags *diag.Diagnostics) {
	var m hookModel
	if diags.Append(config.Get(ctx, &m)...); diags.HasError() {
		return
	}
	var hook *api.Hook
	client, team, err := r.openTeam(ctx, m.TeamID.ValueString())
	if err == nil {
		hook, err = client.PutHook(ctx, m.Key.ValueString(), api.NewHook{
			Watch: api.Watch{On: api.Event(m.On.ValueString()), Match: api.Match{Tools: m.tools()}}, URL: m.URL.ValueString(), Secret: m.Secret.ValueString(),
		}, isNew)
	}
	if r.failed(diags, "Cannot store the hook", err) {
		return
	}
	for _, pattern := range hook.Unmatched {
		diags.AddWarning(plain(fmt.Sprintf("No tool matches %q yet", pattern)), "The hook "+hook.Key+" is told of any that does later.")
	}
	m.ID, m.Secret, m.SetAt = types.StringValue(team.named(hook.Key).String()), types.StringNull(), setAt(hook)
	diags.Append(state.Set(ctx, m)...)
}

func setAt(hook *api.Hook) types.String {
	return types.StringValue(hook.SetAt.Format(time.RFC3339Nano))
}

func (r hookResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m hookModel
	resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
	r.refresh(ctx, m.ID.ValueString(), resp, func(client *apiclient.Client, at address) error {
		hook, err := client.Hook(ctx, at.name)
		if err != nil {
			return err
		}
		if d := hook.Delivery; d.Stopped {
			resp.Diagnostics.AddWarning("The hook "+hook.Key+" has stopped", r.shown(d.Problem)+". To start it again, change secret_wo_version.")
		} else if d.Problem != "" {
			resp.Diagnostics.AddWarning("The hook "+hook.Key+" is failing", fmt.Sprintf("%s. Pending events: %d.", r.shown(d.Problem), d.Pending))
		}
		if m.SetAt.Equal(setAt(hook)) {
			return nil
		}
		// It was set elsewhere, with a URL and a secret that cannot be read.
		m.Key, m.On, m.URL, m.SetAt, m.Match = types.StringValue(hook.Key), types.StringValue(string(hook.On)), types.StringNull(), setAt(hook), nil
		if len(hook.Match.Tools) > 0 {
			m.Match = &matchModel{slices.Compact(slices.Sorted(slices.Values(hook.Match.Tools)))}
		}
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
		return nil
	})
}

func (r hookResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.remove(ctx, req, resp, func(client *apiclient.Client, at address) error { return client.RemoveHook(ctx, at.name) })
}

func (r hookResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.adopt(ctx, req.ID, "TEAM/KEY", resp)
}
