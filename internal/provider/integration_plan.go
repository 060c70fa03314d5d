package provider

import (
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
	// before is nil for an integration that is new, or is replaced.
	before attributes
	client *api.Client
	// team is empty while team_id is unknown.
	team address
}

func (r integrationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	planned := members(req.Plan.Raw)
	if planned == nil {
		return
	}
	p := &planner{integrationResource: r, diags: &resp.Diagnostics, definition: planned["definition"], before: whole(ctx, members(req.State.Raw))}
	id := members(p.definition)["integration"]
	if p.before != nil {
		// A definition that is wholly unknown is taken to keep its integration. If it does not, Terraform refuses the apply.
		renamed := p.definition.IsKnown() && !id.Equal(members(p.before["definition"])["integration"])
		if renamed {
			resp.RequiresReplace.Append(path.Root("definition"))
		}
		// Terraform plans a replacement again, as something new.
		if renamed || !planned["team_id"].Equal(p.before["team_id"]) {
			if _, at, err := r.open(ctx, text(p.before["id"])); err == nil && renamed {
				r.offer(at, api.Offer{}, true)
			}
			return
		}
	}

	computed, remarks, whyNot := p.plan(ctx, planned["team_id"])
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
	r.offer(at, offerOf(computed["tools"]), false)
	report(&resp.Diagnostics, remarks, isTrue(planned["strict"]))
	maps.Copy(planned, computed)
	resp.Plan.Raw = tftypes.NewValue(req.Plan.Raw.Type(), planned)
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
	if len(all) == 1 || computed == nil {
		return computed, remarks, whyNot
	}
	other, otherRemarks, whyNot := p.try(ctx, all[1], true)
	if other == nil {
		return nil, nil, whyNot
	}
	for name := range computed {
		computed[name] = agreed(computed[name], other[name])
	}
	inBoth := map[remark]bool{}
	for _, r := range otherRemarks {
		inBoth[r] = true
	}
	return computed, slices.DeleteFunc(remarks, func(r remark) bool { return !inBoth[r] }), ""
}

// try previews one version of the definition, which may hold stand-ins.
func (p *planner) try(ctx context.Context, version []byte, standIns bool) (computed attributes, remarks []remark, whyNot string) {
	def, proposal, err := p.propose(ctx, version)
	var plan *api.Plan
	if proposal.New = p.before == nil; err == nil {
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
	id := def.Integration
	computed = p.computed(ctx, p.team.named(id), plan.Summary)
	return computed, append(changeRemarks(id, p.before, computed), p.planRemarks(id, plan)...), ""
}

// awaits says which secret the tools depend on, if it is not stored as it will be at apply. A
// description that can be read without it is the same with it, but a live server may list other tools.
func (p *planner) awaits(plan *api.Plan, live bool) string {
	unread := plan.Problem != ""
	edited := p.before == nil || !p.definition.Equal(p.before["definition"])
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
		case unread && (missing || changing):
			return why + ", and the source cannot be read now (" + p.shown(plan.Problem) + ")"
		case live && missing && (edited || changing):
			return why + ", and the server's tools may depend on it"
		}
	}
	return ""
}
