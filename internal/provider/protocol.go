package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

const integrationType = "spotlight_integration"

// A protocol is the framework's server, with an integration's tools carried past it. The
// framework looks up the schema, and writes a log line, for each element that it is given,
// which for a thousand tools takes seconds.
type protocol struct {
	tfprotov6.ProviderServer
	integration tftypes.Type
}

func newProtocol(ctx context.Context, p *Provider) tfprotov6.ProviderServer {
	var resp resource.SchemaResponse
	integrationResource{}.Schema(ctx, resource.SchemaRequest{}, &resp)
	return protocol{providerserver.NewProtocol6(p)(), resp.Schema.Type().TerraformType(ctx)}
}

// carriedKey finds the large attributes in a context.
type carriedKey struct{}

// carry returns a value whose large attributes are null, and a context that holds them.
func (p protocol) carry(ctx context.Context, value *tfprotov6.DynamicValue) (context.Context, *tfprotov6.DynamicValue) {
	ctx = context.WithValue(ctx, carriedKey{}, attributes{})
	return ctx, p.rewrite(value, func(all attributes) attributes { return lighten(ctx, all) })
}

// rewrite leaves a value that is null, or that the framework will refuse, as it is.
func (p protocol) rewrite(value *tfprotov6.DynamicValue, change func(attributes) attributes) *tfprotov6.DynamicValue {
	if value == nil {
		return nil
	}
	decoded, err := value.Unmarshal(p.integration)
	if err != nil || members(decoded) == nil {
		return value
	}
	changed, err := tfprotov6.NewDynamicValue(p.integration, tftypes.NewValue(p.integration, change(members(decoded))))
	if err != nil {
		return value
	}
	return &changed
}

// lighten moves an integration's large attributes to the context.
func lighten(ctx context.Context, all attributes) attributes {
	if large, ok := ctx.Value(carriedKey{}).(attributes); ok {
		for _, name := range []string{"tools", "approvals", "operations", "warnings"} {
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

// ReadResource carries the state there and back.
func (p protocol) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if req.TypeName != integrationType {
		return p.ProviderServer.ReadResource(ctx, req)
	}
	ctx, req.CurrentState = p.carry(ctx, req.CurrentState)
	resp, err := p.ProviderServer.ReadResource(ctx, req)
	if err == nil {
		resp.NewState = p.rewrite(resp.NewState, func(all attributes) attributes { return whole(ctx, all) })
	}
	return resp, err
}

// PlanResourceChange carries the state. The proposal only repeats it.
func (p protocol) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	if req.TypeName == integrationType {
		_, req.ProposedNewState = p.carry(ctx, req.ProposedNewState)
		ctx, req.PriorState = p.carry(ctx, req.PriorState)
	}
	return p.ProviderServer.PlanResourceChange(ctx, req)
}

// ApplyResourceChange carries the plan there, and the new state back. It leaves the old state, which a failed apply gives back whole.
func (p protocol) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if req.TypeName != integrationType {
		return p.ProviderServer.ApplyResourceChange(ctx, req)
	}
	ctx, req.PlannedState = p.carry(ctx, req.PlannedState)
	resp, err := p.ProviderServer.ApplyResourceChange(ctx, req)
	if err == nil {
		resp.NewState = p.rewrite(resp.NewState, func(all attributes) attributes {
			if all["tools"].IsNull() {
				return whole(ctx, all)
			}
			return all
		})
	}
	return resp, err
}
