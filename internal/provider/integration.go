package provider

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

type integrationResource struct{ *session }

func (integrationResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = integrationType
}

func (integrationResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "An API's tools, kept in a team. Each plan reads the source again, and shows the tools, which of them wait and what changes in them.",
		Attributes: map[string]schema.Attribute{
			"id":         schema.StringAttribute{Computed: true, MarkdownDescription: "`WORKSPACE/TEAM/INTEGRATION`."},
			"team_id":    teamIDAttribute(),
			"definition": schema.DynamicAttribute{Required: true, MarkdownDescription: definitionDoc + " Changing its `integration` replaces the resource."},
			"strict":     schema.BoolAttribute{Optional: true, MarkdownDescription: strictDoc},
			"tools":      schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: toolsDoc},
			"approvals":  schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: approvalsDoc},
			"operations": schema.MapAttribute{Computed: true, ElementType: operationType, MarkdownDescription: operationsDoc},
			"warnings":   schema.ListAttribute{Computed: true, ElementType: warningType, MarkdownDescription: warningsDoc},
			"described":  schema.ObjectAttribute{Computed: true, AttributeTypes: describedType.AttrTypes, MarkdownDescription: describedDoc},
			"digest":     schema.StringAttribute{Computed: true, MarkdownDescription: "A digest of the whole tool set. An apply stores nothing unless its tools have the planned one."},

			unaskedWrites: schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: unaskedDoc},
		},
	}
}

func (integrationResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	resp.Diagnostics.Append(checkDefinition(members(req.Config.Raw)["definition"])...)
}

// computed returns every attribute that the workspace gives.
func (r integrationResource) computed(ctx context.Context, at address, summary *api.Summary) attributes {
	all := r.preview(ctx, summary)
	all["id"], all["digest"] = stringValue(at.String()), stringValue(summary.Digest)
	return all
}

func (r integrationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, req.Plan, true, &resp.State, &resp.Diagnostics)
}

func (r integrationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, req.Plan, false, &resp.State, &resp.Diagnostics)
}

func (r integrationResource) apply(ctx context.Context, plan tfsdk.Plan, isNew bool, state *tfsdk.State, diags *diag.Diagnostics) {
	const summary = "Cannot apply the integration"
	planned := whole(ctx, members(plan.Raw))
	client, team, err := r.openTeam(ctx, text(planned["team_id"]))
	if r.failed(diags, summary, err) {
		return
	}
	data, _ := encodeDefinition(planned["definition"], asNull)
	def, proposal, err := r.propose(ctx, data)
	if r.generateFailed(diags, planned["definition"], err) {
		return
	}
	proposal.New, proposal.Digest = isNew, text(planned["digest"])
	if proposal.Digest == "" && !isNew {
		proposal.Baseline = &api.Baseline{Team: team.team, Integration: def.Integration}
	}
	result, err := client.ApplyPlan(ctx, proposal)
	if r.failed(diags, summary, err) || r.generateFailed(diags, planned["definition"], refusal(result)) {
		return
	}
	id := def.Integration
	for name, value := range r.computed(ctx, team.named(id), result.Summary) {
		if !planned[name].IsFullyKnown() {
			planned[name] = value
		}
	}
	r.offer(&diag.Diagnostics{}, team.named(id), offerOf(planned["tools"]), false) // an error now would taint what is stored
	state.Raw = tftypes.NewValue(plan.Raw.Type(), lighten(ctx, planned))

	var remarks []remark
	if proposal.Digest == "" { // so the plan could not make them
		remarks = r.planRemarks(id, result)
	}
	if proposal.Baseline != nil {
		remarks = append(remarks, changeTeller{session: r.session, id: id}.remarks(result.Diff)...)
	}
	if missing := result.Applied.MissingSecrets; len(missing) > 0 {
		remarks = append(remarks, remark{
			summary: "Calls to " + id + " need a secret that is not set",
			detail:  "Set " + strings.Join(missing, " and ") + ", with spotlight_secret or the command.",
		})
	}
	report(diags, append(remarks, voidedRemarks(id, result.Applied)...), false)
	report(diags, unrevokedRemarks(id, result.Applied), false)
}

// refusal says why a plan has no tools.
func refusal(plan *api.Plan) error {
	switch {
	case plan.Summary != nil:
		return nil
	case len(plan.Refused) > 0:
		return &integration.DefinitionError{Problems: plan.Refused}
	}
	return errors.New(plan.Problem)
}

func voidedRemarks(id string, applied *api.Applied) []remark {
	if len(applied.Changes.Voided) == 0 {
		return nil
	}
	return []remark{{
		summary: "Waiting calls to " + id + " are now void",
		detail:  "Their tools changed or went away: " + plain(strings.Join(applied.Changes.Voided, ", ")),
	}}
}

func (r integrationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := members(req.State.Raw)
	r.refresh(ctx, text(state["id"]), resp, func(client *apiclient.Client, at address) error {
		summary, err := client.Summary(ctx, at.name)
		if err == nil {
			maps.Copy(state, r.computed(ctx, at, summary))
			resp.State.Raw = tftypes.NewValue(req.State.Raw.Type(), lighten(ctx, state))
		}
		return err
	})
}

func (r integrationResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.remove(ctx, req, resp, func(client *apiclient.Client, at address) error {
		removed, err := client.RemoveIntegration(ctx, at.name)
		if err == nil {
			report(&resp.Diagnostics, voidedRemarks(at.name, removed), false)
			report(&resp.Diagnostics, unrevokedRemarks(at.name, removed), false)
		}
		return err
	})
}

func (r integrationResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	client, at := r.adopt(ctx, req.ID, "TEAM/INTEGRATION", resp)
	if resp.Diagnostics.HasError() {
		return
	}
	state := members(resp.State.Raw)
	data, err := client.Definition(ctx, at.name)
	if err == nil {
		state["definition"], err = decodeValue(data)
	}
	if !r.failed(&resp.Diagnostics, cannotImport, err) {
		resp.State.Raw = tftypes.NewValue(resp.State.Schema.Type().TerraformType(ctx), state)
	}
}
