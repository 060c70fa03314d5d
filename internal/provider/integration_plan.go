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

	"github.com/spotlight-tools/spotlight/internal/api"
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
	client *api.Client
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
		remarks = []remark{{strings.TrimSuffix("Nothing was previewed for "+plain(at.name), " for "),
			whyNot + ". The tools and approvals will be applied unseen; to review them, first apply what they depend on, with -target."}}
	}
	if at.team == "" || at.name == "" {
		computed["id"] = unknown(tftypes.String)
	}
	r.offer(&resp.Diagnostics, at, offerOf(computed["tools"]), false)
	report(&resp.Diagnostics, remarks, isTrue(planned["strict"]))
	maps.Copy(planned, computed)
	resp.Plan.Raw = tftypes.NewValue(req.Plan.Raw.Type(), planned)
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
	computed, remarks, whyNot = p.try(ctx, all[0], len(all) > 1)
	if computed == nil {
		return nil, nil, whyNot
	}
	if len(all) == 1 {
		return computed, append(changeRemarks(p.name(), p.before, computed, computed), remarks...), ""
	}
	other, otherRemarks, whyNot := p.try(ctx, all[1], true)
	if other == nil {
		return nil, nil, whyNot
	}
	changes := changeRemarks(p.name(), p.before, computed, other)
	for name := range computed {
		computed[name] = agreed(computed[name], other[name])
	}
	return computed, append(changes, agreedRemarks(remarks, otherRemarks)...), ""
}

// name returns what remarks call the integration, which is never a stand-in.
func (p *planner) name() string {
	return cmp.Or(plain(text(members(p.definition)["integration"])), "(known after apply)")
}

// try previews one version of the definition, which may hold stand-ins.
func (p *planner) try(ctx context.Context, version []byte, standIns bool) (computed attributes, remarks []remark, whyNot string) {
	def, proposal, err := p.propose(ctx, version)
	var plan *api.Plan
	if proposal.New = p.isNew; err == nil {
		plan, err = p.client.Plan(ctx, proposal)
	}
	if err == nil {
		_, live := sourceOf(def)
		if whyNot = p.awaits(plan, live); whyNot != "" {
			return nil, nil, whyNot
		}
		err = refusal(plan)
	}
	// A source that cannot be read is no fault of the stand-ins, unless they keep its last good tools out.
	if firstRead := plan != nil && plan.Problem != "" && proposal.New; err != nil && standIns && !firstRead {
		return nil, nil, "Parts of the definition are not known until apply, and without them: " + p.shown(err.Error())
	}
	if p.generateFailed(p.diags, p.definition, err) {
		return nil, nil, ""
	}
	return p.computed(ctx, p.team.named(def.Integration), plan.Summary), append(p.schemeRemarks(ctx, plan.Summary), p.planRemarks(p.name(), plan)...), ""
}

// schemeRemarks names each tool whose address changes in its scheme alone. The state does not hold that, so it asks the workspace.
func (p *planner) schemeRemarks(ctx context.Context, planned *api.Summary) (remarks []remark) {
	if p.isNew || text(p.before["digest"]) == planned.Digest {
		return nil
	}
	stored, err := p.client.Summary(ctx, addressOf(text(p.before["id"])).name)
	if p.failed(p.diags, "Cannot plan the integration", unlessGone(err)) || err != nil {
		return nil
	}
	before := map[string]api.ToolSummary{}
	for _, t := range stored.Tools {
		before[t.Name] = t
	}
	shown := func(t api.ToolSummary) string { return p.shown(t.Method + " " + t.Scheme + "://" + t.Host + t.Path) }
	for _, t := range planned.Tools {
		if old := before[t.Name]; old.Scheme != t.Scheme && old.Method == t.Method && old.Host == t.Host && old.Path == t.Path {
			remarks = append(remarks, leadsElsewhere(p.name(), t.Name, shown(old), shown(t)))
		}
	}
	return remarks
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
