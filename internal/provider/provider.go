// Package provider is the Terraform provider. Like the command, it is a client of a workspace.
//
// Each resource is a handler in a file of its own, and lifecycle.go makes a handler into a resource of
// Terraform's plugin framework. An integration's plan is in integration_plan.go. The warnings that a plan
// shows are called remarks here, to keep them apart from the generator's warnings, which are one source of them.
package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/workspace"
)

// A spotlightProvider is one configuration of the provider, for one plan or apply.
type spotlightProvider struct {
	version string
	session
}

// newProvider returns a provider, which must be closed.
func newProvider(version string) *spotlightProvider {
	return &spotlightProvider{version: version, session: session{planned: newPlannedSoFar()}}
}

// Serve answers Terraform until it stops the provider.
func Serve(ctx context.Context, version string) error {
	p := newProvider(version)
	newServer := func() tfprotov6.ProviderServer { return newProtocolServer(ctx, p) }
	err := tf6server.Serve("registry.terraform.io/spotlight-tools/spotlight", newServer)
	return errors.Join(err, p.close())
}

// Metadata implements provider.Provider.
func (p *spotlightProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "spotlight"
	resp.Version = p.version
}

// Schema implements provider.Provider.
func (*spotlightProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Turns API descriptions into tools for agents, " +
			"and shows in the plan which tools there are and which wait for a person. " +
			"With neither `url` nor `token`, it uses the same embedded workspace as the `spotlight` command.",
		Attributes: map[string]schema.Attribute{
			"url": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The workspace's server. The default is `SPOTLIGHT_URL`.",
			},
			"token": schema.StringAttribute{
				Optional:            true,
				Sensitive:           true,
				MarkdownDescription: "A person's token for the server. The default is `SPOTLIGHT_TOKEN`.",
			},
			"headers": schema.MapAttribute{
				Optional:    true,
				Sensitive:   true,
				ElementType: types.MapType{ElemType: types.StringType},
				MarkdownDescription: "Headers for reading private descriptions, by `host` or `host:port`. " +
					"They go to that origin alone, and never enter state or the workspace's store.",
			},
			"allow_hosts": schema.ListAttribute{
				Optional:    true,
				ElementType: types.StringType,
				MarkdownDescription: "Hosts that references and redirects may reach, " +
					"beside those that a definition names. A server has its own list.",
			},
		},
	}
}

// Configure implements provider.Provider. It does not reach the workspace, since spotlight_tools needs none.
func (p *spotlightProvider) Configure(
	ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse,
) {
	p.configUnknown = !req.Config.Raw.IsFullyKnown()
	if p.configUnknown {
		return
	}
	var config struct {
		URL        types.String                  `tfsdk:"url"`
		Token      types.String                  `tfsdk:"token"`
		Headers    map[string]map[string]*string `tfsdk:"headers"`
		AllowHosts []string                      `tfsdk:"allow_hosts"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	p.settings = workspace.FromEnvironment()
	p.settings.URL = cmp.Or(strings.TrimSpace(config.URL.ValueString()), p.settings.URL)
	p.settings.Token = cmp.Or(strings.TrimSpace(config.Token.ValueString()), p.settings.Token)
	p.settings.Team = "" // each resource names its own team
	p.allowHosts = config.AllowHosts
	p.headers = readHeaders(config.Headers, &resp.Diagnostics)
}

// readHeaders checks the provider's headers attribute, and leaves out the values that are null.
func readHeaders(byHost map[string]map[string]*string, diags *diag.Diagnostics) headers {
	all := headers{}
	for host, given := range byHost {
		if !httpguts.ValidHostHeader(host) || host == "" || strings.Contains(host, "*") {
			diags.AddAttributeError(path.Root("headers"), "Invalid host",
				"Each key is a host or host:port, without a scheme, path or pattern.")
		}
		for name, value := range given {
			if value == nil {
				continue
			}
			trimmed := strings.TrimSpace(*value)
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(trimmed) {
				diags.AddAttributeError(path.Root("headers"), "Invalid header",
					"A header's name or value holds a character that HTTP does not allow.")
			}
			all.add(host, name, trimmed)
		}
	}
	return all
}

// Resources implements provider.Provider.
func (p *spotlightProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		newTeamResource(&p.session).factory,
		// This one only validates and imports. Each request to read, plan or apply gets its own from protocolServer.
		newIntegrationResource(&p.session, nil).factory,
		newSecretResource(&p.session).factory,
		newLineResource(&p.session).factory,
		newHookResource(&p.session).factory,
		newProfileResource(&p.session).factory,
	}
}

// DataSources implements provider.Provider.
func (p *spotlightProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return toolsData{session: &p.session} },
		func() datasource.DataSource { return teamData{session: &p.session} },
	}
}
