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
	// mostListed is how many tools a model is shown at once.
	mostListed = 40
	// longestName is what every model API takes.
	longestName = 64
	// keptOfName is how much of each end a longer one keeps.
	keptOfName = (longestName - len("_01234567_")) / 2
)

// nameOf returns a tool's name over MCP. Model APIs refuse the dot in its ID. No
// integration, tool or tool of ours has an underscore, so the names stay distinct.
func nameOf(id string) string {
	name := strings.Replace(id, ".", "_", 1)
	if len(name) <= longestName {
		return name
	}
	sum := sha256.Sum256([]byte(id))
	return name[:keptOfName] + "_" + hex.EncodeToString(sum[:4]) + "_" + name[len(name)-keptOfName:]
}

// An offer is a tool with the form in which a model sees it.
type offer struct {
	*api.Tool
	form *dialect.List
	// waits is also true when only the rule of the run's person has it wait.
	waits bool
}

// find takes a tool's name over MCP, or its ID.
func (a *agent) find(ctx context.Context, name string) (*offer, error) {
	if name == "" {
		return nil, api.Errorf(api.NoTool, "give a tool's name")
	}
	id := strings.Replace(name, "_", ".", 1)
	if strings.Contains(id, "_") { // it was shortened
		integration, _, dotted := strings.Cut(id[:min(len(id), keptOfName)], ".")
		if !dotted { // and so was its integration's
			integration = ""
		}
		found, err := a.client.Search(ctx, integration, "", 0)
		if api.CodeOf(err) == api.NotFound {
			return nil, api.Errorf(api.NoTool, "no tool is named %q", name)
		} else if err != nil {
			return nil, err
		}
		for _, t := range found.Tools {
			if nameOf(t.ID) == name {
				id = t.ID
			}
		}
	}
	tool, err := a.client.Tool(ctx, id)
	if err != nil {
		return nil, err
	}
	integration, _, _ := strings.Cut(tool.Tool.ID, ".")
	set := toolspec.NewSet(integration, integration)
	set.Tools = []toolspec.Tool{tool.Tool}
	asks := tool.Rule == approvaldefaults.AskMeFirst
	if asks && tool.Tool.Approval == nil && !tool.Tool.TakesIntent() {
		set.Tools[0].Approval = &toolspec.Approval{Because: approvaldefaults.AskedReason}
	}
	form, err := dialect.New(set, dialect.MCP)
	return &offer{tool, form, asks || tool.Tool.Approval != nil}, err
}

func (o *offer) listed() (*mcp.Tool, error) {
	var list struct{ Tools []*mcp.Tool }
	data, err := o.form.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, &list)
	}
	if err != nil {
		return nil, err
	}
	tool := list.Tools[0]
	tool.Name, tool.InputSchema = nameOf(o.Tool.Tool.ID), o.form.Tools[0].Schema // raw, so that its numbers stay exact
	return tool, nil
}

func (a *agent) list(ctx context.Context) ([]*mcp.Tool, error) {
	found, err := a.client.Search(ctx, "", "", mostListed)
	if err != nil {
		return nil, err
	}
	if found.Among > mostListed {
		return []*mcp.Tool{
			searchTool(fmt.Sprintf("Find tools by what they do, among the %d of %s.", found.Among, strings.Join(found.Integrations, ", "))),
			describeTool(), callTool("Call a tool that search found. Read its inputs with describe first."), waitTool(),
		}, nil
	}
	var listed []*mcp.Tool
	for _, t := range found.Tools {
		o, err := a.find(ctx, t.ID)
		if unknown(err) { // it has just been removed
			continue
		} else if err != nil {
			return nil, err
		}
		if tool, err := o.listed(); err == nil { // one bad tool never costs the others
			listed = append(listed, tool)
		}
	}
	return append(listed, callTool("Call one of the other tools, and keep only some fields of its answer. Use it when an answer is too large."), waitTool()), nil
}
