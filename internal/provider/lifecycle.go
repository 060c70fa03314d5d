package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const cannotImport = "Cannot import"

// A handler is the part of a resource that differs from one type to the next. [lifecycle] does the rest.
type handler interface {
	schema() schema.Schema
	// validate checks as much of a configuration as is known, without the workspace.
	validate(config attributes, diags *diag.Diagnostics)
	// put creates or updates the thing in the workspace, and sets the state if that worked.
	put(ctx context.Context, w write)
	// read brings resp.State up to date. It returns an error with the code [api.NotFound] if the thing is gone.
	read(ctx context.Context, at location, resp *resource.ReadResponse) error
	remove(ctx context.Context, at location, diags *diag.Diagnostics) error
}

// A planModifier is a handler that checks or completes a plan.
type planModifier interface {
	modifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse)
}

// An importer is a handler whose import takes more than [session.startImport].
type importer interface {
	importState(ctx context.Context, id, form string, resp *resource.ImportStateResponse)
}

// A write is a request to create or update a resource, with the places for its results.
type write struct {
	config  tfsdk.Config
	plan    tfsdk.Plan
	isNew   bool
	state   *tfsdk.State
	private privateState
	diags   *diag.Diagnostics
}

// privateState is what Terraform keeps beside a resource's state, and never shows. Its values are JSON.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// keepPlan makes the plan the new state, with the id of an address.
func (w write) keepPlan(ctx context.Context, at address) {
	w.state.Raw = w.plan.Raw
	w.diags.Append(w.state.SetAttribute(ctx, path.Root("id"), at.String())...)
}

// A lifecycle makes a handler into a resource of the framework's.
type lifecycle struct {
	*session
	typeName string
	// importForm shows how the id to import is written, such as TEAM/KEY.
	importForm string
	handler    handler
}

var (
	_ resource.ResourceWithValidateConfig = lifecycle{}
	_ resource.ResourceWithModifyPlan     = lifecycle{}
	_ resource.ResourceWithImportState    = lifecycle{}
)

func (l lifecycle) factory() resource.Resource { return l }

func (l lifecycle) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = l.typeName
}

func (l lifecycle) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = l.handler.schema()
}

func (l lifecycle) ValidateConfig(
	_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	l.handler.validate(members(req.Config.Raw), &resp.Diagnostics)
}

func (l lifecycle) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if modifier, ok := l.handler.(planModifier); ok {
		modifier.modifyPlan(ctx, req, resp)
	}
}

func (l lifecycle) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	l.handler.put(ctx, write{
		config:  req.Config,
		plan:    req.Plan,
		isNew:   true,
		state:   &resp.State,
		private: resp.Private,
		diags:   &resp.Diagnostics,
	})
}

func (l lifecycle) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	l.handler.put(ctx, write{
		config:  req.Config,
		plan:    req.Plan,
		state:   &resp.State,
		private: resp.Private,
		diags:   &resp.Diagnostics,
	})
}

// Read removes from the state what is gone from the workspace, so that Terraform plans to create it again.
func (l lifecycle) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if l.configUnknown { // the state stands until there is a workspace to ask
		return
	}
	at, err := l.open(ctx, text(members(req.State.Raw)["id"]))
	if l.failed(&resp.Diagnostics, "Cannot reach the resource's workspace", err) {
		return
	}
	err = l.handler.read(ctx, at, resp)
	if api.CodeOf(err) == api.NotFound {
		resp.State.RemoveResource(ctx)
		return
	}
	l.failed(&resp.Diagnostics, "Cannot read the resource", err)
}

func (l lifecycle) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	at, err := l.open(ctx, text(members(req.State.Raw)["id"]))
	if err == nil {
		err = ignoreNotFound(l.handler.remove(ctx, at, &resp.Diagnostics))
	}
	l.failed(&resp.Diagnostics, "Cannot remove the resource", err)
}

func (l lifecycle) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	if custom, ok := l.handler.(importer); ok {
		custom.importState(ctx, req.ID, l.importForm, resp)
		return
	}
	l.startImport(ctx, req.ID, l.importForm, resp)
}

// startImport sets the id, and the team_id if there is one. Read fills in the rest.
func (s *session) startImport(ctx context.Context, id, form string, resp *resource.ImportStateResponse) location {
	at, err := s.openImported(ctx, id, form)
	if s.failed(&resp.Diagnostics, cannotImport, err) {
		return at
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), at.String())...)
	if at.name != "" && at.team != api.AllTeams {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("team_id"), at.named("").String())...)
	}
	return at
}
