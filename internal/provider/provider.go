// Package provider is the Terraform provider. Like the command, it is a client of a workspace.
package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Provider is one configuration of the provider, for one plan or apply.
type Provider struct {
	version string
	session
}

// New returns a provider. Close it when done.
func New(version string) *Provider {
	return &Provider{version: version, session: session{
		offers:   map[address]api.Offer{},
		changing: map[address]bool{},
		unasked:  map[address][]string{},
		relying:  map[address][]api.Line{},
	}}
}

// Serve answers Terraform until it stops the provider.
func Serve(ctx context.Context, version string) error {
	p := New(version)
	err := tf6server.Serve("registry.terraform.io/spotlight-tools/spotlight", func() tfprotov6.ProviderServer { return newProtocol(ctx, p) })
	return errors.Join(err, p.Close())
}

// Metadata implements provider.Provider.
func (p *Provider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "spotlight", p.version
}

// Schema implements provider.Provider.
func (*Provider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Turns API descriptions into tools for agents, and shows in the plan which tools there are and which wait for a person. " +
			"With neither `url` nor `token`, it uses the same embedded workspace as the `spotlight` command.",
		Attributes: map[string]schema.Attribute{
			"url":   schema.StringAttribute{Optional: true, MarkdownDescription: "The workspace's server. The default is `SPOTLIGHT_URL`."},
			"token": schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "A person's token for the server. The default is `SPOTLIGHT_TOKEN`."},
			"headers": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.MapType{ElemType: types.StringType},
				MarkdownDescription: "Headers for reading private descriptions, by `host` or `host:port`. They go to that origin alone, and never enter state or the workspace's store."},
			"allow_hosts": schema.ListAttribute{Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Hosts that references and redirects may reach, beside those that a definition names. A server has its own list."},
		},
	}
}

// Configure implements provider.Provider. It reaches no workspace, since spotlight_tools needs none.
func (p *Provider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if p.unsettled = !req.Config.Raw.IsFullyKnown(); p.unsettled {
		return
	}
	var config struct {
		URL        types.String                  `tfsdk:"url"`
		Token      types.String                  `tfsdk:"token"`
		Headers    map[string]map[string]*string `tfsdk:"headers"`
		AllowHosts []string                      `tfsdk:"allow_hosts"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	p.settings, p.allowHosts, p.headers = workspace.FromEnvironment(), config.AllowHosts, headers{}
	p.settings.URL = cmp.Or(strings.TrimSpace(config.URL.ValueString()), p.settings.URL)
	p.settings.Token = cmp.Or(strings.TrimSpace(config.Token.ValueString()), p.settings.Token)
	p.settings.Team = "" // each resource names its own
	for host, given := range config.Headers {
		if !httpguts.ValidHostHeader(host) || host == "" || strings.Contains(host, "*") {
			resp.Diagnostics.AddAttributeError(path.Root("headers"), "Invalid host", "Each key is a host or host:port, without a scheme, path or pattern.")
		}
		for name, value := range given {
			if value == nil {
				continue
			}
			trimmed := strings.TrimSpace(*value)
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(trimmed) {
				resp.Diagnostics.AddAttributeError(path.Root("headers"), "Invalid header", "A header's name or value holds a character that HTTP does not allow.")
			}
			p.headers.add(host, name, trimmed)
		}
	}
}

// Resources implements provider.Provider.
func (p *Provider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return teamResource{&p.session} },
		func() resource.Resource { return integrationResource{&p.session} },
		func() resource.Resource { return secretResource{&p.session} },
		func() resource.Resource { return lineResource{&p.session} },
		func() resource.Resource { return hookResource{&p.session} },
		func() resource.Resource { return profileResource{&p.session} },
	}
}

// DataSources implements provider.Provider.
func (p *Provider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return toolsData{&p.session} },
		func() datasource.DataSource { return teamData{&p.session} },
	}
}
