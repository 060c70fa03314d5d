package server

import (
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A route is one endpoint. The API's description is written from these.
type route struct {
	// pattern is as http.ServeMux takes it, and query names its parameters.
	pattern, query string
	id, summary    string
	access
	handler
}

func (r route) split() (method, path string) {
	method, path, _ = strings.Cut(r.pattern, " ")
	return method, path
}

// routes is every endpoint, with who may use it.
func (s *server) routes() []route {
	var (
		anyone     = access{open: true}
		read       = access{scopes: []api.Scope{api.ScopeRead}}
		call       = access{scopes: []api.Scope{api.ScopeCall}}
		configure  = access{scopes: []api.Scope{api.ScopeConfigure}}
		secrets    = access{scopes: []api.Scope{api.ScopeSecrets}}
		journal    = access{scopes: []api.Scope{api.ScopeCall, api.ScopeApprove}}
		connect    = access{scopes: []api.Scope{api.ScopeCall, api.ScopeSecrets}}
		administer = access{scopes: configure.scopes, also: api.ScopeAdmin}
		watch      = access{scopes: configure.scopes, also: api.ScopeSecrets} // a hook holds a secret, and is told of every call

		small  = atMost(4 << 10)
		body   = atMost(s.MaxBody)
		source = s.largestSource
	)
	return []route{
		{"GET /healthz", "", "getHealth", "Says whether the server can reach its database.", anyone, gives(s.health)},
		{"GET /v1/openapi.json", "", "getDescription", "Gives this description.", anyone, gives(s.description)},
		{"POST /v1/session", "", "signIn", "Trades a sign-in link's code for a token, once.", anyone, takes(small, s.signIn)},
		{"DELETE /v1/session", "", "signOut", "Revokes the token that is shown.", read, gives(s.signOut)},
		{"GET /v1/me", "", "getCaller", "Says who the caller is.", anyCaller, gives(me)},
		{"GET /v1/workspace", "", "getWorkspace", "Gives the workspace's identity.", read, gives(s.identity)},

		{"POST /v1/integrations", "", "applyIntegration", "Applies a definition or a saved tool set.", configure, takes(source, s.apply)},
		{"GET /v1/integrations", "", "listIntegrations", "Lists integrations.", read, gives(s.integrations)},
		{"GET /v1/integrations/{id}", "", "getIntegration", "Gives an integration.", read, gives(s.integration)},
		{"DELETE /v1/integrations/{id}", "", "removeIntegration", "Removes an integration, and voids its waiting calls.", configure, gives(s.removeIntegration)},
		{"GET /v1/integrations/{id}/summary", "", "getSummary", "Summarises an integration's tools.", read, gives(s.summary)},
		{"GET /v1/integrations/{id}/definition", "", "getDefinition", "Gives an integration's definition.", read, gives(s.definition)},
		{"POST /v1/plans", "", "plan", "Says what applying a definition would do.", read, takes(source, s.plan)},
		{"POST /v1/plans/apply", "", "applyPlan", "Applies a definition as it was planned.", configure, takes(source, s.applyPlan)},

		{"GET /v1/changes", "before limit", "listChanges", "Lists changes to the configuration, the newest first.", read, gives(s.changes)},

		{"GET /v1/secrets", "", "listSecrets", "Lists secrets, without their values.", read, gives(s.secrets)},
		{"PUT /v1/secrets/{name}", "", "setSecret", "Sets a secret.", secrets, takes(body, s.setSecret)},
		{"DELETE /v1/secrets/{name}", "force", "removeSecret", "Removes a secret.", secrets, gives(s.removeSecret)},

		{"GET /v1/connections", "", "listConnections", "Lists the accounts that the caller's calls use.", read, gives(s.connections)},
		{"POST /v1/integrations/{id}/connection", "", "beginConnection", "Says where to sign in. The team's account needs secrets, and one's own call.", connect, takes(small, s.beginConnection)},
		{"POST /v1/connections", "", "finishConnection", "Connects an account, given its callback and the token that began it.", connect, takes(atMost(64<<10), s.finishConnection)},
		{"DELETE /v1/integrations/{id}/connection", "", "disconnect", "Removes the account that the caller's calls use.", connect, gives(s.disconnect)},
		{"GET " + clientDocumentPath, "", "getClientDocument", "Gives the server's OAuth client ID document.", anyone, gives(s.clientDocument)},

		{"GET /v1/tools", "integration name", "listTools", "Lists tools, without their schemas.", anyCaller, gives(s.outlines)},
		{"GET /v1/search", "query integration limit", "searchTools", "Finds tools by what they do, the best match first.", anyCaller, gives(s.search)},
		{"GET /v1/tools/{id}", "", "getTool", "Gives a whole tool.", anyCaller, gives(s.tool)},
		{"POST /v1/previews", "", "previewCall", "Says what a call would do.", journal.orRun(), takes(body, s.preview)},
		{"POST /v1/calls", "", "callTool", "Calls a tool, or holds the call for a person.", call.orRun(), takes(body, s.call)},
		{"GET /v1/calls", "tool state decision caller run for since before limit", "listCalls", "Reads the journal, the newest first.", journal.orRun(), gives(s.calls)},
		{"GET /v1/calls/{id}", "wait", "getCall", "Gives a call, and can wait for its end.", journal.orRun(), gives(s.await)},
		{"POST /v1/calls/{id}/approval", "", "approveCall", "Sends a waiting call. Without approve, only one that is put to the caller.", journal, takes(body, s.approve)},
		{"POST /v1/calls/{id}/dismissal", "", "dismissCall", "Ends a waiting call unsent. Without approve, only one that is put to the caller.", journal, takes(body, s.dismiss)},
		{"GET /v1/rules", "integration", "listRules", "Lists the caller's rule for each tool that acts with their account.", read, gives(s.rules)},
		{"PUT /v1/rules/{id}", "", "setRule", "Stores the caller's rule for a tool.", journal, takes(small, s.setRule)},

		{"GET /v1/lines", "", "listLines", "Lists lines with their stations.", read, gives(s.lines)},
		{"GET /v1/lines/{key}", "", "getLine", "Gives a line.", read, gives(s.line)},
		{"PUT /v1/lines/{key}", "new", "setLine", "Stores a line with all its stations.", configure, takes(body, s.putLine)},
		{"DELETE /v1/lines/{key}", "", "removeLine", "Removes a line.", configure, gives(s.removeLine)},
		{"PUT /v1/lines/{key}/stations/{station}", "", "setStation", "Stores one station, whose tools may be patterns.", configure, takes(body, s.putStation)},
		{"DELETE /v1/lines/{key}/stations/{station}", "", "removeStation", "Removes one station.", configure, gives(s.removeStation)},

		{"GET /v1/hooks", "", "listHooks", "Lists hooks, and how each is keeping up.", read, gives(s.hooks)},
		{"GET /v1/hooks/{key}", "", "getHook", "Gives a hook, without its secret or the whole of its URL.", read, gives(s.hook)},
		{"PUT /v1/hooks/{key}", "new", "setHook", "Stores a hook.", watch, takes(body, s.putHook)},
		{"DELETE /v1/hooks/{key}", "", "removeHook", "Removes a hook, with its pending events.", configure, gives(s.removeHook)},

		{"GET /v1/profiles", "", "listProfiles", "Lists harness profiles.", read, gives(s.profiles)},
		{"GET /v1/profiles/{key}", "", "getProfile", "Gives a harness profile.", read, gives(s.profile)},
		{"PUT /v1/profiles/{key}", "new", "setProfile", "Stores a harness profile, and gives its warnings.", configure, s.takesProfile()},
		{"DELETE /v1/profiles/{key}", "", "removeProfile", "Removes a harness profile that no station names.", configure, gives(s.removeProfile)},

		{"POST /v1/runs", "", "startRun", "Starts a run, and gives its token.", call, takes(body, s.startRun)},
		{"GET /v1/runs", "", "listRuns", "Lists the latest runs.", journal, gives(s.runs)},
		{"POST /v1/runs/{id}/lease", "", "renewRun", "Renews a run's lease.", call, gives(s.renewRun)},
		{"DELETE /v1/runs/{id}", "", "endRun", "Ends a run's token.", journal, gives(s.endRun)},
		{"POST /v1/runs/{id}/grants", "", "grantStandIns", "Makes stand-ins for the secrets of a run's MCP servers, with a ticket for each server.", call, gives(s.grants)},
		{"POST /v1/relay", "", "relay", "Sends an MCP server's request with its secrets, and redacts the answer. It takes a ticket too.", access{runs: true}, s.relays()},
		{"POST /v1/asks", "", "ask", "Judges a harness's request for permission, or holds it for a person.", access{runs: true}, takes(body, s.ask)},
		{"PUT /v1/asks/{id}/lease", "", "awaitAsk", "Keeps a request for permission waiting, and gives it when it ends or after a while.", access{runs: true}, gives(s.awaitAsk)},
		{"DELETE /v1/asks/{id}", "", "withdrawAsk", "Voids a request for permission that still waits.", access{runs: true}, gives(s.withdrawAsk)},

		{"GET /v1/teams", "", "listTeams", "Lists the teams that the caller can act in.", read, gives(s.teams)},
		{"PUT /v1/teams/{key}", "new", "setTeam", "Stores a team.", administer, takes(small, s.putTeam)},
		{"DELETE /v1/teams/{key}", "", "removeTeam", "Removes a team that holds only its journal.", administer, gives(s.removeTeam)},
		{"GET /v1/people", "", "listPeople", "Lists the team's people.", read, gives(s.people)},
		{"PUT /v1/people/{name}", "new", "setPerson", "Stores a person.", administer, takes(small, s.putPerson)},
		{"DELETE /v1/people/{name}", "", "removePerson", "Removes a person, with their tokens.", administer, gives(s.removePerson)},
		{"POST /v1/people/{name}/links", "", "createLink", "Makes the code of a sign-in link. One for another person needs admin and configure.", read, gives(s.link)},
		{"GET /v1/tokens", "", "listTokens", "Lists the caller's tokens or, with admin, the team's.", read, gives(s.tokens)},
		{"POST /v1/tokens", "", "createToken", "Makes a token with no more than the caller has.", read, takes(small, s.createToken)},
		{"DELETE /v1/tokens/{id}", "", "revokeToken", "Revokes a token that has no more than the caller has, with all that came from it.", read, gives(s.revokeToken)},
	}
}
