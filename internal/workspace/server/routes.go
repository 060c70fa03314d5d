package server

import (
	"slices"
	"strings"
	"time"
)

// A route is one endpoint. The API's description is written from these.
type route struct {
	// pattern is as http.ServeMux takes it.
	pattern string
	// query names the parameters that the route reads.
	query []string
	// id is the operation's ID in the description. The method that handles the route is named after it.
	id      string
	summary string
	access  access
	handler handler
	// queue is how long a large request waits for memory, if that is longer than a call does.
	queue time.Duration
	// plans says that a caller without configure can have only a few such requests at once.
	plans bool
}

func (r route) methodAndPath() (method, path string) {
	method, path, _ = strings.Cut(r.pattern, " ")
	return method, path
}

// routes returns every endpoint, with who may use it.
func (s *server) routes() []route {
	return slices.Concat(
		sessionRoutes(s),
		integrationRoutes(s),
		secretRoutes(s),
		connectionRoutes(s),
		callRoutes(s),
		lineRoutes(s),
		hookRoutes(s),
		profileRoutes(s),
		runRoutes(s),
		teamRoutes(s),
	)
}

func sessionRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /healthz",
			id:      "getHealth",
			summary: "Says whether the server can reach its database.",
			access:  anyone,
			handler: withoutBody(s.getHealth),
		},
		{
			pattern: "GET /v1/openapi.json",
			id:      "getDescription",
			summary: "Gives this description.",
			access:  anyone,
			handler: withoutBody(s.getDescription),
		},
		{
			pattern: "POST /v1/session",
			id:      "signIn",
			summary: "Trades a sign-in link's code for a token, once.",
			access:  anyone,
			handler: withBody(smallLimit, s.signIn),
		},
		{
			pattern: "DELETE /v1/session",
			id:      "signOut",
			summary: "Revokes the token that is shown.",
			access:  mayRead,
			handler: withoutBody(s.signOut),
		},
		{
			pattern: "GET /v1/me",
			id:      "getCaller",
			summary: "Says who the caller is.",
			access:  anyCaller,
			handler: withoutBody(getCaller),
		},
		{
			pattern: "GET /v1/workspace",
			id:      "getWorkspace",
			summary: "Gives the workspace's identity.",
			access:  mayRead,
			handler: withoutBody(s.getWorkspace),
		},
	}
}

func integrationRoutes(s *server) []route {
	return []route{
		{
			pattern: "POST /v1/integrations",
			id:      "applyIntegration",
			summary: "Applies a definition or a saved tool set.",
			access:  mayConfigure,
			handler: withBody(s.largestSource, s.applyIntegration),
			queue:   sourceQueue,
		},
		{
			pattern: "GET /v1/integrations",
			id:      "listIntegrations",
			summary: "Lists integrations.",
			access:  mayRead,
			handler: withoutBody(s.listIntegrations),
		},
		{
			pattern: "GET /v1/integrations/{id}",
			id:      "getIntegration",
			summary: "Gives an integration.",
			access:  mayRead,
			handler: withoutBody(s.getIntegration),
		},
		{
			pattern: "DELETE /v1/integrations/{id}",
			id:      "removeIntegration",
			summary: "Removes an integration, and voids its waiting calls.",
			access:  mayConfigure,
			handler: withoutBody(s.removeIntegration),
		},
		{
			pattern: "GET /v1/integrations/{id}/summary",
			id:      "getSummary",
			summary: "Summarises an integration's tools.",
			access:  mayRead,
			handler: withoutBody(s.getSummary),
		},
		{
			pattern: "GET /v1/integrations/{id}/definition",
			id:      "getDefinition",
			summary: "Gives an integration's definition.",
			access:  mayRead,
			handler: withoutBody(s.getDefinition),
		},
		{
			pattern: "POST /v1/plans",
			id:      "plan",
			summary: "Says what applying a definition would do.",
			access:  mayRead,
			handler: withBody(s.largestSource, s.plan),
			queue:   sourceQueue,
			plans:   true,
		},
		{
			pattern: "POST /v1/plans/apply",
			id:      "applyPlan",
			summary: "Applies a definition as it was planned.",
			access:  mayConfigure,
			handler: withBody(s.largestSource, s.applyPlan),
			queue:   sourceQueue,
		},
		{
			pattern: "GET /v1/changes",
			query:   []string{"before", "limit"},
			id:      "listChanges",
			summary: "Lists changes to the configuration, the newest first.",
			access:  mayRead,
			handler: withoutBody(s.listChanges),
		},
	}
}

func secretRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /v1/secrets",
			id:      "listSecrets",
			summary: "Lists secrets, without their values.",
			access:  mayRead,
			handler: withoutBody(s.listSecrets),
		},
		{
			pattern: "PUT /v1/secrets/{name}",
			id:      "setSecret",
			summary: "Sets a secret.",
			access:  maySetSecrets,
			handler: withBody(atMost(s.MaxBody), s.setSecret),
		},
		{
			pattern: "DELETE /v1/secrets/{name}",
			query:   []string{"force"},
			id:      "removeSecret",
			summary: "Removes a secret.",
			access:  maySetSecrets,
			handler: withoutBody(s.removeSecret),
		},
	}
}

func connectionRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /v1/connections",
			id:      "listConnections",
			summary: "Lists the accounts that the caller's calls use.",
			access:  mayRead,
			handler: withoutBody(s.listConnections),
		},
		{
			pattern: "POST /v1/integrations/{id}/connection",
			id:      "beginConnection",
			summary: "Says where to sign in. The team's account needs secrets, and one's own call.",
			access:  mayCallOrSetSecrets,
			handler: withBody(smallLimit, s.beginConnection),
		},
		{
			pattern: "POST /v1/connections",
			id:      "finishConnection",
			summary: "Connects an account, given its callback and the token that began it.",
			access:  mayCallOrSetSecrets,
			handler: withBody(atMost(maxCallback), s.finishConnection),
		},
		{
			pattern: "DELETE /v1/integrations/{id}/connection",
			id:      "disconnect",
			summary: "Removes the account that the caller's calls use.",
			access:  mayCallOrSetSecrets,
			handler: withoutBody(s.disconnect),
		},
		{
			pattern: "GET " + clientDocumentPath,
			id:      "getClientDocument",
			summary: "Gives the server's OAuth client ID document.",
			access:  anyone,
			handler: withoutBody(s.getClientDocument),
		},
	}
}

func callRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /v1/tools",
			query:   []string{"integration", "name"},
			id:      "listTools",
			summary: "Lists tools, without their schemas.",
			access:  anyCaller,
			handler: withoutBody(s.listTools),
		},
		{
			pattern: "GET /v1/search",
			query:   []string{"query", "integration", "limit"},
			id:      "searchTools",
			summary: "Finds tools by what they do, the best match first.",
			access:  anyCaller,
			handler: withoutBody(s.searchTools),
		},
		{
			pattern: "GET /v1/tools/{id}",
			query:   []string{"uncut"},
			id:      "getTool",
			summary: "Gives a whole tool. With uncut=true, its schema has all that was cut out of it.",
			access:  anyCaller,
			handler: withoutBody(s.getTool),
		},
		{
			pattern: "POST /v1/previews",
			id:      "previewCall",
			summary: "Says what a call would do.",
			access:  mayCallOrApprove.orRun(),
			handler: withBody(atMost(s.MaxBody), s.previewCall),
		},
		{
			pattern: "POST /v1/calls",
			id:      "callTool",
			summary: "Calls a tool, or holds the call for a person.",
			access:  mayCall.orRun(),
			handler: withBody(atMost(s.MaxBody), s.callTool),
		},
		{
			pattern: "GET /v1/calls",
			query: []string{
				"tool", "state", "decision", "caller", "run", "for", "words", "since", "before", "after", "order", "limit",
			},
			id:      "listCalls",
			summary: "Reads the journal, the newest first unless the order is oldest.",
			access:  mayCallOrApprove.orRun(),
			handler: withoutBody(s.listCalls),
		},
		{
			pattern: "GET /v1/calls/{id}",
			query:   []string{"wait"},
			id:      "getCall",
			summary: "Gives a call, and can wait for its end.",
			access:  mayCallOrApprove.orRun(),
			handler: withoutBody(s.getCall),
		},
		{
			pattern: "GET /v1/calls/{id}/contents",
			id:      "listContents",
			summary: "Decodes the files and the base64 among a call's inputs.",
			access:  mayCallOrApprove,
			handler: withoutBody(s.listContents),
		},
		{
			pattern: "POST /v1/prunings",
			id:      "pruneJournal",
			summary: "Removes the calls that ended before a time.",
			access:  mayAdminister,
			handler: withBody(smallLimit, s.pruneJournal),
		},
		{
			pattern: "GET /v1/inbox",
			id:      "tallyInbox",
			summary: "Counts the calls that wait in the caller's inbox, by run, caller and tool.",
			access:  mayCallOrApprove,
			handler: withoutBody(s.tallyInbox),
		},
		{
			pattern: "GET /v1/progress/{key}",
			query:   []string{"after", "wait"},
			id:      "getProgress",
			summary: "Gives an MCP server's progress with the caller's own call, by its id or its watch key.",
			access:  mayCall.orRun(),
			handler: withoutBody(s.getProgress),
		},
		{
			pattern: "GET /v1/instructions",
			id:      "listInstructions",
			summary: "Gives what the MCP servers behind the caller's tools say of how to use them.",
			access:  mayRead.orRun(),
			handler: withoutBody(s.listInstructions),
		},
		{
			pattern: "POST /v1/calls/{id}/approval",
			id:      "approveCall",
			summary: "Sends a waiting call. Without approve, only one that is put to the caller.",
			access:  mayCallOrApprove,
			handler: withBody(atMost(s.MaxBody), s.approveCall),
		},
		{
			pattern: "POST /v1/calls/{id}/dismissal",
			id:      "dismissCall",
			summary: "Ends a waiting call unsent. Without approve, only one that is put to the caller.",
			access:  mayCallOrApprove,
			handler: withBody(atMost(s.MaxBody), s.dismissCall),
		},
		{
			pattern: "POST /v1/dismissals",
			id:      "dismissCalls",
			summary: "Ends many waiting calls unsent: those with the ids, or those in the inbox that the filters pick.",
			access:  mayCallOrApprove,
			handler: withBody(atMost(s.MaxBody), s.dismissCalls),
		},
		{
			pattern: "GET /v1/rules",
			query:   []string{"integration"},
			id:      "listRules",
			summary: "Lists the caller's rule for each tool that acts with their account.",
			access:  mayRead,
			handler: withoutBody(s.listRules),
		},
		{
			pattern: "PUT /v1/rules/{id}",
			id:      "setRule",
			summary: "Stores the caller's rule for a tool.",
			access:  mayCallOrApprove,
			handler: withBody(smallLimit, s.setRule),
		},
	}
}

func lineRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /v1/lines",
			id:      "listLines",
			summary: "Lists lines with their stations.",
			access:  mayRead,
			handler: withoutBody(s.listLines),
		},
		{
			pattern: "GET /v1/lines/{key}",
			id:      "getLine",
			summary: "Gives a line.",
			access:  mayRead,
			handler: withoutBody(s.getLine),
		},
		{
			pattern: "PUT /v1/lines/{key}",
			query:   []string{"new"},
			id:      "setLine",
			summary: "Stores a line with all its stations.",
			access:  mayConfigure,
			handler: withBody(atMost(s.MaxBody), s.setLine),
		},
		{
			pattern: "DELETE /v1/lines/{key}",
			id:      "removeLine",
			summary: "Removes a line.",
			access:  mayConfigure,
			handler: withoutBody(s.removeLine),
		},
		{
			pattern: "PUT /v1/lines/{key}/stations/{station}",
			id:      "setStation",
			summary: "Stores one station, whose tools may be patterns.",
			access:  mayConfigure,
			handler: withBody(atMost(s.MaxBody), s.setStation),
		},
		{
			pattern: "DELETE /v1/lines/{key}/stations/{station}",
			id:      "removeStation",
			summary: "Removes one station.",
			access:  mayConfigure,
			handler: withoutBody(s.removeStation),
		},
	}
}

func hookRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /v1/hooks",
			id:      "listHooks",
			summary: "Lists hooks, and how each is keeping up.",
			access:  mayRead,
			handler: withoutBody(s.listHooks),
		},
		{
			pattern: "GET /v1/hooks/{key}",
			id:      "getHook",
			summary: "Gives a hook, without its secret or the whole of its URL.",
			access:  mayRead,
			handler: withoutBody(s.getHook),
		},
		{
			pattern: "PUT /v1/hooks/{key}",
			query:   []string{"new"},
			id:      "setHook",
			summary: "Stores a hook.",
			access:  maySetHooks,
			handler: withBody(atMost(s.MaxBody), s.setHook),
		},
		{
			pattern: "DELETE /v1/hooks/{key}",
			id:      "removeHook",
			summary: "Removes a hook, with its pending events.",
			access:  mayConfigure,
			handler: withoutBody(s.removeHook),
		},
	}
}

func profileRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /v1/profiles",
			id:      "listProfiles",
			summary: "Lists harness profiles.",
			access:  mayRead,
			handler: withoutBody(s.listProfiles),
		},
		{
			pattern: "GET /v1/profiles/{key}",
			id:      "getProfile",
			summary: "Gives a harness profile.",
			access:  mayRead,
			handler: withoutBody(s.getProfile),
		},
		{
			pattern: "PUT /v1/profiles/{key}",
			query:   []string{"new"},
			id:      "setProfile",
			summary: "Stores a harness profile, and gives its warnings.",
			access:  mayConfigure,
			handler: s.setProfileHandler(),
		},
		{
			pattern: "DELETE /v1/profiles/{key}",
			id:      "removeProfile",
			summary: "Removes a harness profile that no station names.",
			access:  mayConfigure,
			handler: withoutBody(s.removeProfile),
		},
	}
}

func runRoutes(s *server) []route {
	return []route{
		{
			pattern: "POST /v1/runs",
			id:      "startRun",
			summary: "Starts a run, and gives its token.",
			access:  mayCall,
			handler: withBody(atMost(s.MaxBody), s.startRun),
		},
		{
			pattern: "GET /v1/runs",
			query:   []string{"state", "before", "limit"},
			id:      "listRuns",
			summary: "Lists runs, the newest first.",
			access:  mayCallOrApprove,
			handler: withoutBody(s.listRuns),
		},
		{
			pattern: "GET /v1/runs/{id}",
			id:      "getRun",
			summary: "Gives a run, with the tools that it has been allowed.",
			access:  mayCallOrApprove,
			handler: withoutBody(s.getRun),
		},
		{
			pattern: "POST /v1/runs/{id}/lease",
			id:      "renewRun",
			summary: "Renews a run's lease.",
			access:  mayCall,
			handler: withoutBody(s.renewRun),
		},
		{
			pattern: "DELETE /v1/runs/{id}",
			query:   []string{"finished"},
			id:      "endRun",
			summary: "Ends a run's token. The run says who ended it, unless its command has finished.",
			access:  mayCallOrApprove,
			handler: withoutBody(s.endRun),
		},
		{
			pattern: "POST /v1/runs/{id}/grants",
			id:      "grantStandIns",
			summary: "Makes stand-ins for the secrets of a run's MCP servers, with a ticket for each server.",
			access:  mayCall,
			handler: withoutBody(s.grantStandIns),
		},
		{
			pattern: "POST /v1/relay",
			id:      "relay",
			summary: "Sends an MCP server's request with its secrets, and redacts the answer. It takes a ticket too.",
			access:  onlyRuns,
			handler: s.relayHandler(),
		},
		{
			pattern: "POST /v1/asks",
			id:      "ask",
			summary: "Judges a harness's request for permission, or holds it for a person.",
			access:  onlyRuns,
			handler: withBody(atMost(s.MaxBody), s.ask),
		},
		{
			pattern: "PUT /v1/asks/{id}/lease",
			id:      "awaitAsk",
			summary: "Keeps a request for permission waiting, and gives it when it ends or after a while.",
			access:  onlyRuns,
			handler: withoutBody(s.awaitAsk),
		},
		{
			pattern: "DELETE /v1/asks/{id}",
			id:      "withdrawAsk",
			summary: "Voids a request for permission that still waits.",
			access:  onlyRuns,
			handler: withoutBody(s.withdrawAsk),
		},
	}
}

func teamRoutes(s *server) []route {
	return []route{
		{
			pattern: "GET /v1/teams",
			id:      "listTeams",
			summary: "Lists the teams that the caller can act in.",
			access:  mayRead,
			handler: withoutBody(s.listTeams),
		},
		{
			pattern: "PUT /v1/teams/{key}",
			query:   []string{"new"},
			id:      "setTeam",
			summary: "Stores a team.",
			access:  mayAdminister,
			handler: withBody(smallLimit, s.setTeam),
		},
		{
			pattern: "DELETE /v1/teams/{key}",
			id:      "removeTeam",
			summary: "Removes a team that holds only its journal.",
			access:  mayAdminister,
			handler: withoutBody(s.removeTeam),
		},
		{
			pattern: "GET /v1/people",
			id:      "listPeople",
			summary: "Lists the team's people.",
			access:  mayRead,
			handler: withoutBody(s.listPeople),
		},
		{
			pattern: "PUT /v1/people/{name}",
			query:   []string{"new"},
			id:      "setPerson",
			summary: "Stores a person.",
			access:  mayAdminister,
			handler: withBody(smallLimit, s.setPerson),
		},
		{
			pattern: "DELETE /v1/people/{name}",
			id:      "removePerson",
			summary: "Removes a person, with their tokens.",
			access:  mayAdminister,
			handler: withoutBody(s.removePerson),
		},
		{
			pattern: "POST /v1/people/{name}/links",
			id:      "createLink",
			summary: "Makes the code of a sign-in link. One for another person needs admin and configure.",
			access:  mayRead,
			handler: withoutBody(s.createLink),
		},
		{
			pattern: "GET /v1/tokens",
			id:      "listTokens",
			summary: "Lists the caller's tokens or, with admin, the team's.",
			access:  mayRead,
			handler: withoutBody(s.listTokens),
		},
		{
			pattern: "POST /v1/tokens",
			id:      "createToken",
			summary: "Makes a token with no more than the caller has.",
			access:  mayRead,
			handler: withBody(smallLimit, s.createToken),
		},
		{
			pattern: "DELETE /v1/tokens/{id}",
			id:      "revokeToken",
			summary: "Revokes a token that has no more than the caller has, with all that came from it.",
			access:  mayRead,
			handler: withoutBody(s.revokeToken),
		},
	}
}
