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
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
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
	all := map[string]schema.Attribute{
		"definition": schema.DynamicAttribute{Required: true, MarkdownDescription: definitionDoc},
		"format": schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "The format of `json`: one of `" + strings.Join(jsonFormats(), "`, `") + "`. " +
				"The default is `json`.",
		},
		"json": schema.StringAttribute{
			Computed:            true,
			MarkdownDescription: "The tool set, as `spotlight generate --format` writes it.",
		},
	}
	for name, attribute := range previewSchema() {
		all[name] = attribute
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "The tools of a definition, as a preview and as JSON. It needs no workspace and no token.",
		Attributes:          all,
	}
}

func (toolsData) ValidateConfig(
	_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	config := members(req.Config.Raw)
	resp.Diagnostics.Append(checkDefinition(config["definition"])...)
	if format := text(config["format"]); format != "" && !slices.Contains(jsonFormats(), format) {
		detail := fmt.Sprintf("It must be one of %s, not %q.", strings.Join(jsonFormats(), ", "), format)
		resp.Diagnostics.AddAttributeError(path.Root("format"), "Invalid format", detail)
	}
}

func (d toolsData) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	state := members(req.Config.Raw)
	definition := state["definition"]
	set, err := d.generate(ctx, definition)
	if d.generateFailed(&resp.Diagnostics, definition, err) {
		return
	}
	written, err := formatSet(set, cmp.Or(text(state["format"]), "json"))
	if d.generateFailed(&resp.Diagnostics, definition, err) {
		return
	}
	summary, err := api.Summarize(set)
	if d.generateFailed(&resp.Diagnostics, definition, err) {
		return
	}
	report(&resp.Diagnostics, d.warningRemarks(set.Integration, summary.Warnings), isTrue(state["strict"]))
	maps.Copy(state, d.preview(ctx, summary))
	state["json"] = stringValue(escapeUnnormalized(d.redacted(written)))
	resp.State.Raw = tftypes.NewValue(req.Config.Raw.Type(), state)
}

// escapeUnnormalized escapes JSON that Terraform would change by normalizing its Unicode,
// since a name or an enum's value must match the API's exactly.
func escapeUnnormalized(json string) string {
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

func (d toolsData) generate(ctx context.Context, definition tftypes.Value) (*toolspec.Set, error) {
	if d.configUnknown {
		return nil, errConfigUnknown
	}
	data, _ := encodeDefinition(definition, asNull)
	def, err := integration.Parse(data)
	if err != nil {
		return nil, err
	}
	return integration.Generate(ctx, def, d.options(def))
}

func formatSet(set *toolspec.Set, format string) (string, error) {
	writeTo, err := output.Prepare(set, format)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = writeTo(&out)
	return out.String(), err
}
