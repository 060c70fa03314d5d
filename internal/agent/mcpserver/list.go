package mcpserver

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

const (
	// maxListed is the most tools that a model is shown at once. If there are more, it must search for them.
	maxListed = 40
	// maxName is the length of the longest name that every model API takes.
	maxName = 64
	// nameEndLength is how much of each end a longer name keeps, around a hash of the whole.
	nameEndLength = (maxName - len("_01234567_")) / 2
)

// nameOf returns a tool's name over MCP, since model APIs refuse the dot in its ID.
// No integration, tool or built-in tool has an underscore in its name, so the names stay distinct.
func nameOf(id string) string {
	name := strings.Replace(id, ".", "_", 1)
	if len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(id))
	return name[:nameEndLength] + "_" + hex.EncodeToString(sum[:4]) + "_" + name[len(name)-nameEndLength:]
}

// idOf takes a tool's name over MCP, or its ID, and returns the ID.
func (a *agent) idOf(ctx context.Context, name string) (string, error) {
	id := strings.Replace(name, "_", ".", 1)
	shortened := strings.Contains(id, "_")
	if !shortened {
		return id, nil
	}
	integration, _, whole := strings.Cut(id[:min(len(id), nameEndLength)], ".")
	if !whole {
		// The integration's name was cut too, so every integration is searched.
		integration = ""
	}
	found, err := a.client.Search(ctx, integration, "", 0)
	if api.CodeOf(err) == api.NotFound {
		return "", api.Errorf(api.NoTool, "no tool is named %q", name)
	}
	if err != nil {
		return "", err
	}
	for _, t := range found.Tools {
		if nameOf(t.ID) == name {
			return t.ID, nil
		}
	}
	return id, nil
}

// An offeredTool is one of the workspace's tools, as it is offered to this agent.
type offeredTool struct {
	spec *toolspec.Tool
	// learnedAnswer is the shape of the answers that the workspace has seen.
	learnedAnswer string
	// forModel lists this tool alone, in the form in which a model sees it.
	forModel *dialect.List
	// waits says that a call waits for a person, whether by the team's choice or by the rule of the run's person.
	waits bool
}

// find takes a tool's name over MCP, or its ID.
func (a *agent) find(ctx context.Context, name string) (*offeredTool, error) {
	if name == "" {
		return nil, api.Errorf(api.NoTool, "give a tool's name")
	}
	id, err := a.idOf(ctx, name)
	if err != nil {
		return nil, err
	}
	stored, err := a.client.Tool(ctx, id)
	if err != nil {
		return nil, err
	}

	spec := &stored.Tool
	integration, _, _ := strings.Cut(spec.ID, ".")
	set := toolspec.NewSet(integration, integration)
	set.Tools = []toolspec.Tool{*spec}
	personAsks := stored.Rule == approvaldefaults.AskMeFirst
	if personAsks && spec.Approval == nil && !spec.TakesIntent() {
		set.Tools[0].Approval = &toolspec.Approval{Because: approvaldefaults.AskedReason}
	}
	forModel, err := dialect.New(set, dialect.MCP)
	if err != nil {
		return nil, err
	}
	return &offeredTool{
		spec:          spec,
		learnedAnswer: stored.Learned,
		forModel:      forModel,
		waits:         personAsks || spec.Approval != nil,
	}, nil
}

// listEntry returns the tool as tools/list gives it.
func (o *offeredTool) listEntry() (*mcp.Tool, error) {
	data, err := o.forModel.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var list struct{ Tools []*mcp.Tool }
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, err
	}
	entry := list.Tools[0]
	entry.Name = nameOf(o.spec.ID)
	// The raw schema keeps its numbers exact, where the decoded one has rounded them.
	entry.InputSchema = o.forModel.Tools[0].Schema
	return entry, nil
}

// list returns the agent's tools if they are few, and otherwise the built-in tools with which to find them.
func (a *agent) list(ctx context.Context) ([]*mcp.Tool, error) {
	found, err := a.client.Search(ctx, "", "", maxListed)
	if err != nil {
		return nil, err
	}
	if found.Among > maxListed {
		integrations := strings.Join(found.Integrations, ", ")
		return []*mcp.Tool{
			searchTool(fmt.Sprintf("Find tools by what they do, among the %d of %s.", found.Among, integrations)),
			describeTool(),
			callTool("Call a tool that search found. Read its inputs with describe first."),
			waitTool(),
		}, nil
	}

	var entries []*mcp.Tool
	for _, t := range found.Tools {
		tool, err := a.find(ctx, t.ID)
		if isUnknownTool(err) {
			// It has just been removed.
			continue
		}
		if err != nil {
			return nil, err
		}
		// One bad tool never costs the others.
		if entry, err := tool.listEntry(); err == nil {
			entries = append(entries, entry)
		}
	}
	call := callTool("Call one of the other tools, and keep only some fields of its answer. " +
		"Use it when an answer is too large.")
	return append(entries, call, waitTool()), nil
}
