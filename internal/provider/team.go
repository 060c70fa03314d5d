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
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const teamIDDoc = "`WORKSPACE/KEY`, which other resources take as `team_id`."

type teamModel struct {
	ID   types.String `tfsdk:"id"`
	Key  types.String `tfsdk:"key"`
	Name types.String `tfsdk:"name"`
}

// findTeam returns the team with that key, among those that the caller can act in.
func (s *session) findTeam(ctx context.Context, key string) (*teamModel, error) {
	client, workspaceID, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	teams, err := client.Teams(ctx)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, team := range teams {
		if team.Key == key {
			return &teamModel{
				ID:   types.StringValue(address{workspace: workspaceID, team: key}.String()),
				Key:  types.StringValue(key),
				Name: types.StringValue(team.Name),
			}, nil
		}
		keys = append(keys, team.Key)
	}
	const message = `no team has the key %q; the keys are: %s. The resource "spotlight_team" makes one`
	return nil, api.Errorf(api.NotFound, message, key, strings.Join(keys, ", "))
}

// teamData is the data source spotlight_team.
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
		err = attributeError{error: err, attribute: "key"}
	}
	if d.failed(&resp.Diagnostics, "Cannot find the team", err) {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, team)...)
}

// teamResource is spotlight_team.
type teamResource struct{ *session }

func newTeamResource(s *session) lifecycle {
	return lifecycle{
		session:    s,
		typeName:   "spotlight_team",
		importForm: "KEY",
		handler:    teamResource{session: s},
	}
}

func (teamResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A team, which owns integrations, secrets, lines and a journal. " +
			"It can be removed once it holds only its journal, which is kept.",
		Attributes: map[string]schema.Attribute{
			"id":  idAttribute(teamIDDoc),
			"key": keyAttribute(),
			"name": schema.StringAttribute{
				Optional:            true,
				Computed:            true,
				MarkdownDescription: "What people call it. The default is its key.",
			},
		},
	}
}

func (teamResource) validate(config attributes, diags *diag.Diagnostics) {
	checkText(diags, config, "key", api.CheckKey)
	checkText(diags, config, "name", func(name string) error {
		if name == "" {
			return errors.New("must not be empty; leave it out to use the key")
		}
		return nil
	})
}

// modifyPlan makes a new team's id known, so that what it will hold can be checked in the same plan.
func (r teamResource) modifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var team teamModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &team)...)
	if members(req.Config.Raw)["name"].IsNull() {
		team.Name = team.Key
	}
	if team.ID.IsUnknown() && !team.Key.IsUnknown() && !r.configUnknown {
		_, workspaceID, err := r.connect(ctx)
		r.failed(&resp.Diagnostics, "Cannot plan the team", err)
		team.ID = types.StringValue(address{workspace: workspaceID, team: team.Key.ValueString()}.String())
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, team)...)
}

func (r teamResource) put(ctx context.Context, w write) {
	planned := members(w.plan.Raw)
	at, err := r.open(ctx, text(planned["id"]))
	if err == nil {
		// This is the session's client, and not the one in the team, which may not exist yet.
		_, err = r.client.PutTeam(ctx, api.Team{Key: at.team, Name: text(planned["name"])}, w.isNew)
	}
	if r.failed(w.diags, "Cannot store the team", err) {
		return
	}
	w.keepPlan(ctx, at.address)
}

func (r teamResource) read(ctx context.Context, at location, resp *resource.ReadResponse) error {
	team, err := r.findTeam(ctx, at.team)
	if err != nil {
		return err
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, team)...)
	return nil
}

func (teamResource) remove(ctx context.Context, at location, _ *diag.Diagnostics) error {
	return at.client.RemoveTeam(ctx, at.team)
}
