package provider

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const definitionDoc = "The definition, as an object with the same keys as in YAML. " +
	"Relative paths start in the working directory."

const (
	unaskedWrites = "unasked_writes"
	conditions    = "conditions"
	// about is named so that it sorts first, since a plan prints attributes in the order of their names.
	about = "about"
)

var (
	operationType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"method":        types.StringType,
		"host":          types.StringType,
		"path":          types.StringType,
		"inputs_digest": types.StringType,
	}}
	warningType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"code":        types.StringType,
		"tool":        types.StringType,
		"passed_over": types.BoolType,
		"message":     types.StringType,
		"at":          types.StringType,
	}}
	describedType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"kind":        types.StringType,
		"hash":        types.StringType,
		"problem":     types.StringType,
		"operations":  types.Int64Type,
		"tools":       types.Int64Type,
		"left_out":    types.Int64Type,
		"passed_over": types.Int64Type,
	}}
)

// previewSchema returns the attributes that spotlight_integration and spotlight_tools share.
func previewSchema() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"strict": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "Whether a warning fails the plan. " +
				"The list of changes that are not sensitive never does.",
		},
		about: computedText("A few lines for a reviewer: how many tools run and wait, where their calls go, " +
			"and which may change data without asking. It suits a comment on a pull request. Its wording may change."),
		conditions: schema.MapAttribute{
			Computed:    true,
			ElementType: types.StringType,
			MarkdownDescription: "When a call runs without asking, in words, " +
				"by the name of each tool whose approval has an `unless`.",
		},
		"tools": schema.MapAttribute{
			Computed:            true,
			ElementType:         types.StringType,
			MarkdownDescription: "Each tool's id, by its name.",
		},
		"approvals": schema.MapAttribute{
			Computed:            true,
			ElementType:         types.StringType,
			MarkdownDescription: "The reason that a person is shown, by the name of each tool that waits.",
		},
		unaskedWrites: schema.ListAttribute{
			Computed:    true,
			ElementType: types.StringType,
			MarkdownDescription: "The names of the tools that may change data and run without asking anyone, " +
				"always or under a condition, in order.",
		},
		"operations": schema.MapAttribute{
			Computed:    true,
			ElementType: operationType,
			MarkdownDescription: "Where each tool leads, by its name: `method`, `host`, the whole `path`, " +
				"and `inputs_digest`, which changes with its inputs but not with their prose. " +
				"A GraphQL field or an MCP name follows a `#` in the path.",
		},
		"warnings": schema.ListAttribute{
			Computed:            true,
			ElementType:         warningType,
			MarkdownDescription: "The generator's warnings, each with its stable `code`.",
		},
		"described": schema.ObjectAttribute{
			Computed:       true,
			AttributeTypes: describedType.AttrTypes,
			MarkdownDescription: "What became of the source's operations. `hash` changes when any tool does. " +
				"`problem` says why the source could not be read, when the tools are the last good ones. " +
				"It is null when every tool is hand-written.",
		},
	}
}

// preview returns the attributes that a summary gives.
func (s *session) preview(ctx context.Context, summary *api.Summary) attributes {
	operation := operationType.TerraformType(ctx)
	tools := attributes{}
	approvals := attributes{}
	unless := attributes{}
	operations := attributes{}
	unasked := []tftypes.Value{}
	for _, t := range summary.Tools {
		tools[t.Name] = stringValue(t.ID)
		if t.Because != "" {
			approvals[t.Name] = stringValue(oneLine(t.Because))
		}
		if t.Condition != "" {
			unless[t.Name] = stringValue(s.visible(t.Condition))
		}
		if t.WritesUnasked {
			unasked = append(unasked, stringValue(t.Name))
		}
		operations[t.Name] = tftypes.NewValue(operation, attributes{
			"method":        stringValue(oneLine(t.Method)),
			"host":          nullIfEmpty(s.shown(t.Host)),
			"path":          stringValue(s.shown(t.Path)),
			"inputs_digest": stringValue(t.Inputs),
		})
	}
	return attributes{
		about:         stringValue(s.about(summary)),
		conditions:    tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, unless),
		"tools":       tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, tools),
		"approvals":   tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, approvals),
		unaskedWrites: tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, unasked),
		"operations":  tftypes.NewValue(tftypes.Map{ElementType: operation}, operations),
		"warnings":    s.warningsValue(ctx, summary.Warnings),
		"described":   s.describedValue(ctx, summary.Described),
	}
}

// warningsValue leaves out each warning's line, so that text which only moves in a description changes no state.
func (s *session) warningsValue(ctx context.Context, warnings []toolspec.Warning) tftypes.Value {
	elementType := warningType.TerraformType(ctx)
	list := make([]tftypes.Value, len(warnings))
	for i, w := range warnings {
		list[i] = tftypes.NewValue(elementType, attributes{
			"code":        stringValue(oneLine(string(w.Code))),
			"tool":        nullIfEmpty(oneLine(w.Tool)),
			"passed_over": tftypes.NewValue(tftypes.Bool, w.PassedOver),
			"message":     stringValue(s.shown(w.Message)),
			"at":          nullIfEmpty(s.shown(w.At)),
		})
	}
	return tftypes.NewValue(tftypes.List{ElementType: elementType}, list)
}

// ownPort matches this end of a connection in a network error. It differs each time,
// and Terraform wants the same plan again at apply.
var ownPort = regexp.MustCompile(`\S+:\d+->`)

func (s *session) describedValue(ctx context.Context, d *toolspec.Described) tftypes.Value {
	if d == nil {
		return tftypes.NewValue(describedType.TerraformType(ctx), nil)
	}
	number := func(n int) tftypes.Value { return tftypes.NewValue(tftypes.Number, n) }
	return tftypes.NewValue(describedType.TerraformType(ctx), attributes{
		"kind":        stringValue(oneLine(d.Kind)),
		"hash":        stringValue(d.Hash),
		"problem":     nullIfEmpty(s.shown(ownPort.ReplaceAllString(d.Problem, ""))),
		"operations":  number(d.Operations),
		"tools":       number(d.Tools),
		"left_out":    number(d.LeftOut),
		"passed_over": number(d.PassedOver),
	})
}
