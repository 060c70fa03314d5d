package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const toolNotOffered = "Tool not offered"

// lineResource is spotlight_line.
type lineResource struct{ *session }

func newLineResource(s *session) lifecycle {
	return lifecycle{session: s, typeName: lineType, importForm: "TEAM/KEY", handler: lineResource{session: s}}
}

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

func (lineResource) schema() schema.Schema {
	station := map[string]schema.Attribute{
		"key":  requiredText("Unique on its line."),
		"name": optionalText("What people call it."),
		"harness": optionalText("What runs the agent: `claude-code`, `codex`, `cursor`, or a label for another program. " +
			"A plan warns of what this harness cannot hold of the station's profile."),
		"profile": optionalText("The key of a harness profile."),
		"tools": schema.SetAttribute{
			Optional:    true,
			ElementType: types.StringType,
			MarkdownDescription: "The ids of its tools, such as `spotlight_integration.acme.tools[\"create-issue\"]`. " +
				"Its team must offer each one.",
		},
		"passes_to": schema.SetAttribute{
			Optional:            true,
			ElementType:         types.StringType,
			MarkdownDescription: "The keys of the stations on this line that it hands work to.",
		},
	}
	return schema.Schema{
		MarkdownDescription: "The stations that a team's work passes through, " +
			"and the tools that the agent at each one gets.",
		Attributes: map[string]schema.Attribute{
			"id":      idAttribute("`WORKSPACE/TEAM/KEY`."),
			"team_id": teamIDAttribute(),
			"key":     keyAttribute(),
			"name":    optionalText("What people call it."),
		},
		Blocks: map[string]schema.Block{
			"station": schema.ListNestedBlock{
				MarkdownDescription: "One place where an agent works.",
				NestedObject:        schema.NestedBlockObject{Attributes: station},
			},
		},
	}
}

// lineOf returns as much of a line as is known, and whether that includes every station's key.
func lineOf(given attributes) (line api.Line, allKeysKnown bool) {
	line = api.Line{Key: text(given["key"]), Name: text(given["name"])}
	allKeysKnown = true
	for i, item := range items(given["station"]) {
		s := members(item)
		station := api.Station{
			Key:      text(s["key"]),
			Name:     text(s["name"]),
			Harness:  text(s["harness"]),
			Profile:  text(s["profile"]),
			Tools:    unpackTools(knownTexts(s["tools"])),
			PassesTo: knownTexts(s["passes_to"]),
		}
		if s == nil || !s["key"].IsKnown() {
			station.Key = fmt.Sprintf("at-index-%d", i)
			allKeysKnown = false
		}
		line.Stations = append(line.Stations, station)
	}
	return line, allKeysKnown
}

func addFaults(diags *diag.Diagnostics, faults []api.Fault, summary, advice string) {
	for _, f := range faults {
		at := path.Root("station").AtListIndex(f.Station).AtName(f.Field)
		diags.AddAttributeError(at, summary, oneLine(f.Message)+advice)
	}
}

func (lineResource) validate(config attributes, diags *diag.Diagnostics) {
	checkText(diags, config, "key", api.CheckKey)
	line, allKeysKnown := lineOf(config)
	faults := line.Faults()
	if !allKeysKnown { // a station may pass to one whose key is not known yet
		faults = slices.DeleteFunc(faults, func(f api.Fault) bool { return f.Field == "passes_to" })
	}
	for i, station := range line.Stations {
		if err := api.CheckHarness(station.Harness); err != nil {
			faults = append(faults, api.Fault{Station: i, Field: "harness", Message: "the harness " + err.Error()})
		}
	}
	addFaults(diags, faults, "Invalid station", "")
}

// modifyPlan checks each tool against what is planned for its integration, or else against what is stored.
func (r lineResource) modifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	planned := members(req.Plan.Raw)
	if planned == nil || r.configUnknown {
		return
	}
	const summary = "Cannot plan the line"
	var team location
	if planned["team_id"].IsKnown() {
		var err error
		team, err = r.openTeam(ctx, text(planned["team_id"]))
		if r.failed(&resp.Diagnostics, summary, err) {
			return
		}
	}
	line, _ := lineOf(planned)
	unaskedIDs := map[string]bool{}
	faults, err := line.Unoffered(func(integration string) (api.Offer, error) {
		offer, unasked, err := r.toolsFor(ctx, line, team, integration)
		for _, name := range unasked {
			unaskedIDs[integration+"."+name] = true
		}
		return offer, err
	})
	r.failed(&resp.Diagnostics, summary, err)
	before, _ := lineOf(members(req.State.Raw))
	report(&resp.Diagnostics, gainedWrites(before, line, unaskedIDs), false)
	remarks, err := r.stationRemarks(ctx, team, before, line)
	r.failed(&resp.Diagnostics, summary, err)
	report(&resp.Diagnostics, remarks, false)
	const advice = "\n\nIf it comes from an integration in this configuration, " +
		`write spotlight_integration.NAME.tools["TOOL"], so that the integration is planned first.`
	addFaults(&resp.Diagnostics, faults, toolNotOffered, advice)
}

// toolsFor returns the tools that an integration will offer a line, and names the writes among them that run
// without asking. The team is the zero location while it is not known.
func (r lineResource) toolsFor(
	ctx context.Context, line api.Line, team location, integration string,
) (offer api.Offer, unasked []string, err error) {
	at := team.named(integration)
	if offer, planned := r.planned.offerTo(line, at); planned {
		return offer, r.planned.unaskedIn(at), nil
	}
	if team.client == nil {
		return api.Offer{Open: true}, nil, nil
	}
	sets, err := team.client.Outlines(ctx, integration)
	var names []string
	for _, set := range sets {
		for i := range set.Tools {
			tool := &set.Tools[i]
			names = append(names, tool.Name)
			if tool.MayWriteUnasked() {
				unasked = append(unasked, tool.Name)
			}
		}
	}
	return api.OfferOf(names), unasked, ignoreNotFound(err)
}

// gainedWrites gives a remark for each station that gains a write which runs without asking,
// since the plan shows such a tool's id like any other's.
func gainedWrites(before, after api.Line, unaskedIDs map[string]bool) (remarks []remark) {
	toolsBefore := map[string][]string{}
	for _, station := range before.Stations {
		toolsBefore[station.Key] = station.Tools
	}
	for _, station := range after.Stations {
		had := api.OfferOf(toolsBefore[station.Key]).Names
		gained := slices.DeleteFunc(slices.Clone(station.Tools), func(id string) bool {
			return had[id] || !unaskedIDs[id]
		})
		if len(gained) == 0 {
			continue
		}
		slices.Sort(gained)
		summary := fmt.Sprintf("The station %s/%s gains writes that run without asking", after.Key, station.Key)
		detail := fmt.Sprintf("Its agent can change data with %s, and no one is asked.", api.ListTools(gained))
		remarks = append(remarks, remark{summary: oneLine(summary), detail: oneLine(detail)})
	}
	return remarks
}

func (r lineResource) put(ctx context.Context, w write) {
	planned := members(w.plan.Raw)
	line, _ := lineOf(planned)
	team, err := r.openTeam(ctx, text(planned["team_id"]))
	if err == nil {
		_, err = team.client.PutLine(ctx, line, w.isNew)
	}
	if r.failed(w.diags, "Cannot store the line", err) {
		return
	}
	w.keepPlan(ctx, team.named(line.Key))
}

func (lineResource) read(ctx context.Context, at location, resp *resource.ReadResponse) error {
	line, err := at.client.Line(ctx, at.name)
	if err != nil {
		return err
	}
	var state lineModel
	resp.Diagnostics.Append(resp.State.Get(ctx, &state)...)
	stations := make([]stationModel, len(line.Stations))
	copy(stations, state.Stations)
	for i, stored := range line.Stations {
		was := stations[i]
		stations[i] = stationModel{
			Key:      types.StringValue(stored.Key),
			Name:     refreshedText(stored.Name, was.Name),
			Harness:  refreshedText(stored.Harness, was.Harness),
			Profile:  refreshedText(stored.Profile, was.Profile),
			Tools:    packTools(stored.Tools),
			PassesTo: stored.PassesTo,
		}
	}
	state.Key = types.StringValue(line.Key)
	state.Name = refreshedText(line.Name, state.Name)
	state.Stations = stations
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	return nil
}

func (lineResource) remove(ctx context.Context, at location, _ *diag.Diagnostics) error {
	return at.client.RemoveLine(ctx, at.name)
}
