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

// proxies holds a proxy for each server that has secrets, by the server's name.
type proxies map[string]*proxy.Proxy

// startProxies starts a proxy for each of the run's servers that has secrets. getenv reads the run's environment.
func (j Job) startProxies(ctx context.Context, run *api.Run, getenv func(string) string) (proxies, error) {
	if len(run.Profile.Secrets()) == 0 {
		return nil, nil
	}
	grants, err := j.Client.Grants(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	// Even an embedded workspace is reached over a socket, so that answers can be streamed.
	client, err := apiclient.Remote(j.URL, run.Token)
	if err != nil {
		return nil, err
	}
	started := proxies{}
	for _, server := range run.Profile.MCPServers {
		i := slices.IndexFunc(grants, func(g api.Grant) bool { return g.Server == server.Name })
		if i < 0 {
			continue
		}
		p, err := proxy.Start(client, grants[i], serverGetenv(server, getenv))
		if err != nil {
			started.close()
			return nil, fmt.Errorf("cannot start the proxy for the server %s: %w", server.Name, err)
		}
		started[server.Name] = p
	}
	return started, nil
}

// serverGetenv reads the environment that a server would have without a proxy: its plain variables over the run's.
func serverGetenv(server harness.Server, getenv func(string) string) func(string) string {
	return func(name string) string {
		value, set := server.Env[name]
		if set && !refersToSecret(server, name) {
			return value
		}
		return getenv(name)
	}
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
		_ = p.Close() // At worst, some public certificates are left on disk.
	}
}

func refersToSecret(server harness.Server, variable string) bool {
	name := api.SecretName(server.Env[variable])
	return name != server.Env[variable] && slices.Contains(server.Secrets(), name)
}
