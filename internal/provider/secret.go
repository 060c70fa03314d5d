package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// secretResource is spotlight_secret.
type secretResource struct{ *session }

func newSecretResource(s *session) lifecycle {
	return lifecycle{
		session:    s,
		typeName:   "spotlight_secret",
		importForm: "TEAM/NAME",
		handler:    secretResource{session: s},
	}
}

type bindingModel struct {
	Host     types.String `tfsdk:"host"`
	Location types.String `tfsdk:"location"`
	Name     types.String `tfsdk:"name"`
	Prefix   types.String `tfsdk:"prefix"`
	User     types.String `tfsdk:"user"`
}

func (secretResource) schema() schema.Schema {
	team := identifyingAttribute("The `id` of a `spotlight_team`. " +
		"Without it, every team can use the secret, unless it has its own of that name.")
	team.Required = false
	team.Optional = true
	binding := map[string]schema.Attribute{
		"host": requiredText("`name`, `name:port` or `*.domain`. Without a port it matches any."),
		"location": optionalText("`header`, the default; `query`; `basic`, for HTTP Basic with no `user`, " +
			"where the value is `NAME:PASSWORD` or a key that stands as the name; or `tokens`, " +
			"for a host that gets the OAuth tokens which a grant fetches with the secret, and never the secret."),
		"name":   optionalText("The header or the query parameter. The default header is `Authorization`."),
		"prefix": optionalText("What stands before the value, such as `\"Bearer \"`."),
		"user":   optionalText("Sends the value by HTTP Basic, as this user's password."),
	}
	return schema.Schema{
		MarkdownDescription: "A credential, and the hosts that it may go to. " +
			"Its value is never in a plan or in state. It needs Terraform or OpenTofu 1.11.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/NAME`, with `*` for the team of a secret that all share."),
			"team_id": team,
			"name":    identifyingAttribute("What a definition names, as `secret.NAME`."),
			"bindings": schema.ListNestedAttribute{
				Required:            true,
				MarkdownDescription: "How it is sent to each host.",
				NestedObject:        schema.NestedAttributeObject{Attributes: binding},
			},
			"value_wo": schema.StringAttribute{
				Required:  true,
				Sensitive: true,
				WriteOnly: true,
				MarkdownDescription: "The value, less one final newline. It may be a private key, " +
					"in PEM or in a service account's JSON file, whose bindings name no place. " +
					"Give it from an `ephemeral` variable, " +
					"since a saved plan holds the configuration and every other variable.",
			},
			"value_wo_version": schema.Int64Attribute{
				Optional: true,
				MarkdownDescription: "Change it to store a new value. " +
					"Terraform cannot see that `value_wo` has changed.",
			},
			valueDrifted: schema.BoolAttribute{
				Computed: true,
				MarkdownDescription: "Whether the secret has been set from elsewhere since Terraform stored it. " +
					"If so, the next apply stores `value_wo` again.",
			},
		},
	}
}

func bindingOf(v tftypes.Value) (integration.Binding, error) {
	given := members(v)
	b := integration.Binding{Host: text(given["host"]), Prefix: text(given["prefix"]), User: text(given["user"])}
	name := text(given["name"])
	switch place := text(given["location"]); place {
	case "", "header":
		b.Header = name
	case "basic":
		b.Header = name
		b.Basic = true
	case "tokens":
		b.Header = name
		b.TokensOnly = true
	case "query":
		if name == "" {
			return b, errors.New("name is required when location is query")
		}
		b.Query = name
	default:
		return b, fmt.Errorf("location must be header, query, basic or tokens, not %q", place)
	}
	return b, b.Check()
}

func bindingsOf(list tftypes.Value) (bindings []integration.Binding) {
	for _, item := range items(list) {
		b, _ := bindingOf(item) // validate has reported any error
		bindings = append(bindings, b)
	}
	return bindings
}

// newSecret returns the secret that a configuration gives.
// It drops a final newline, as the command does, since Terraform's file() keeps it.
func newSecret(config attributes) api.NewSecret {
	value := strings.TrimPrefix(text(config["value_wo"]), "\ufeff")
	return api.NewSecret{Value: value, Bindings: bindingsOf(config["bindings"])}.Trimmed()
}

func (secretResource) validate(config attributes, diags *diag.Diagnostics) {
	checkText(diags, config, "name", api.CheckSecretName)
	bindings := items(config["bindings"])
	for i, item := range bindings {
		if _, err := bindingOf(item); err != nil && item.IsFullyKnown() {
			diags.AddAttributeError(path.Root("bindings").AtListIndex(i), "Invalid binding", oneLine(err.Error()))
		}
	}
	if isGiven(config["bindings"]) && len(bindings) == 0 {
		diags.AddAttributeError(path.Root("bindings"), "Invalid binding",
			"A secret must be bound to at least one host.")
	}
}

// locate returns where a secret is kept.
func (r secretResource) locate(ctx context.Context, given attributes) (location, error) {
	name := text(given["name"])
	if !given["team_id"].IsNull() {
		at, err := r.openTeam(ctx, text(given["team_id"]))
		at.name = name
		return at, err
	}
	client, workspaceID, err := r.connect(ctx)
	if err != nil {
		return location{}, err
	}
	shared := address{workspace: workspaceID, team: api.AllTeams, name: name}
	return location{address: shared, client: client.InTeam(api.AllTeams)}, nil
}

// modifyPlan checks a value that will be stored, and records the change for the integrations that read with it.
func (r secretResource) modifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	if req.Plan.Raw.IsNull() {
		return
	}
	planValueDrift(ctx, req.State.Raw, resp)
	if resp.Plan.Raw.Equal(req.State.Raw) || r.configUnknown {
		return
	}
	config := members(req.Config.Raw)
	if config["value_wo"].IsKnown() && config["bindings"].IsFullyKnown() {
		given := newSecret(config)
		secret := integration.Secret{Value: given.Value, Bindings: given.Bindings}
		if err := secret.Check(); err != nil {
			r.failed(&resp.Diagnostics, "Invalid secret", attributeError{error: err, attribute: "value_wo"})
		}
	}
	if !config["team_id"].IsKnown() || !config["name"].IsKnown() {
		return
	}
	at, err := r.locate(ctx, config)
	if r.failed(&resp.Diagnostics, "Cannot plan the secret", err) {
		return
	}
	r.planned.setSecretChanging(at.address, true)
	// With this id, a saved plan cannot be applied to another workspace.
	resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("id"), at.String())...)
}

// findSecret returns the secret at an address, and never a shared one in place of a team's.
func findSecret(ctx context.Context, at location) (*api.Secret, error) {
	secrets, err := at.client.Secrets(ctx)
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

func (r secretResource) put(ctx context.Context, w write) {
	// Only the configuration has the value, since it is write-only.
	config := members(w.config.Raw)
	at, err := r.locate(ctx, config)
	var stored *api.Secret
	if err == nil {
		stored, err = r.store(ctx, at, newSecret(config), w.isNew)
	}
	if r.failed(w.diags, "Cannot store the secret", err) {
		return
	}
	r.planned.setSecretChanging(at.address, false)
	w.keepPlan(ctx, at.address)
	w.diags.Append(keepRevision(ctx, w.private, stored)...)
}

// store sets a secret. With onlyNew, it refuses to replace one.
func (r secretResource) store(
	ctx context.Context, at location, secret api.NewSecret, onlyNew bool,
) (*api.Secret, error) {
	if onlyNew {
		r.creatingSecret.Lock()
		defer r.creatingSecret.Unlock()
		_, err := findSecret(ctx, at)
		if err == nil {
			return nil, api.Errorf(api.Exists, "the secret %s exists already", at.name)
		}
		if api.CodeOf(err) != api.NotFound {
			return nil, err
		}
	}
	return at.client.SetSecret(ctx, at.name, secret)
}

func (secretResource) read(ctx context.Context, at location, resp *resource.ReadResponse) error {
	secret, err := findSecret(ctx, at)
	if err != nil {
		return err
	}
	readValueDrift(ctx, secret, resp)
	if slices.Equal(secret.Bindings, bindingsOf(members(resp.State.Raw)["bindings"])) {
		return nil
	}
	var bindings []bindingModel
	for _, b := range secret.Bindings {
		binding := bindingModel{
			Host:   types.StringValue(b.Host),
			Name:   refreshedText(cmp.Or(b.Header, b.Query), types.StringNull()),
			Prefix: refreshedText(b.Prefix, types.StringNull()),
			User:   refreshedText(b.User, types.StringNull()),
		}
		if b.Basic {
			binding.Location = types.StringValue("basic")
		}
		if b.TokensOnly {
			binding.Location = types.StringValue("tokens")
		}
		if b.Query != "" {
			binding.Location = types.StringValue("query")
		}
		bindings = append(bindings, binding)
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("name"), at.name)...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("bindings"), bindings)...)
	return nil
}

// remove drops even a secret that an integration uses, since Terraform destroys it before it updates what named it.
func (secretResource) remove(ctx context.Context, at location, _ *diag.Diagnostics) error {
	return at.client.DropSecret(ctx, at.name)
}

// importState takes a bare name for a secret that all teams share.
func (r secretResource) importState(ctx context.Context, id, form string, resp *resource.ImportStateResponse) {
	if !strings.Contains(id, "/") {
		id = api.AllTeams + "/" + id
	}
	r.startImport(ctx, id, form, resp)
}
