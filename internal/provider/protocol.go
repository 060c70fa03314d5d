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

// A protocolServer is the framework's server, except that an integration's large attributes go around the framework.
//
// The framework looks up the schema, and writes a log line, for each element of each value that it is given. For an
// API of a thousand tools that takes several times as long as the rest of the plan. So the framework is given null
// for those attributes, and the resource is given their values directly. BenchmarkTerraformPlan shows the gain.
type protocolServer struct {
	tfprotov6.ProviderServer
	provider *spotlightProvider
	// stateType is the type of an integration's state.
	stateType tftypes.Type
}

func newProtocolServer(ctx context.Context, p *spotlightProvider) tfprotov6.ProviderServer {
	server := protocolServer{
		ProviderServer: providerserver.NewProtocol6(p)(),
		provider:       p,
		stateType:      integrationResource{}.schema().Type().TerraformType(ctx),
	}
	return packingServer{ProviderServer: server, stateType: lineResource{}.schema().Type().TerraformType(ctx)}
}

// largeAttributes holds the attributes of one integration that grow with the number of its tools.
type largeAttributes attributes

// take moves the large attributes out of all, leaves null in their place, and returns all.
func (large largeAttributes) take(all attributes) attributes {
	for _, name := range []string{"tools", "approvals", "operations", "warnings", unaskedWrites, conditions} {
		large[name] = all[name]
		all[name] = tftypes.NewValue(all[name].Type(), nil)
	}
	return all
}

// restore puts the large attributes back into all, unless it is nil, and returns all.
func (large largeAttributes) restore(all attributes) attributes {
	if all != nil {
		maps.Copy(all, large)
	}
	return all
}

// An integrationProvider is the provider for one request about an integration. The framework
// has no way to hand a resource anything beside a request, so each request gets a resource of its own.
type integrationProvider struct {
	*spotlightProvider
	large largeAttributes
}

// Resources implements provider.Provider.
func (p integrationProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{newIntegrationResource(&p.session, p.large).factory}
}

// serverWith returns a framework server whose integration resource reads and writes large.
func (s protocolServer) serverWith(large largeAttributes) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(integrationProvider{spotlightProvider: s.provider, large: large})()
}

// editValue returns a resource's value with its attributes changed.
// A value that is null, or that the framework will refuse, is returned as it is.
func editValue(
	stateType tftypes.Type, value *tfprotov6.DynamicValue, change func(attributes) attributes,
) *tfprotov6.DynamicValue {
	if value == nil {
		return nil
	}
	decoded, err := value.Unmarshal(stateType)
	if err != nil || members(decoded) == nil {
		return value
	}
	changed := tftypes.NewValue(stateType, change(members(decoded)))
	encoded, err := tfprotov6.NewDynamicValue(stateType, changed)
	if err != nil {
		return value
	}
	return &encoded
}

// ReadResource implements tfprotov6.ProviderServer.
func (s protocolServer) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	if req.TypeName != integrationType {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	large := largeAttributes{}
	req.CurrentState = editValue(s.stateType, req.CurrentState, large.take)
	resp, err := s.serverWith(large).ReadResource(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.NewState = editValue(s.stateType, resp.NewState, large.restore)
	return resp, nil
}

// PlanResourceChange implements tfprotov6.ProviderServer.
func (s protocolServer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	if req.TypeName != integrationType {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	large := largeAttributes{}
	req.PriorState = editValue(s.stateType, req.PriorState, large.take)
	// The proposed state's large attributes only repeat the prior state's, and are dropped.
	req.ProposedNewState = editValue(s.stateType, req.ProposedNewState, largeAttributes{}.take)
	return s.serverWith(large).PlanResourceChange(ctx, req)
}

// ApplyResourceChange implements tfprotov6.ProviderServer.
func (s protocolServer) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if req.TypeName != integrationType {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	large := largeAttributes{}
	req.PlannedState = editValue(s.stateType, req.PlannedState, large.take)
	resp, err := s.serverWith(large).ApplyResourceChange(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.NewState = editValue(s.stateType, resp.NewState, func(state attributes) attributes {
		// A failed apply gives back the prior state, which was left whole.
		if !state["tools"].IsNull() {
			return state
		}
		return large.restore(state)
	})
	return resp, nil
}
