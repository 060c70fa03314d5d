package provider

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// What spotlight_integration and spotlight_tools both say of their attributes.
const (
	definitionDoc = "The definition, as an object with the same keys as in YAML. Relative paths start in the working directory."
	strictDoc     = "Whether a warning fails the plan. The list of changes that are not sensitive never does."
	toolsDoc      = "Each tool's id, by its name."
	approvalsDoc  = "The reason that a person is shown, by the name of each tool that waits."
	unaskedDoc    = "The names of the tools that may change data and run without asking anyone, in order."
	operationsDoc = "Where each tool leads, by its name: `method`, `host`, the whole `path`, and `inputs_digest`, which changes with its inputs but not with their prose. " +
		"A GraphQL field or an MCP name follows a `#` in the path."
	warningsDoc  = "The generator's warnings, each with its stable `code`."
	describedDoc = "What became of the source's operations. `hash` changes when any tool does. `problem` says why the source could not be read, " +
		"when the tools are the last good ones. It is null when every tool is hand-written."
)

const unaskedWrites = "unasked_writes"

var (
	operationType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"method": types.StringType, "host": types.StringType, "path": types.StringType, "inputs_digest": types.StringType,
	}}
	warningType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"code": types.StringType, "tool": types.StringType, "passed_over": types.BoolType, "message": types.StringType, "at": types.StringType,
	}}
	describedType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"kind": types.StringType, "hash": types.StringType, "problem": types.StringType,
		"operations": types.Int64Type, "tools": types.Int64Type, "left_out": types.Int64Type, "passed_over": types.Int64Type,
	}}
)

// attributes holds some of a resource's, by name.
type attributes = map[string]tftypes.Value

// preview returns the attributes that a summary gives.
func (s *session) preview(ctx context.Context, summary *api.Summary) attributes {
	operation, warning := operationType.TerraformType(ctx), warningType.TerraformType(ctx)
	tools, approvals, operations := attributes{}, attributes{}, attributes{}
	unasked := []tftypes.Value{}
	for _, t := range summary.Tools {
		if t.WritesUnasked {
			unasked = append(unasked, stringValue(t.Name))
		}
		if tools[t.Name] = stringValue(t.ID); t.Because != "" {
			approvals[t.Name] = stringValue(plain(t.Because))
		}
		operations[t.Name] = tftypes.NewValue(operation, attributes{
			"method": stringValue(plain(t.Method)), "host": nullIfEmpty(s.shown(t.Host)), "path": stringValue(s.shown(t.Path)), "inputs_digest": stringValue(t.Inputs),
		})
	}
	warnings := make([]tftypes.Value, len(summary.Warnings))
	for i, w := range summary.Warnings {
		warnings[i] = tftypes.NewValue(warning, attributes{
			"code": stringValue(plain(string(w.Code))), "tool": nullIfEmpty(plain(w.Tool)), "passed_over": tftypes.NewValue(tftypes.Bool, w.PassedOver),
			"message": stringValue(s.shown(w.Message)), "at": nullIfEmpty(s.shown(w.At)),
		})
	}
	return attributes{
		"tools":       tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, tools),
		"approvals":   tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, approvals),
		unaskedWrites: tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, unasked),
		"operations":  tftypes.NewValue(tftypes.Map{ElementType: operation}, operations),
		"warnings":    tftypes.NewValue(tftypes.List{ElementType: warning}, warnings),
		"described":   s.described(ctx, summary.Described),
	}
}

// ownPort matches this end of a connection in a network error. It differs each time,
// and Terraform wants the same plan again at apply.
var ownPort = regexp.MustCompile(`\S+:\d+->`)

func (s *session) described(ctx context.Context, d *toolspec.Described) tftypes.Value {
	if d == nil {
		return tftypes.NewValue(describedType.TerraformType(ctx), nil)
	}
	number := func(n int) tftypes.Value { return tftypes.NewValue(tftypes.Number, n) }
	return tftypes.NewValue(describedType.TerraformType(ctx), attributes{
		"kind": stringValue(plain(d.Kind)), "hash": stringValue(d.Hash), "problem": nullIfEmpty(s.shown(ownPort.ReplaceAllString(d.Problem, ""))),
		"operations": number(d.Operations), "tools": number(d.Tools), "left_out": number(d.LeftOut), "passed_over": number(d.PassedOver),
	})
}
