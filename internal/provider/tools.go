package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// toolsData is spotlight_tools, which generates here and needs no workspace.
type toolsData struct{ *session }

func jsonFormats() []string {
	return slices.DeleteFunc(output.Formats(), func(format string) bool { return format == "html" })
}

func (toolsData) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "spotlight_tools"
}

func (toolsData) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The tools of a definition, as a preview and as JSON. It needs no workspace and no token.",
		Attributes: map[string]schema.Attribute{
			"definition": schema.DynamicAttribute{Required: true, MarkdownDescription: definitionDoc},
			"strict":     schema.BoolAttribute{Optional: true, MarkdownDescription: strictDoc},
			"format": schema.StringAttribute{Optional: true,
				MarkdownDescription: "The format of `json`: one of `" + strings.Join(jsonFormats(), "`, `") + "`. The default is `json`."},
			"json":       schema.StringAttribute{Computed: true, MarkdownDescription: "The tool set, as `spotlight generate --format` writes it."},
			"tools":      schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: toolsDoc},
			"approvals":  schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: approvalsDoc},
			"operations": schema.MapAttribute{Computed: true, ElementType: operationType, MarkdownDescription: operationsDoc},
			"warnings":   schema.ListAttribute{Computed: true, ElementType: warningType, MarkdownDescription: warningsDoc},
			"described":  schema.ObjectAttribute{Computed: true, AttributeTypes: describedType.AttrTypes, MarkdownDescription: describedDoc},

			unaskedWrites: schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: unaskedDoc},
		},
	}
}

func (toolsData) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	config := members(req.Config.Raw)
	resp.Diagnostics.Append(checkDefinition(config["definition"])...)
	if format := text(config["format"]); format != "" && !slices.Contains(jsonFormats(), format) {
		resp.Diagnostics.AddAttributeError(path.Root("format"), "Invalid format", fmt.Sprintf("It must be one of %s, not %q.", strings.Join(jsonFormats(), ", "), format))
	}
}

func (d toolsData) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	state := members(req.Config.Raw)
	id, summary, written, err := d.generate(ctx, state["definition"], cmp.Or(text(state["format"]), "json"))
	if d.generateFailed(&resp.Diagnostics, state["definition"], err) {
		return
	}
	report(&resp.Diagnostics, d.warningRemarks(id, summary.Warnings), isTrue(state["strict"]))
	maps.Copy(state, d.preview(ctx, summary))
	state["json"] = stringValue(keptExact(d.redacted(written)))
	resp.State.Raw = tftypes.NewValue(req.Config.Raw.Type(), state)
}

// keptExact escapes JSON that Terraform would change by normalizing it, since a name or an enum's value must match the API's.
func keptExact(json string) string {
	if norm.NFC.IsNormalString(json) {
		return json
	}
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(json)) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return string(escaped)
}

func (d toolsData) generate(ctx context.Context, definition tftypes.Value, format string) (id string, summary *api.Summary, written string, err error) {
	if d.unsettled {
		return "", nil, "", errUnsettled
	}
	data, _ := encodeDefinition(definition, asNull)
	def, err := integration.Parse(data)
	if err != nil {
		return "", nil, "", err
	}
	set, err := integration.Generate(ctx, def, d.options(def))
	if err != nil {
		return "", nil, "", err
	}
	var out strings.Builder
	write, err := output.Prepare(set, format)
	if err == nil {
		err = write(&out)
	}
	if err == nil {
		summary, err = api.Summarize(set)
	}
	return set.Integration, summary, out.String(), err
}
