package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const lineType = "spotlight_line"

// A packingServer shows the framework each station's tools as one element that holds them all, as a JSON list.
//
// The framework compares each element of a set with every other. For a station of a thousand
// tools, that makes a plan take over four times as long as Terraform itself needs.
type packingServer struct {
	tfprotov6.ProviderServer
	// stateType is the type of a line's state.
	stateType tftypes.Type
}

// packTools returns tools as one element. It keeps nil apart from empty.
func packTools(tools []string) []string {
	if len(tools) == 0 {
		return tools
	}
	list, _ := api.Marshal(slices.Sorted(slices.Values(tools))) // it holds only text
	return []string{string(list)}
}

// unpackTools undoes packTools.
func unpackTools(elements []string) (tools []string) {
	if len(elements) == 0 || api.Unmarshal([]byte(elements[0]), &tools) != nil {
		return elements
	}
	return append(tools, elements[1:]...) // a null element reads as ""
}

// editTools changes the known tools of each station in some values, if they are those of a line.
func (s packingServer) editTools(typeName string, change func([]string) []string, values ...**tfprotov6.DynamicValue) {
	if typeName != lineType {
		return
	}
	for _, value := range values {
		*value = editValue(s.stateType, *value, func(line attributes) attributes {
			stations := slices.Clone(items(line["station"]))
			for i, item := range stations {
				station := maps.Clone(members(item))
				if len(items(station["tools"])) > 0 {
					station["tools"] = changeKnown(station["tools"], change)
					stations[i] = tftypes.NewValue(item.Type(), station)
				}
			}
			if len(stations) > 0 {
				line["station"] = tftypes.NewValue(line["station"].Type(), stations)
			}
			return line
		})
	}
}

// changeKnown changes the known elements of a set of strings, and keeps the others after them.
func changeKnown(set tftypes.Value, change func([]string) []string) tftypes.Value {
	var known []string
	var elements, others []tftypes.Value
	for _, item := range items(set) {
		if isGiven(item) {
			known = append(known, text(item))
		} else {
			others = append(others, item)
		}
	}
	for _, tool := range change(known) {
		elements = append(elements, stringValue(tool))
	}
	return tftypes.NewValue(set.Type(), append(elements, others...))
}

// ValidateResourceConfig implements tfprotov6.ProviderServer.
func (s packingServer) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	s.editTools(req.TypeName, packTools, &req.Config)
	return s.ProviderServer.ValidateResourceConfig(ctx, req)
}

// ReadResource implements tfprotov6.ProviderServer.
func (s packingServer) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	s.editTools(req.TypeName, packTools, &req.CurrentState)
	resp, err := s.ProviderServer.ReadResource(ctx, req)
	if err == nil {
		s.editTools(req.TypeName, unpackTools, &resp.NewState)
	}
	return resp, err
}

// PlanResourceChange implements tfprotov6.ProviderServer.
func (s packingServer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	s.editTools(req.TypeName, packTools, &req.Config, &req.ProposedNewState, &req.PriorState)
	resp, err := s.ProviderServer.PlanResourceChange(ctx, req)
	if err == nil {
		s.editTools(req.TypeName, unpackTools, &resp.PlannedState)
	}
	return resp, err
}

// ApplyResourceChange implements tfprotov6.ProviderServer.
func (s packingServer) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	s.editTools(req.TypeName, packTools, &req.Config, &req.PlannedState, &req.PriorState)
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, req)
	if err == nil {
		s.editTools(req.TypeName, unpackTools, &resp.NewState)
	}
	return resp, err
}
