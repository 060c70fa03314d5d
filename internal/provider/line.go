package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const toolNotOffered = "Tool not offered"

type lineResource struct{ *session }

type lineModel struct {
	ID       types.String   `tfsdk:"id"`
	TeamID   types.String   `tfsdk:"team_id"`
	Key      types.String   `tfsdk:"key"`
	Name     types.String   `tfsdk:"name"`
	Stations []stationModel `tfsdk:"station"`
}

type stationModel struct {
	Key      types.String `tfsdk:"key"`
	Name     types.String `tfsdk:"name"`
	Harness  types.String `tfsdk:"harness"`
	Profile  types.String `tfsdk:"profile"`
	Tools    []string     `tfsdk:"tools"`
	PassesTo []string     `tfsdk:"passes_to"`
}

func (lineResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = lineType
}

func (lineResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The stations that a team's work passes through, and the tools that the agent at each one gets.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/KEY`."),
			"team_id": teamIDAttribute(),
			"key":     fixed("Lowercase letters, digits, dashes and underscores."),
			"name":    schema.StringAttribute{Optional: true, MarkdownDescription: "What people call it."},
		},
		Blocks: map[string]schema.Block{"station": schema.ListNestedBlock{
			MarkdownDescription: "One place where an agent works.",
			NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"key":     schema.StringAttribute{Required: true, MarkdownDescription: "Unique on its line."},
				"name":    schema.StringAttribute{Optional: true, MarkdownDescription: "What people call it."},
				"harness": schema.StringAttribute{Optional: true, MarkdownDescription: "What runs the agent, such as `claude-code` or `codex`."},
				"profile": schema.StringAttribute{Optional: true, MarkdownDescription: "The key of a harness profile."},
				"tools": schema.SetAttribute{Optional: true, ElementType: types.StringType,
					MarkdownDescription: "The ids of its tools, such as `spotlight_integration.acme.tools[\"create-issue\"]`. Its team must offer each one."},
				"passes_to": schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "The keys of the stations on this line that it hands work to."},
			}},
		}},
	}
}

// lineOf returns as much of a line as is known, and whether that includes every station's key.
func lineOf(v tftypes.Value) (line api.Line, allKeys bool) {
	given := members(v)
	line, allKeys = api.Line{Key: text(given["key"]), Name: text(given["name"])}, true
	for i, item := range items(given["station"]) {
		s := members(item)
		station := api.Station{Key: text(s["key"]), Name: text(s["name"]), Harness: text(s["harness"]), Profile: text(s["profile"]),
			Tools: unpacked(knownTexts(s["tools"])), PassesTo: knownTexts(s["passes_to"])}
		if s == nil || !s["key"].IsKnown() {
			station.Key, allKeys = fmt.Sprintf("at-index-%d", i), false
		}
		line.Stations = append(line.Stations, station)
	}
	return line, allKeys
}

// knownTexts returns nil only for a set that is null or unknown.
func knownTexts(set tftypes.Value) []string {
	if set.IsNull() || !set.IsKnown() {
		return nil
	}
	texts := []string{}
	for _, item := range items(set) {
		if item.IsKnown() {
			texts = append(texts, text(item))
		}
	}
	return texts
}

func addFaults(diags *diag.Diagnostics, faults []api.Fault, summary, advice string) {
	for _, f := range faults {
		diags.AddAttributeError(path.Root("station").AtListIndex(f.Station).AtName(f.Field), summary, plain(f.Message)+advice)
	}
}

func (lineResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var key types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("key"), &key)...)
	validate(&resp.Diagnostics, "key", key, api.CheckKey)
	line, allKeys := lineOf(req.Config.Raw)
	addFaults(&resp.Diagnostics, slices.DeleteFunc(line.Faults(), func(f api.Fault) bool { return !allKeys && f.Field == "passes_to" }), "Invalid station", "")
}

// ModifyPlan checks each tool against what is planned for its integration, or else what is stored.
func (r lineResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || r.unsettled {
		return
	}
	const summary = "Cannot plan the line"
	var client *apiclient.Client
	var team address
	var err error
	if teamID := members(req.Plan.Raw)["team_id"]; teamID.IsKnown() {
		if client, team, err = r.openTeam(ctx, text(teamID)); r.failed(&resp.Diagnostics, summary, err) {
			return
		}
	}
	line, _ := lineOf(req.Plan.Raw)
	unasked := map[string]bool{}
	faults, err := line.Unoffered(func(integration string) (api.Offer, error) {
		if offer, planned := r.offered(team.named(integration), line); planned {
			for _, name := range r.plannedUnasked(team.named(integration)) {
				unasked[integration+"."+name] = true
			}
			return offer, nil
		}
		if client == nil {
			return api.Offer{Open: true}, nil
		}
		sets, err := client.Outlines(ctx, integration)
		var names []string
		for _, set := range sets {
			for i := range set.Tools {
				tool := &set.Tools[i]
				names = append(names, tool.Name)
				unasked[tool.ID] = tool.WritesUnasked()
			}
		}
		return api.OfferOf(names), unlessGone(err)
	})
	r.failed(&resp.Diagnostics, summary, err)
	before, _ := lineOf(req.State.Raw)
	report(&resp.Diagnostics, gainedWrites(before, line, unasked), false)
	addFaults(&resp.Diagnostics, faults, toolNotOffered,
		"\n\nIf it comes from an integration in this configuration, write spotlight_integration.NAME.tools[\"TOOL\"], so that the integration is planned first.")
}

func (r lineResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.put(ctx, req.Plan, true, &resp.State, &resp.Diagnostics)
}

func (r lineResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.put(ctx, req.Plan, false, &resp.State, &resp.Diagnostics)
}

func (r lineResource) put(ctx context.Context, plan tfsdk.Plan, isNew bool, state *tfsdk.State, diags *diag.Diagnostics) {
	line, _ := lineOf(plan.Raw)
	client, team, err := r.openTeam(ctx, text(members(plan.Raw)["team_id"]))
	if err == nil {
		_, err = client.PutLine(ctx, line, isNew)
	}
	if !r.failed(diags, "Cannot store the line", err) {
		state.Raw = plan.Raw
		diags.Append(state.SetAttribute(ctx, path.Root("id"), team.named(line.Key).String())...)
	}
}

func (r lineResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state lineModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	r.refresh(ctx, state.ID.ValueString(), resp, func(client *apiclient.Client, at address) error {
		line, err := client.Line(ctx, at.name)
		if err != nil {
			return err
		}
		stations := make([]stationModel, len(line.Stations))
		copy(stations, state.Stations)
		for i, s := range line.Stations {
			was := stations[i]
			stations[i] = stationModel{types.StringValue(s.Key), optional(s.Name, was.Name), optional(s.Harness, was.Harness), optional(s.Profile, was.Profile), packed(s.Tools), s.PassesTo}
		}
		state.Key, state.Name, state.Stations = types.StringValue(line.Key), optional(line.Name, state.Name), stations
		resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
		return nil
	})
}

func (r lineResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.remove(ctx, req, resp, func(client *apiclient.Client, at address) error { return client.RemoveLine(ctx, at.name) })
}

func (r lineResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.adopt(ctx, req.ID, "TEAM/KEY", resp)
}
