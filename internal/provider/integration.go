package provider

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// integrationResource is spotlight_integration.
type integrationResource struct {
	*session
	// large holds the attributes that are null in the framework's values. See [protocolServer].
	large largeAttributes
}

func newIntegrationResource(s *session, large largeAttributes) lifecycle {
	return lifecycle{
		session:    s,
		typeName:   integrationType,
		importForm: "TEAM/INTEGRATION",
		handler:    integrationResource{session: s, large: large},
	}
}

func (integrationResource) schema() schema.Schema {
	all := map[string]schema.Attribute{
		"id":      computedText("`WORKSPACE/TEAM/INTEGRATION`."),
		"team_id": teamIDAttribute(),
		"definition": schema.DynamicAttribute{
			Required:            true,
			MarkdownDescription: definitionDoc + " Changing its `integration` replaces the resource.",
		},
		"digest": computedText("A digest of the whole tool set. " +
			"An apply stores nothing unless its tools have the planned one."),
	}
	maps.Copy(all, previewSchema())
	maps.Copy(all, callsSchema())
	return schema.Schema{
		MarkdownDescription: "An API's tools, kept in a team. " +
			"Each plan reads the source again, and shows the tools, which of them wait and what changes in them.",
		Attributes: all,
	}
}

func (integrationResource) validate(config attributes, diags *diag.Diagnostics) {
	diags.Append(checkDefinition(config["definition"])...)
	validateCalls(config, diags)
}

// computed returns every attribute that the workspace gives.
func (r integrationResource) computed(ctx context.Context, at address, summary *api.Summary) attributes {
	all := r.preview(ctx, summary)
	all["id"] = stringValue(at.String())
	all["digest"] = stringValue(summary.Digest)
	all[allowedHosts] = hostsValue(summary.Hosts)
	return all
}

func (r integrationResource) put(ctx context.Context, w write) {
	const summary = "Cannot apply the integration"
	planned := r.large.restore(members(w.plan.Raw))
	definition := planned["definition"]
	team, err := r.openTeam(ctx, text(planned["team_id"]))
	if r.failed(w.diags, summary, err) {
		return
	}
	data, _ := encodeDefinition(definition, asNull)
	def, proposal, err := r.propose(ctx, data, planned)
	if r.generateFailed(w.diags, definition, err) {
		return
	}
	proposal.New = w.isNew
	proposal.Digest = text(planned["digest"])
	if proposal.Digest == "" && !w.isNew {
		proposal.Baseline = &api.Baseline{Team: team.team, Integration: def.Integration}
	}
	result, err := team.client.ApplyPlan(ctx, proposal)
	if r.failed(w.diags, summary, err) {
		return
	}
	if r.generateFailed(w.diags, definition, whyNoTools(result)) {
		return
	}

	at := team.named(def.Integration)
	for name, value := range r.computed(ctx, at, result.Summary) {
		if !planned[name].IsFullyKnown() {
			planned[name] = value
		}
	}
	// The errors are dropped, since one at this point would make Terraform taint what has been stored.
	_ = r.planned.setOffer(at, offerOf(planned["tools"]))
	w.state.Raw = tftypes.NewValue(w.plan.Raw.Type(), r.large.take(planned))
	report(w.diags, r.applyRemarks(def.Integration, proposal, result), false)
}

// applyRemarks says what an apply did, and what its plan could not show.
func (r integrationResource) applyRemarks(id string, proposal api.Proposal, result *api.Plan) []remark {
	var remarks []remark
	// A plan without a digest had no full preview, and so could not give these remarks.
	if proposal.Digest == "" {
		remarks = append(r.planRemarks(id, result), breakRemarks(id, result.Breaks)...)
	}
	if proposal.Baseline != nil {
		remarks = append(remarks, changeFormatter{session: r.session, id: id}.remarks(result.Diff)...)
	}
	if missing := result.Applied.MissingSecrets; len(missing) > 0 {
		remarks = append(remarks, remark{
			summary: "Calls to " + id + " need a secret that is not set",
			detail:  "Set " + strings.Join(missing, " and ") + ", with spotlight_secret or the command.",
		})
	}
	if grant := result.Applied.UnboundGrant; grant != nil {
		remarks = append(remarks, remark{
			summary: "Calls to " + id + " cannot fetch a token",
			detail: "Bind " + grant.Name + " to the token endpoint's host, and to " + grant.APIHost +
				` with location = "tokens".`,
		})
	}
	return append(remarks, sideEffectRemarks(id, result.Applied)...)
}

// sideEffectRemarks tells of the waiting calls that an apply or a removal
// made void, and of the grants that it dropped and that may still be valid.
func sideEffectRemarks(id string, applied *api.Applied) []remark {
	var remarks []remark
	if voided := applied.Changes.Voided; len(voided) > 0 {
		remarks = append(remarks, remark{
			summary: "Waiting calls to " + id + " are now void",
			detail:  "Their tools changed or went away: " + oneLine(strings.Join(voided, ", ")),
		})
	}
	for _, grant := range applied.Unrevoked {
		remarks = append(remarks, remark{
			summary: "A grant for " + id + " was not revoked",
			detail:  oneLine("Note that " + grant.String()),
		})
	}
	return remarks
}

// whyNoTools returns the reason that a plan has no tools, or nil if it has them.
func whyNoTools(plan *api.Plan) error {
	switch {
	case plan.Summary != nil:
		return nil
	case len(plan.Refused) > 0:
		return &integration.DefinitionError{Problems: plan.Refused}
	}
	return errors.New(plan.Problem)
}

func (r integrationResource) read(ctx context.Context, at location, resp *resource.ReadResponse) error {
	summary, err := at.client.Summary(ctx, at.name)
	if err != nil {
		return err
	}
	state := members(resp.State.Raw)
	maps.Copy(state, r.computed(ctx, at.address, summary))
	if summary.Limits != nil {
		refreshLimits(state, *summary.Limits)
	}
	resp.State.Raw = tftypes.NewValue(resp.State.Raw.Type(), r.large.take(state))
	return nil
}

func (integrationResource) remove(ctx context.Context, at location, diags *diag.Diagnostics) error {
	removed, err := at.client.RemoveIntegration(ctx, at.name)
	if err != nil {
		return err
	}
	report(diags, append(breakRemarks(at.name, removed.Breaks), sideEffectRemarks(at.name, removed)...), false)
	return nil
}

// importState also sets the definition, which read leaves as the state has it.
func (r integrationResource) importState(ctx context.Context, id, form string, resp *resource.ImportStateResponse) {
	at := r.startImport(ctx, id, form, resp)
	if resp.Diagnostics.HasError() {
		return
	}
	state := members(resp.State.Raw)
	data, err := at.client.Definition(ctx, at.name)
	if err == nil {
		state["definition"], err = decodeValue(data)
	}
	if r.failed(&resp.Diagnostics, cannotImport, err) {
		return
	}
	resp.State.Raw = tftypes.NewValue(resp.State.Schema.Type().TerraformType(ctx), state)
}
