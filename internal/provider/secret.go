package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

type secretResource struct{ *session }

type bindingModel struct {
	Host     types.String `tfsdk:"host"`
	Location types.String `tfsdk:"location"`
	Name     types.String `tfsdk:"name"`
	Prefix   types.String `tfsdk:"prefix"`
}

func (secretResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "spotlight_secret"
}

func (secretResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	team := fixed("The `id` of a `spotlight_team`. Without it, every team can use the secret, unless it has its own of that name.")
	team.Required, team.Optional = false, true
	resp.Schema = schema.Schema{
		MarkdownDescription: "A credential, and the hosts that it may go to. Its value is never in a plan or in state. It needs Terraform or OpenTofu 1.11.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/NAME`, with `*` for the team of a secret that all share."),
			"team_id": team,
			"name":    fixed("What a definition names, as `secret.NAME`."),
			"bindings": schema.ListNestedAttribute{Required: true, MarkdownDescription: "How it is sent to each host.", NestedObject: schema.NestedAttributeObject{
				Attributes: map[string]schema.Attribute{
					"host":     schema.StringAttribute{Required: true, MarkdownDescription: "`name`, `name:port` or `*.domain`. Without a port it matches any."},
					"location": schema.StringAttribute{Optional: true, MarkdownDescription: "`header`, the default, or `query`."},
					"name":     schema.StringAttribute{Optional: true, MarkdownDescription: "The header or the query parameter. The default header is `Authorization`."},
					"prefix":   schema.StringAttribute{Optional: true, MarkdownDescription: "What stands before the value, such as `\"Bearer \"`."},
				},
			}},
			"value_wo": schema.StringAttribute{Required: true, Sensitive: true, WriteOnly: true,
				MarkdownDescription: "The value, less one final newline. Give it from an `ephemeral` variable, since a saved plan holds the configuration and every other variable."},
			"value_wo_version": schema.Int64Attribute{Optional: true, MarkdownDescription: "Change it to store a new value. Terraform cannot see that `value_wo` has changed."},
		},
	}
}

func bindingOf(v tftypes.Value) (integration.Binding, error) {
	given := members(v)
	b, name := integration.Binding{Host: text(given["host"]), Prefix: text(given["prefix"])}, text(given["name"])
	switch location := text(given["location"]); {
	case location == "" || location == "header":
		b.Header = name
	case location != "query":
		return b, fmt.Errorf("location must be header or query, not %q", location)
	case name == "":
		return b, errors.New("name is required when location is query")
	default:
		b.Query = name
	}
	return b, integration.Secret{Value: "any", Bindings: []integration.Binding{b}}.Check()
}

func bindingsOf(list tftypes.Value) (bindings []integration.Binding) {
	for _, item := range items(list) {
		b, _ := bindingOf(item) // ValidateConfig has reported it
		bindings = append(bindings, b)
	}
	return bindings
}

// newSecret drops a final newline, as the command does, since file() keeps it.
func newSecret(config attributes) api.NewSecret {
	value := text(config["value_wo"])
	if line, ended := strings.CutSuffix(value, "\n"); ended {
		value = strings.TrimSuffix(line, "\r")
	}
	return api.NewSecret{Value: strings.TrimPrefix(value, "\ufeff"), Bindings: bindingsOf(config["bindings"])}
}

func (secretResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := members(req.Config.Raw)
	if config["name"].IsKnown() && !config["name"].IsNull() {
		validate(&resp.Diagnostics, "name", types.StringValue(text(config["name"])), api.CheckSecretName)
	}
	for i, item := range items(config["bindings"]) {
		if _, err := bindingOf(item); err != nil && item.IsFullyKnown() {
			resp.Diagnostics.AddAttributeError(path.Root("bindings").AtListIndex(i), "Invalid binding", plain(err.Error()))
		}
	}
	if config["bindings"].IsKnown() && !config["bindings"].IsNull() && len(items(config["bindings"])) == 0 {
		resp.Diagnostics.AddAttributeError(path.Root("bindings"), "Invalid binding", "A secret must be bound to at least one host.")
	}
}

// locate returns where a secret is kept.
func (r secretResource) locate(ctx context.Context, given attributes) (*apiclient.Client, address, error) {
	if !given["team_id"].IsNull() {
		client, team, err := r.openTeam(ctx, text(given["team_id"]))
		return client, team.named(text(given["name"])), err
	}
	client, identity, err := r.connect(ctx)
	if err != nil {
		return nil, address{}, err
	}
	return client.InTeam(api.AllTeams), address{identity, api.AllTeams, text(given["name"])}, nil
}

// ModifyPlan checks a value that will be stored, and tells the integrations that read with it.
func (r secretResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	config := members(req.Config.Raw)
	if req.Plan.Raw.IsNull() || req.Plan.Raw.Equal(req.State.Raw) || r.unsettled {
		return
	}
	if secret := newSecret(config); config["value_wo"].IsKnown() && config["bindings"].IsFullyKnown() {
		if err := (integration.Secret{Value: secret.Value, Bindings: secret.Bindings}).Check(); err != nil {
			r.failed(&resp.Diagnostics, "Invalid secret", attributeError{err, "value_wo"})
		}
	}
	if !config["team_id"].IsKnown() || !config["name"].IsKnown() {
		return
	}
	if _, at, err := r.locate(ctx, config); !r.failed(&resp.Diagnostics, "Cannot plan the secret", err) {
		r.setChanging(at, true)
		// With this id, a saved plan cannot be applied to another workspace.
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("id"), at.String())...)
	}
}

// findSecret returns the secret at an address, and never a shared one in place of a team's.
func findSecret(ctx context.Context, client *apiclient.Client, at address) (*api.Secret, error) {
	secrets, err := client.Secrets(ctx)
	if err != nil {
		return nil, err
	}
	for _, secret := range secrets {
		if secret.Name == at.name && secret.Shared == (at.team == api.AllTeams) {
			return &secret, nil
		}
	}
	return nil, api.Errorf(api.NotFound, "no secret is named %s", at.name)
}

func (r secretResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.creating.Lock()
	defer r.creating.Unlock()
	r.put(ctx, req.Config, req.Plan, true, &resp.State, &resp.Diagnostics)
}

func (r secretResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.put(ctx, req.Config, req.Plan, false, &resp.State, &resp.Diagnostics)
}

func (r secretResource) put(ctx context.Context, config tfsdk.Config, plan tfsdk.Plan, isNew bool, state *tfsdk.State, diags *diag.Diagnostics) {
	given := members(config.Raw)
	client, at, err := r.locate(ctx, given)
	if err == nil && isNew {
		if _, err = findSecret(ctx, client, at); err == nil {
			err = api.Errorf(api.Exists, "the secret %s exists already", at.name)
		}
		err = unlessGone(err)
	}
	if err == nil {
		_, err = client.SetSecret(ctx, at.name, newSecret(given))
	}
	if !r.failed(diags, "Cannot store the secret", err) {
		r.setChanging(at, false)
		state.Raw = plan.Raw
		diags.Append(state.SetAttribute(ctx, path.Root("id"), at.String())...)
	}
}

func (r secretResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := members(req.State.Raw)
	r.refresh(ctx, text(state["id"]), resp, func(client *apiclient.Client, at address) error {
		secret, err := findSecret(ctx, client, at)
		if err != nil || slices.Equal(secret.Bindings, bindingsOf(state["bindings"])) {
			return err
		}
		var bindings []bindingModel
		for _, b := range secret.Bindings {
			none := types.StringNull()
			binding := bindingModel{Host: types.StringValue(b.Host), Name: optional(b.Header+b.Query, none), Prefix: optional(b.Prefix, none)}
			if b.Query != "" {
				binding.Location = types.StringValue("query")
			}
			bindings = append(bindings, binding)
		}
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("name"), at.name)...)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("bindings"), bindings)...)
		return nil
	})
}

// Delete removes even a secret that an integration uses: Terraform destroys it before it updates what named it.
func (r secretResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.remove(ctx, req, resp, func(client *apiclient.Client, at address) error { return client.DropSecret(ctx, at.name) })
}

func (r secretResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if !strings.Contains(req.ID, "/") {
		req.ID = api.AllTeams + "/" + req.ID
	}
	r.adopt(ctx, req.ID, "TEAM/NAME", resp)
}
