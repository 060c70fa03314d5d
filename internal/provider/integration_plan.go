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
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// A planner plans one integration.
type planner struct {
	integrationResource
	diags      *diag.Diagnostics
	definition tftypes.Value
	// before is nil unless the integration is in the state, under a name that it may keep.
	before attributes
	// isNew is true for a replacement too.
	isNew  bool
	client *apiclient.Client
	// team is empty while team_id is unknown.
	team address
}

func (r integrationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	planned, before := members(req.Plan.Raw), whole(ctx, members(req.State.Raw))
	if planned == nil {
		r.withdraw(&resp.Diagnostics, before)
		return
	}
	p := &planner{integrationResource: r, diags: &resp.Diagnostics, definition: planned["definition"], before: before, isNew: before == nil}
	id, team := members(p.definition)["integration"], planned["team_id"]
	if before != nil {
		// A definition that is wholly unknown is taken to keep its integration. If it does not, Terraform refuses the apply.
		renamed := p.definition.IsKnown() && !id.Equal(members(before["definition"])["integration"])
		moved := !team.Equal(before["team_id"])
		// Terraform plans a replacement again as something new, but shows only the warnings of this first plan.
		if p.isNew = renamed || moved; renamed {
			resp.RequiresReplace.Append(path.Root("definition"))
		}
		if renamed && id.IsKnown() {
			p.before = nil
		}
		if p.before == nil || moved && team.IsKnown() {
			r.withdraw(&resp.Diagnostics, before)
		}
	}

	computed, remarks, whyNot := p.plan(ctx, team)
	if resp.Diagnostics.HasError() {
		return
	}
	at := p.team.named(text(id))
	if whyNot != "" {
		computed = r.computed(ctx, at, &api.Summary{})
		for name, value := range computed {
			if name != "id" {
				computed[name] = unknown(value.Type())
			}
		}
		remarks = []remark{{
			summary: strings.TrimSuffix("Nothing was previewed for "+plain(at.name), " for "),
			detail: whyNot + ". The tools and approvals will be applied unseen; " +
				"to review them, first apply what they depend on, with -target.",
		}}
	}
	if at.team == "" || at.name == "" {
		computed["id"] = unknown(tftypes.String)
	}
	r.offer(&resp.Diagnostics, at, offerOf(computed["tools"]), false)
	r.noteUnasked(at, knownTexts(computed[unaskedWrites]))
	report(&resp.Diagnostics, remarks, isTrue(planned["strict"]))
	maps.Copy(planned, computed)
	if onlyFillsIn(before, planned, unaskedWrites) {
		planned[unaskedWrites] = before[unaskedWrites]
	}
	resp.Plan.Raw = tftypes.NewValue(req.Plan.Raw.Type(), planned)
}

// onlyFillsIn reports whether a plan would do nothing but give a value to an attribute that
// an earlier release's state lacks. That is for a refresh to do, and is no reason to update.
func onlyFillsIn(before, planned attributes, name string) bool {
	if before == nil || !before[name].IsNull() {
		return false
	}
	for other, value := range planned {
		if other != name && !value.Equal(before[other]) {
			return false
		}
	}
	return true
}

// withdraw notes that an integration in the state goes, with its tools.
func (r integrationResource) withdraw(diags *diag.Diagnostics, state attributes) {
	r.offer(diags, addressOf(text(state["id"])), api.Offer{}, true)
}

func offerOf(tools tftypes.Value) api.Offer {
	offer := api.OfferOf(slices.Collect(maps.Keys(members(tools))))
	offer.Open = !tools.IsKnown()
	return offer
}

// plan returns the computed attributes, or why none can be known yet.
func (p *planner) plan(ctx context.Context, teamID tftypes.Value) (computed attributes, remarks []remark, whyNot string) {
	if p.unsettled {
		return nil, nil, "The provider's configuration is not known until apply"
	}
	var err error
	if teamID.IsKnown() {
		p.client, p.team, err = p.openTeam(ctx, text(teamID))
	} else {
		p.client, _, err = p.connect(ctx)
	}
	if p.failed(p.diags, "Cannot plan the integration", err) {
		return nil, nil, ""
	}
	all, blocking := versions(p.definition)
	if blocking != nil {
		return nil, nil, plain(strings.Join(blocking, ".")) + " is not known until apply"
	}
	first, whyNot := p.try(ctx, all[0], len(all) > 1)
	if first == nil {
		return nil, nil, whyNot
	}
	if len(all) == 1 {
		remarks = p.changeRemarks(first.diff)
		if p.before != nil && len(remarks) == 0 && !first.computed["digest"].Equal(p.before["digest"]) {
			remarks = append(remarks, onlyDigestChanges(p.name()))
		}
		return first.computed, append(remarks, first.remarks...), ""
	}
	second, whyNot := p.try(ctx, all[1], true)
	if second == nil {
		return nil, nil, whyNot
	}
	computed = attributes{}
	for name, value := range first.computed {
		computed[name] = agreed(value, second.computed[name])
	}
	remarks = p.changeRemarks(first.diff, second.diff)
	return computed, append(remarks, agreedRemarks(first.remarks, second.remarks)...), ""
}

// baseline names the stored tools that the plan is compared with. A first plan has none.
func (p *planner) baseline() *api.Baseline {
	if p.before == nil {
		return nil
	}
	at := addressOf(text(p.before["id"]))
	return &api.Baseline{Team: at.team, Integration: at.name, Digest: text(p.before["digest"])}
}

func (p *planner) changeRemarks(diffs ...*api.Diff) []remark {
	if p.before == nil {
		return nil
	}
	return changeTeller{session: p.session, id: p.name(), reasons: members(p.before["approvals"])}.remarks(diffs...)
}

// name returns what remarks call the integration, which is never a stand-in.
func (p *planner) name() string {
	return cmp.Or(plain(text(members(p.definition)["integration"])), "(known after apply)")
}

// A trial is the preview of one version of a definition.
type trial struct {
	computed attributes
	remarks  []remark
	diff     *api.Diff
}

// try previews one version of the definition, which may hold stand-ins.
func (p *planner) try(ctx context.Context, version []byte, standIns bool) (_ *trial, whyNot string) {
	def, proposal, err := p.propose(ctx, version)
	proposal.New = p.isNew
	proposal.Baseline = p.baseline()
	var plan *api.Plan
	if err == nil {
		plan, err = p.client.Plan(ctx, proposal)
	}
	if err == nil {
		_, live := sourceOf(def)
		if whyNot = p.awaits(plan, live); whyNot != "" {
			return nil, whyNot
		}
		err = refusal(plan)
	}
	// A source that cannot be read is no fault of the stand-ins, unless they keep its last good tools out.
	if firstRead := plan != nil && plan.Problem != "" && proposal.New; err != nil && standIns && !firstRead {
		return nil, "Parts of the definition are not known until apply, and without them: " + p.shown(err.Error())
	}
	if p.generateFailed(p.diags, p.definition, err) {
		return nil, ""
	}
	return &trial{
		computed: p.computed(ctx, p.team.named(def.Integration), plan.Summary),
		remarks:  p.planRemarks(p.name(), plan),
		diff:     plan.Diff,
	}, ""
}

// awaits says which secret the tools depend on, if it is not stored as it will be at apply. A
// description that can be read without it is the same with it, but a live server may list other tools.
func (p *planner) awaits(plan *api.Plan, live bool) string {
	unread := plan.Problem != ""
	edited := p.isNew || !p.definition.Equal(p.before["definition"])
	if plan.Withheld && len(plan.ReadWith) == 0 && (unread || live) {
		return "This token lacks the scope configure, so it cannot use the connection on a source that has not been applied"
	}
	for _, name := range plan.ReadWith {
		missing, changing := slices.Contains(plan.Missing, name), p.isChanging(p.team.named(name))
		why := fmt.Sprintf("The secret %s is not stored yet", name)
		if p.team.team == "" {
			missing, why = true, fmt.Sprintf("The team, which holds the secret %s, is not known until apply", name)
		} else if !missing {
			why = fmt.Sprintf("The secret %s is about to change", name)
		}
		switch {
		case plan.Withheld && (unread || live):
			return fmt.Sprintf("This token lacks the scope configure, so it cannot use the secret %s on a source that has not been applied", name)
		case !changing && (!missing || !edited): // nothing in this plan suggests that the apply will read otherwise
		case unread:
			return why + ", and the source cannot be read now (" + p.shown(plan.Problem) + ")"
		case live && missing:
			return why + ", and the server's tools may depend on it"
		}
	}
	return ""
}
