package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const cannotImport = "Cannot import"

// fixed returns a required attribute that says which thing a resource is.
func fixed(doc string) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: doc + " Changing it replaces the resource.",
		PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}}
}

func teamIDAttribute() schema.StringAttribute { return fixed("The `id` of a `spotlight_team`.") }

func idAttribute(doc string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: doc, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
}

// validate adds an error if an attribute is given, and check refuses it.
func validate(diags *diag.Diagnostics, name string, value types.String, check func(string) error) {
	if value.IsNull() || value.IsUnknown() {
		return
	}
	if err := check(value.ValueString()); err != nil {
		diags.AddAttributeError(path.Root(name), "Invalid "+name, plain(name+": "+err.Error()))
	}
}

// optional returns what is stored, in the spelling that the state has when they mean the same.
func optional(stored string, state types.String) types.String {
	switch stored {
	case state.ValueString():
		return state
	case "":
		return types.StringNull()
	}
	return types.StringValue(stored)
}

// openTeam is open for a team_id.
func (s *session) openTeam(ctx context.Context, id string) (*apiclient.Client, address, error) {
	if at := addressOf(id); at.name != "" || api.CheckKey(at.team) != nil {
		return nil, at, attributeError{fmt.Errorf("team_id takes the id of a spotlight_team, such as data.spotlight_team.core.id, not %q", id), "team_id"}
	}
	return s.open(ctx, id)
}

// refresh runs read, and has what is gone planned anew.
func (s *session) refresh(ctx context.Context, id string, resp *resource.ReadResponse, read func(*apiclient.Client, address) error) {
	if s.unsettled { // the state stands until there is a workspace to ask
		return
	}
	client, at, err := s.open(ctx, id)
	if s.failed(&resp.Diagnostics, "Cannot reach the resource's workspace", err) {
		return
	}
	if err := read(client, at); api.CodeOf(err) == api.NotFound {
		resp.State.RemoveResource(ctx)
	} else {
		s.failed(&resp.Diagnostics, "Cannot read the resource", err)
	}
}

func (s *session) remove(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse, remove func(*apiclient.Client, address) error) {
	client, at, err := s.open(ctx, text(members(req.State.Raw)["id"]))
	if err == nil {
		err = unlessGone(remove(client, at))
	}
	s.failed(&resp.Diagnostics, "Cannot remove the resource", err)
}

// adopt starts an import with the id, and any team_id. Read fills in the rest.
func (s *session) adopt(ctx context.Context, given, form string, resp *resource.ImportStateResponse) (*apiclient.Client, address) {
	client, at, err := s.imported(ctx, given, form)
	if s.failed(&resp.Diagnostics, cannotImport, err) {
		return nil, at
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), at.String())...)
	if at.name != "" && at.team != api.AllTeams {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("team_id"), at.named("").String())...)
	}
	return client, at
}
