package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// hookResource is spotlight_hook.
type hookResource struct{ *session }

func newHookResource(s *session) lifecycle {
	return lifecycle{
		session:    s,
		typeName:   "spotlight_hook",
		importForm: "TEAM/KEY",
		handler:    hookResource{session: s},
	}
}

type hookModel struct {
	ID        types.String `tfsdk:"id"`
	TeamID    types.String `tfsdk:"team_id"`
	Key       types.String `tfsdk:"key"`
	On        types.String `tfsdk:"on"`
	As        types.String `tfsdk:"as"`
	Match     *matchModel  `tfsdk:"match"`
	URL       types.String `tfsdk:"url"`
	SecretURL types.String `tfsdk:"url_wo"`
	Secret    types.String `tfsdk:"secret_wo"`
	Version   types.Int64  `tfsdk:"secret_wo_version"`
	SetAt     types.String `tfsdk:"set_at"`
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

func (hookResource) schema() schema.Schema {
	tools := schema.SetAttribute{
		Required:    true,
		ElementType: types.StringType,
		MarkdownDescription: "Tools' ids or patterns, such as `acme.create-*`, `acme` or `method:DELETE`. " +
			"A pattern also matches tools that are added later.",
	}
	return schema.Schema{
		MarkdownDescription: "A URL that is posted each matching call, " +
			"redacted and signed by the Standard Webhooks rules, or as a message for Slack. " +
			"Setting one needs the scopes `configure` and `secrets`, and Terraform or OpenTofu 1.11.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/KEY`."),
			"team_id": teamIDAttribute(),
			"key":     keyAttribute(),
			"on": requiredText("`tool.waiting`, for a call that has begun to wait for a person, " +
				"`tool.using`, for one that is about to be sent, or `tool.used`, for one that has been."),
			"as": optionalText("`standard`, which is the default, or `slack` for one of Slack's incoming webhooks."),
			"match": schema.SingleNestedAttribute{
				Optional:            true,
				MarkdownDescription: "Which calls it is told of. Without it, all.",
				Attributes:          map[string]schema.Attribute{"tools": tools},
			},
			"url": schema.StringAttribute{
				Optional:  true,
				Sensitive: true,
				MarkdownDescription: "Where to post, over HTTPS or on loopback. " +
					"The workspace seals it and never gives it back, but Terraform's state holds it.",
			},
			"url_wo": schema.StringAttribute{
				Optional:  true,
				Sensitive: true,
				WriteOnly: true,
				MarkdownDescription: "In place of `url`, one that is itself a secret, as Slack's always is. " +
					"Give it from an `ephemeral` variable, and the state never holds it.",
			},
			"secret_wo": schema.StringAttribute{
				Optional:  true,
				Sensitive: true,
				WriteOnly: true,
				MarkdownDescription: "The signing secret: `whsec_`, then 24 to 64 random bytes in base64. " +
					"Give it from an `ephemeral` variable. Every hook needs one, except that one for Slack takes none.",
			},
			"secret_wo_version": schema.Int64Attribute{
				Optional:            true,
				MarkdownDescription: "Change it to store a new `secret_wo` or `url_wo`, or to start a hook that has stopped.",
			},
			"set_at": computedText("When it was last set. If that was done elsewhere, the plan sets it again."),
		},
	}
}

func (hookResource) validate(config attributes, diags *diag.Diagnostics) {
	checkText(diags, config, "key", api.CheckKey)
	checkText(diags, config, "on", api.CheckEvent)
	checkHookURL(config, diags)
	checkText(diags, config, "secret_wo", func(text string) error {
		_, err := api.SigningKey(text)
		return err
	})
	checkText(diags, config, "as", api.CheckHookFormat)
	checkSigning(config, diags)
	// A list that came out empty would otherwise show every call to a URL that was meant for a few.
	tools := members(config["match"])["tools"]
	if isGiven(tools) && len(items(tools)) == 0 {
		diags.AddAttributeError(path.Root("match").AtName("tools"), "Invalid match",
			"Give at least one tool or pattern, or leave out match for every tool.")
	}
}

// checkHookURL adds an error unless a hook has one valid URL, which is write-only if it is the hook's only secret.
func checkHookURL(config attributes, diags *diag.Diagnostics) {
	for _, name := range []string{"url", "url_wo"} {
		checkText(diags, config, name, func(text string) error {
			_, err := api.ParseHookURL(text)
			return err
		})
	}
	inState, writeOnly := config["url"], config["url_wo"]
	switch {
	case inState.IsNull() && writeOnly.IsNull():
		diags.AddAttributeError(path.Root("url"), "Missing url", "Give url, or url_wo to keep it out of the state.")
	case isGiven(inState) && isGiven(writeOnly):
		diags.AddAttributeError(path.Root("url"), "Invalid url", "Give url or url_wo, and not both.")
	case isGiven(inState) && isGiven(config["as"]) && !api.HookFormat(text(config["as"])).Signed():
		diags.AddAttributeError(path.Root("url"), "Invalid url",
			"Whoever has a Slack webhook's URL can post with it, so give it as url_wo, which the state does not hold.")
	}
}

// checkSigning adds an error unless a hook has a secret just when its format needs one.
func checkSigning(config attributes, diags *diag.Diagnostics) {
	format, secret := config["as"], config["secret_wo"]
	if !format.IsKnown() || !secret.IsKnown() {
		return
	}
	switch signed := api.HookFormat(text(format)).Signed(); {
	case signed && secret.IsNull():
		diags.AddAttributeError(path.Root("secret_wo"), "Missing secret_wo",
			`Give a signing secret, or as = "slack" for one of Slack's incoming webhooks.`)
	case !signed && !secret.IsNull():
		diags.AddAttributeError(path.Root("secret_wo"), "Invalid secret_wo", "A hook for Slack takes no signing secret.")
	}
}

func (r hookResource) put(ctx context.Context, w write) {
	// Only the configuration has what is write-only.
	var m hookModel
	w.diags.Append(w.config.Get(ctx, &m)...)
	if w.diags.HasError() {
		return
	}
	wanted := api.NewHook{
		Watch:  api.Watch{On: api.Event(m.On.ValueString()), Match: api.Match{Tools: m.tools()}},
		As:     api.HookFormat(m.As.ValueString()),
		URL:    cmp.Or(m.SecretURL.ValueString(), m.URL.ValueString()),
		Secret: m.Secret.ValueString(),
	}
	var hook *api.Hook
	team, err := r.openTeam(ctx, m.TeamID.ValueString())
	if err == nil {
		hook, err = team.client.PutHook(ctx, m.Key.ValueString(), wanted, w.isNew)
	}
	if r.failed(w.diags, "Cannot store the hook", err) {
		return
	}
	for _, pattern := range hook.Unmatched {
		summary := oneLine(fmt.Sprintf("No tool matches %q yet", pattern))
		w.diags.AddWarning(summary, "The hook "+hook.Key+" is told of any that does later.")
	}
	m.ID = types.StringValue(team.named(hook.Key).String())
	m.Secret = types.StringNull()
	m.SecretURL = types.StringNull()
	m.SetAt = setAt(hook)
	w.diags.Append(w.state.Set(ctx, m)...)
}

func setAt(hook *api.Hook) types.String {
	return types.StringValue(hook.SetAt.Format(time.RFC3339Nano))
}

func (r hookResource) read(ctx context.Context, at location, resp *resource.ReadResponse) error {
	hook, err := at.client.Hook(ctx, at.name)
	if err != nil {
		return err
	}
	r.warnOfDelivery(&resp.Diagnostics, hook)
	var m hookModel
	resp.Diagnostics.Append(resp.State.Get(ctx, &m)...)
	if m.SetAt.Equal(setAt(hook)) {
		return nil
	}
	// It was set elsewhere, with a URL and a secret that cannot be read.
	// No configuration has an empty URL, so that makes the plan set it again.
	m.Key = types.StringValue(hook.Key)
	m.On = types.StringValue(string(hook.On))
	if hook.As != api.StandardFormat || !m.As.IsNull() { // the default is written only where it was
		m.As = types.StringValue(string(hook.As))
	}
	m.URL = types.StringValue("")
	m.SetAt = setAt(hook)
	m.Match = nil
	if len(hook.Match.Tools) > 0 {
		sorted := slices.Sorted(slices.Values(hook.Match.Tools))
		m.Match = &matchModel{Tools: slices.Compact(sorted)}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	return nil
}

// warnOfDelivery adds a warning if a hook's events are not getting through.
func (r hookResource) warnOfDelivery(diags *diag.Diagnostics, hook *api.Hook) {
	problem := r.shown(hook.Delivery.Problem)
	switch {
	case hook.Delivery.Stopped:
		diags.AddWarning("The hook "+hook.Key+" has stopped", problem+". To start it again, change secret_wo_version.")
	case hook.Delivery.Problem != "":
		detail := fmt.Sprintf("%s. Pending events: %d.", problem, hook.Delivery.Pending)
		diags.AddWarning("The hook "+hook.Key+" is failing", detail)
	}
}

func (hookResource) remove(ctx context.Context, at location, _ *diag.Diagnostics) error {
	return at.client.RemoveHook(ctx, at.name)
}
