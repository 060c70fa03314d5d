package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/agent/proxy"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// proxies holds one for each server that has secrets, by the server's name.
type proxies map[string]*proxy.Proxy

// startProxies starts none for a run without secrets. getenv reads the run's environment.
func (j Job) startProxies(ctx context.Context, run *api.Run, getenv func(string) string) (proxies, error) {
	if len(run.Profile.Secrets()) == 0 {
		return nil, nil
	}
	grants, err := j.Client.Grants(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	client, err := apiclient.Remote(j.URL, run.Token) // over a socket even when embedded, so that answers can flow
	if err != nil {
		return nil, err
	}
	started := proxies{}
	for _, server := range run.Profile.MCPServers {
		i := slices.IndexFunc(grants, func(g api.Grant) bool { return g.Server == server.Name })
		if i < 0 {
			continue
		}
		p, err := proxy.Start(client, grants[i], func(name string) string {
			if value, set := server.Env[name]; set && !refersToSecret(server, name) {
				return value
			}
			return getenv(name)
		})
		if err != nil {
			started.close()
			return nil, fmt.Errorf("cannot start the proxy for the server %s: %w", server.Name, err)
		}
		started[server.Name] = p
	}
	return started, nil
}

func (all proxies) standIn(server, secret string) string { return all[server].StandIn(secret) }

func (all proxies) env(server harness.Server) map[string]string {
	if p := all[server.Name]; p != nil {
		return p.Env
	}
	return nil
}

func (all proxies) close() {
	for _, p := range all {
		_ = p.Close() // at worst, some public certificates are left
	}
}

func refersToSecret(server harness.Server, variable string) bool {
	name := api.SecretName(server.Env[variable])
	return name != server.Env[variable] && slices.Contains(server.Secrets(), name)
}
