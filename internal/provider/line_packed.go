package provider

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// The framework compares each element of a set with every other, which for a station with thousands of
// tools takes minutes. So it is shown one element that holds all the known ones, as a JSON list.

// packed returns tools in that form. It keeps nil apart from empty.
func packed(tools []string) []string {
	if len(tools) == 0 {
		return tools
	}
	list, _ := api.Marshal(slices.Sorted(slices.Values(tools))) // it holds only text
	return []string{string(list)}
}

// unpacked undoes packed.
func unpacked(elements []string) (tools []string) {
	if len(elements) == 0 || api.Unmarshal([]byte(elements[0]), &tools) != nil {
		return elements
	}
	return append(tools, elements[1:]...) // a null element reads as ""
}

// repack changes the known tools of each station, in each of a line's values.
func (p protocol) repack(change func([]string) []string, values ...**tfprotov6.DynamicValue) {
	for _, value := range values {
		*value = rewrite(p.line, *value, func(line attributes) attributes {
			stations := slices.Clone(items(line["station"]))
			for i, item := range stations {
				if station := maps.Clone(members(item)); station != nil && len(items(station["tools"])) > 0 {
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

func changeKnown(set tftypes.Value, change func([]string) []string) tftypes.Value {
	var known []string
	var elements, others []tftypes.Value
	for _, item := range items(set) {
		if item.IsKnown() && !item.IsNull() {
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
