package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

const integrationType, lineType = "spotlight_integration", "spotlight_line"

// A protocol is the framework's server, with an integration's tools carried past it. The
// framework looks up the schema, and writes a log line, for each element that it is given,
// which for a thousand tools takes seconds. A station's tools go through it packed.
type protocol struct {
	tfprotov6.ProviderServer
	integration, line tftypes.Type
}

func newProtocol(ctx context.Context, p *Provider) tfprotov6.ProviderServer {
	var resp, line resource.SchemaResponse
	integrationResource{}.Schema(ctx, resource.SchemaRequest{}, &resp)
	lineResource{}.Schema(ctx, resource.SchemaRequest{}, &line)
	return protocol{providerserver.NewProtocol6(p)(), resp.Schema.Type().TerraformType(ctx), line.Schema.Type().TerraformType(ctx)}
}

// carriedKey finds the large attributes in a context.
type carriedKey struct{}

// carry returns a value whose large attributes are null, and a context that holds them.
func (p protocol) carry(ctx context.Context, value *tfprotov6.DynamicValue) (context.Context, *tfprotov6.DynamicValue) {
	ctx = context.WithValue(ctx, carriedKey{}, attributes{})
	return ctx, rewrite(p.integration, value, func(all attributes) attributes { return lighten(ctx, all) })
}

// rewrite leaves a value that is null, or that the framework will refuse, as it is.
func rewrite(of tftypes.Type, value *tfprotov6.DynamicValue, change func(attributes) attributes) *tfprotov6.DynamicValue {
	if value == nil {
		return nil
	}
	decoded, err := value.Unmarshal(of)
	if err != nil || members(decoded) == nil {
		return value
	}
	changed, err := tfprotov6.NewDynamicValue(of, tftypes.NewValue(of, change(members(decoded))))
	if err != nil {
		return value
	}
	return &changed
}

// lighten moves an integration's large attributes to the context.
func lighten(ctx context.Context, all attributes) attributes {
	if large, ok := ctx.Value(carriedKey{}).(attributes); ok {
		for _, name := range []string{"tools", "approvals", "operations", "warnings", unaskedWrites} {
			large[name], all[name] = all[name], tftypes.NewValue(all[name].Type(), nil)
		}
	}
	return all
}

// whole undoes lighten.
func whole(ctx context.Context, all attributes) attributes {
	if large, ok := ctx.Value(carriedKey{}).(attributes); ok && all != nil {
		maps.Copy(all, large)
	}
	return all
}

// ValidateResourceConfig packs a line.
func (p protocol) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if req.TypeName == lineType {
		p.repack(packed, &req.Config)
	}
	return p.ProviderServer.ValidateResourceConfig(ctx, req)
}

// ReadResource carries the state there and back.
func (p protocol) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	switch req.TypeName {
	case integrationType:
		ctx, req.CurrentState = p.carry(ctx, req.CurrentState)
	case lineType:
		p.repack(packed, &req.CurrentState)
	}
	resp, err := p.ProviderServer.ReadResource(ctx, req)
	if err == nil && req.TypeName == lineType {
		p.repack(unpacked, &resp.NewState)
	} else if err == nil && req.TypeName == integrationType {
		resp.NewState = rewrite(p.integration, resp.NewState, func(all attributes) attributes { return whole(ctx, all) })
	}
	return resp, err
}

// PlanResourceChange carries the state. The proposal only repeats it.
func (p protocol) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	switch req.TypeName {
	case lineType:
		p.repack(packed, &req.Config, &req.ProposedNewState, &req.PriorState)
	case integrationType:
		_, req.ProposedNewState = p.carry(ctx, req.ProposedNewState)
		ctx, req.PriorState = p.carry(ctx, req.PriorState)
	}
	resp, err := p.ProviderServer.PlanResourceChange(ctx, req)
	if err == nil && req.TypeName == lineType {
		p.repack(unpacked, &resp.PlannedState)
	}
	return resp, err
}

// ApplyResourceChange carries the plan there, and the new state back. It leaves the old state, which a failed apply gives back whole.
func (p protocol) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	switch req.TypeName {
	case integrationType:
		ctx, req.PlannedState = p.carry(ctx, req.PlannedState)
	case lineType:
		p.repack(packed, &req.Config, &req.PlannedState, &req.PriorState)
	}
	resp, err := p.ProviderServer.ApplyResourceChange(ctx, req)
	if err == nil && req.TypeName == lineType {
		p.repack(unpacked, &resp.NewState)
	} else if err == nil && req.TypeName == integrationType {
		resp.NewState = rewrite(p.integration, resp.NewState, func(all attributes) attributes {
			if all["tools"].IsNull() {
				return whole(ctx, all)
			}
			return all
		})
	}
	return resp, err
}
