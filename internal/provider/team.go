package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const teamIDDoc = "`WORKSPACE/KEY`, which other resources take as `team_id`."

type teamModel struct {
	ID   types.String `tfsdk:"id"`
	Key  types.String `tfsdk:"key"`
	Name types.String `tfsdk:"name"`
}

// findTeam returns the team with that key, among those that the caller can act in.
func (s *session) findTeam(ctx context.Context, key string) (*teamModel, error) {
	client, identity, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	teams, err := client.Teams(ctx)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, team := range teams {
		if keys = append(keys, team.Key); team.Key == key {
			return &teamModel{types.StringValue(address{identity, key, ""}.String()), types.StringValue(key), types.StringValue(team.Name)}, nil
		}
	}
	return nil, api.Errorf(api.NotFound, `no team has the key %q; the keys are: %s. The resource "spotlight_team" makes one`, key, strings.Join(keys, ", "))
}

type teamData struct{ *session }

func (teamData) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "spotlight_team"
}

func (teamData) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = dataschema.Schema{
		MarkdownDescription: "A team that exists. Every workspace has one with the key `default`.",
		Attributes: map[string]dataschema.Attribute{
			"id":   dataschema.StringAttribute{Computed: true, MarkdownDescription: teamIDDoc},
			"key":  dataschema.StringAttribute{Required: true, MarkdownDescription: "The team's key."},
			"name": dataschema.StringAttribute{Computed: true, MarkdownDescription: "What people call it."},
		},
	}
}

func (d teamData) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	team, err := d.findTeam(ctx, text(members(req.Config.Raw)["key"]))
	if api.CodeOf(err) == api.NotFound {
		err = attributeError{err, "key"}
	}
	if !d.failed(&resp.Diagnostics, "Cannot find the team", err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, team)...)
	}
}

type teamResource struct{ *session }

func (teamResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "spotlight_team"
}

func (teamResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A team, which owns integrations, secrets, lines and a journal. It can be removed once it holds only its journal, which is kept.",
		Attributes: map[string]schema.Attribute{
			"id":   idAttribute(teamIDDoc),
			"key":  fixed("Lowercase letters, digits, dashes and underscores."),
			"name": schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: "What people call it. The default is its key."},
		},
	}
}

func (teamResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var team teamModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &team)...)
	validate(&resp.Diagnostics, "key", team.Key, api.CheckKey)
	validate(&resp.Diagnostics, "name", team.Name, func(name string) error {
		if name == "" {
			return errors.New("must not be empty; leave it out to use the key")
		}
		return nil
	})
}

// ModifyPlan makes a new team's id known, so that what it will hold can be checked in the same plan.
func (r teamResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var team teamModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &team)...)
	if members(req.Config.Raw)["name"].IsNull() {
		team.Name = team.Key
	}
	if team.ID.IsUnknown() && !team.Key.IsUnknown() && !r.unsettled {
		_, identity, err := r.connect(ctx)
		r.failed(&resp.Diagnostics, "Cannot plan the team", err)
		team.ID = types.StringValue(address{identity, team.Key.ValueString(), ""}.String())
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, team)...)
}

func (r teamResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.put(ctx, req.Plan, true, &resp.State, &resp.Diagnostics)
}

func (r teamResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.put(ctx, req.Plan, false, &resp.State, &resp.Diagnostics)
}

func (r teamResource) put(ctx context.Context, plan tfsdk.Plan, isNew bool, state *tfsdk.State, diags *diag.Diagnostics) {
	planned := members(plan.Raw)
	_, at, err := r.open(ctx, text(planned["id"]))
	if err == nil {
		_, err = r.client.PutTeam(ctx, api.Team{Key: at.team, Name: text(planned["name"])}, isNew)
	}
	if !r.failed(diags, "Cannot store the team", err) {
		state.Raw = plan.Raw
	}
}

func (r teamResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.refresh(ctx, text(members(req.State.Raw)["id"]), resp, func(_ *apiclient.Client, at address) error {
		team, err := r.findTeam(ctx, at.team)
		if err == nil {
			resp.Diagnostics.Append(resp.State.Set(ctx, team)...)
		}
		return err
	})
}

func (r teamResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.remove(ctx, req, resp, func(client *apiclient.Client, at address) error { return client.RemoveTeam(ctx, at.team) })
}

func (r teamResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.adopt(ctx, req.ID, "KEY", resp)
}
