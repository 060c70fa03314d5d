package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A planner plans one integration.
type planner struct {
	integrationResource
	diags      *diag.Diagnostics
	definition tftypes.Value
	// given holds the attributes that the configuration gives.
	given attributes
	// before is the integration's state. It is nil if there is none, or if the integration is known to be renamed.
	before attributes
	// isNew is true for a replacement too.
	isNew bool
	// team has an empty address while team_id is unknown.
	team location
}

// A toolsPreview is what a definition is found to give.
type toolsPreview struct {
	computed attributes
	remarks  []remark
	// diff is set only on the preview of one version of a definition.
	diff *api.Diff
	// breaks is what an update would break. It is empty while parts of the definition are unknown.
	breaks api.Breaks
}

func (r integrationResource) modifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	planned := members(req.Plan.Raw)
	before := r.large.restore(members(req.State.Raw))
	if planned == nil {
		r.withdraw(&resp.Diagnostics, before)
		return
	}
	p := &planner{
		integrationResource: r,
		diags:               &resp.Diagnostics,
		definition:          planned["definition"],
		given:               planned,
		before:              before,
		isNew:               before == nil,
	}
	if before != nil {
		p.planReplacement(planned["team_id"], resp)
	}
	preview, whyNot := p.previewTools(ctx, planned["team_id"])
	if resp.Diagnostics.HasError() {
		return
	}
	at := p.team.named(text(p.id()))
	if whyNot != "" {
		preview = p.unknownPreview(ctx, at, whyNot)
	}
	maps.Copy(planned, preview.computed)
	if at.team == "" || at.name == "" {
		planned["id"] = unknown(tftypes.String)
	}
	resp.Diagnostics.Append(r.planned.setOffer(at, offerOf(planned["tools"]))...)
	r.planned.setUnasked(at, knownTexts(planned[unaskedWrites]))
	if p.before == nil {
		report(&resp.Diagnostics, firstPlanRemarks(p.name(), planned), false)
	}
	report(&resp.Diagnostics, preview.remarks, isTrue(planned["strict"]))
	if onlyFillsIn(before, planned) {
		planned = before
	} else {
		report(&resp.Diagnostics, breakRemarks(p.name(), preview.breaks), false)
	}
	resp.Plan.Raw = tftypes.NewValue(req.Plan.Raw.Type(), planned)
}

// id returns the definition's integration, which may be unknown.
func (p *planner) id() tftypes.Value { return members(p.definition)["integration"] }

// name returns what remarks call the integration, which is never a stand-in.
func (p *planner) name() string { return cmp.Or(oneLine(text(p.id())), "(known after apply)") }

// planReplacement finds whether an integration in the state is replaced, because it is renamed or changes team.
func (p *planner) planReplacement(teamID tftypes.Value, resp *resource.ModifyPlanResponse) {
	// A definition that is wholly unknown is taken to keep its integration.
	// If it does not, Terraform refuses the apply.
	renamed := p.definition.IsKnown() && !p.id().Equal(members(p.before["definition"])["integration"])
	moved := !teamID.Equal(p.before["team_id"])
	// Terraform plans a replacement again as something new, but shows only the warnings of this first plan.
	p.isNew = renamed || moved
	if renamed {
		resp.RequiresReplace.Append(path.Root("definition"))
	}
	surelyRenamed := renamed && p.id().IsKnown()
	surelyMoved := moved && teamID.IsKnown()
	if surelyRenamed || surelyMoved {
		p.withdraw(p.diags, p.before)
	}
	if surelyRenamed {
		p.before = nil
	}
}

// unknownPreview leaves the tools unknown until apply, and says why.
func (p *planner) unknownPreview(ctx context.Context, at address, whyNot string) *toolsPreview {
	computed := p.computed(ctx, at, &api.Summary{})
	for name, value := range computed {
		if name != "id" {
			computed[name] = unknown(value.Type())
		}
	}
	warning := remark{
		summary: "Nothing was previewed",
		detail: whyNot + ". The tools and approvals will be applied unseen; " +
			"to review them, first apply what they depend on, with -target.",
	}
	if name := oneLine(at.name); name != "" {
		warning.summary += " for " + name
	}
	return &toolsPreview{computed: computed, remarks: []remark{warning}}
}

// onlyFillsIn reports whether a plan would do nothing, or only give values to attributes that
// an earlier release's state lacks. That is for a refresh to do, and is no reason to update.
func onlyFillsIn(before, planned attributes) bool {
	if before == nil {
		return false
	}
	for name, value := range planned {
		fillsIn := slices.Contains([]string{unaskedWrites, allowedHosts, about, conditions}, name) && before[name].IsNull()
		if !fillsIn && !value.Equal(before[name]) {
			return false
		}
	}
	return true
}

// withdraw records that an integration in the state goes, with its tools.
func (r integrationResource) withdraw(diags *diag.Diagnostics, state attributes) {
	diags.Append(r.planned.withdrawOffer(parseAddress(text(state["id"])))...)
}

func offerOf(tools tftypes.Value) api.Offer {
	offer := api.OfferOf(slices.Collect(maps.Keys(members(tools))))
	offer.Open = !tools.IsKnown()
	return offer
}

// previewTools returns the preview, or why there can be none until apply. It returns neither if it adds an error.
func (p *planner) previewTools(ctx context.Context, teamID tftypes.Value) (_ *toolsPreview, whyNot string) {
	if p.configUnknown {
		return nil, "The provider's configuration is not known until apply"
	}
	var err error
	if teamID.IsKnown() {
		p.team, err = p.openTeam(ctx, text(teamID))
	} else {
		p.team.client, _, err = p.connect(ctx)
	}
	if p.failed(p.diags, "Cannot plan the integration", err) {
		return nil, ""
	}
	if !p.given[allowHosts].IsFullyKnown() {
		return nil, allowHosts + " is not known until apply"
	}
	all, blocking := versions(p.definition)
	if blocking != nil {
		return nil, oneLine(strings.Join(blocking, ".")) + " is not known until apply"
	}
	hasStandIns := len(all) > 1
	var previews []*toolsPreview
	for _, version := range all {
		preview, whyNot := p.previewVersion(ctx, version, hasStandIns)
		if preview == nil {
			return nil, whyNot
		}
		previews = append(previews, preview)
	}
	if hasStandIns {
		return p.agreedPreview(previews[0], previews[1]), ""
	}
	return p.withChanges(previews[0]), ""
}

// withChanges returns the preview of a definition that is wholly known, with remarks on how its tools change.
func (p *planner) withChanges(preview *toolsPreview) *toolsPreview {
	remarks := p.changeRemarks(preview.diff)
	digestChanges := p.before != nil && !preview.computed["digest"].Equal(p.before["digest"])
	if digestChanges && len(remarks) == 0 {
		remarks = append(remarks, onlyDigestChanges(p.name()))
	}
	return &toolsPreview{computed: preview.computed, remarks: append(remarks, preview.remarks...), breaks: preview.breaks}
}

// agreedPreview returns what the two versions of a definition have in common, with remarks on how its tools change.
func (p *planner) agreedPreview(first, second *toolsPreview) *toolsPreview {
	computed := attributes{}
	for name, value := range first.computed {
		computed[name] = agreed(value, second.computed[name])
	}
	remarks := p.changeRemarks(first.diff, second.diff)
	remarks = append(remarks, agreedRemarks(first.remarks, second.remarks)...)
	return &toolsPreview{computed: computed, remarks: remarks}
}

// baseline names the stored tools that the plan is compared with. A first plan has none.
func (p *planner) baseline() *api.Baseline {
	if p.before == nil {
		return nil
	}
	at := parseAddress(text(p.before["id"]))
	return &api.Baseline{Team: at.team, Integration: at.name, Digest: text(p.before["digest"])}
}

func (p *planner) changeRemarks(diffs ...*api.Diff) []remark {
	if p.before == nil {
		return nil
	}
	formatter := changeFormatter{session: p.session, id: p.name(), reasons: members(p.before["approvals"])}
	return formatter.remarks(diffs...)
}

// previewVersion is previewTools for one of the definition's [versions].
func (p *planner) previewVersion(
	ctx context.Context, version []byte, hasStandIns bool,
) (_ *toolsPreview, whyNot string) {
	def, proposal, err := p.propose(ctx, version, p.given)
	proposal.New = p.isNew
	proposal.Baseline = p.baseline()
	var plan *api.Plan
	if err == nil {
		plan, err = p.team.client.Plan(ctx, proposal)
	}
	if err == nil {
		whyNot = p.whyCredentialBlocks(plan, def.SourceInfo().Live)
		if whyNot != "" {
			return nil, whyNot
		}
		err = whyNoTools(plan)
	}
	// A source that cannot be read is no fault of the stand-ins, unless they keep its last good tools out.
	firstReadFailed := plan != nil && plan.Problem != "" && p.isNew
	if err != nil && hasStandIns && !firstReadFailed {
		return nil, "Parts of the definition are not known until apply, and without them: " + p.shown(err.Error())
	}
	if p.generateFailed(p.diags, p.definition, err) {
		return nil, ""
	}
	// A limit that is not known until apply was proposed as its default, and may well stay as it is.
	if !p.given[callTimeout].IsKnown() || !p.given[maxAnswer].IsKnown() || !p.given[maxRedirects].IsKnown() {
		plan.Breaks.Limits = api.Limits{}
	}
	return &toolsPreview{
		computed: p.computed(ctx, p.team.named(def.Integration), plan.Summary),
		remarks:  p.planRemarks(p.name(), plan),
		diff:     plan.Diff,
		breaks:   plan.Breaks,
	}, ""
}

// whyCredentialBlocks says why the tools cannot be previewed, if they depend on a credential that the plan
// could not use as the apply will. A description that can be read without the credential is the same
// with it, but a live server may list other tools.
func (p *planner) whyCredentialBlocks(plan *api.Plan, live bool) string {
	unread := plan.Problem != ""
	if plan.Withheld && (unread || live) {
		credential := "the connection"
		if len(plan.ReadWith) > 0 {
			credential = "the secret " + plan.ReadWith[0]
		}
		return "This token lacks the scope configure, so it cannot use " + credential +
			" on a source that has not been applied"
	}
	edited := p.isNew || !p.definition.Equal(p.before["definition"])
	for _, name := range plan.ReadWith {
		missing := p.team.team == "" || slices.Contains(plan.Missing, name)
		mayDifferAtApply := p.planned.isSecretChanging(p.team.named(name)) || missing && edited
		if !mayDifferAtApply {
			continue
		}
		if unread {
			return p.secretState(name, missing) + ", and the source cannot be read now (" + p.shown(plan.Problem) + ")"
		}
		if live && missing {
			return p.secretState(name, missing) + ", and the server's tools may depend on it"
		}
	}
	return ""
}

// secretState says why a secret is not yet as it will be at apply.
func (p *planner) secretState(name string, missing bool) string {
	switch {
	case p.team.team == "":
		return fmt.Sprintf("The team, which holds the secret %s, is not known until apply", name)
	case missing:
		return fmt.Sprintf("The secret %s is not stored yet", name)
	}
	return fmt.Sprintf("The secret %s is about to change", name)
}
