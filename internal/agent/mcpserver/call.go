package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// progressInterval is the time between progress notifications.
const progressInterval = 5 * time.Second

// A builtinHandler answers a call of a built-in tool, whose arguments have been checked.
type builtinHandler func(context.Context, *mcp.CallToolRequest, arguments) (*mcp.CallToolResult, error)

// builtin returns the built-in tool of that name with its handler, or nil.
func (a *agent) builtin(name string) (*mcp.Tool, builtinHandler) {
	switch name {
	case "search":
		return searchTool(""), a.search
	case "describe":
		return describeTool(), a.describe
	case "wait":
		return waitTool(), a.wait
	case "call":
		return callTool(""), a.call
	default:
		return nil, nil
	}
}

// dispatch answers a call of any tool. It reads only the request's arguments and its progress token,
// so whatever else a client sends, such as answers to questions that were never asked, means nothing.
func (a *agent) dispatch(ctx context.Context, name string, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	tool, handle := a.builtin(name)
	if tool == nil {
		result, err := a.call(ctx, req, arguments{Tool: name, Inputs: req.Params.Arguments})
		if isUnknownTool(err) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
		}
		return resultOrError(result, err), nil
	}
	args, err := readArguments(tool, req.Params.Arguments)
	if err != nil {
		return resultOrError(nil, err), nil
	}
	return resultOrError(handle(ctx, req, args)), nil
}

// isUnknownTool reports whether the caller has no such tool, whether or not its team has.
func isUnknownTool(err error) bool {
	code := api.CodeOf(err)
	return code == api.NoTool || code == api.NotOffered
}

// resultOrError turns an error into a result, which a model can read and act on.
func resultOrError(result *mcp.CallToolResult, err error) *mcp.CallToolResult {
	if err != nil {
		return &mcp.CallToolResult{Content: textContent(clipNote(err.Error())), IsError: true}
	}
	return result
}

func (a *agent) call(ctx context.Context, req *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	found, err := a.find(ctx, args.Tool)
	if err != nil {
		return nil, err
	}
	tool := found.spec
	// An intent is demanded only where the team has the tool wait,
	// because a person's own rule may be newer than the model's list of tools.
	newCall := api.NewCall{Tool: tool.ID, NeedsIntent: tool.Approval != nil}
	// Some clients send null for no inputs.
	if string(args.Inputs) != "null" {
		newCall.Inputs = args.Inputs
	}
	if args.Intent != "" && !tool.TakesIntent() {
		newCall.Intent = args.Intent
	}

	progress := newNotifier(ctx, req)
	var call *api.Call
	if progress != nil && tool.MCP != nil {
		call, err = a.client.CallWatching(ctx, newCall, progress.relay)
	} else {
		call, err = a.client.Call(ctx, newCall)
	}
	if code := api.CodeOf(err); code == api.InvalidInput || code == api.Blocked {
		return nil, fmt.Errorf("nothing was sent: %w", err)
	}
	if err != nil {
		return nil, err
	}
	wanted := selection{fields: args.Fields, howToPick: pickByWaiting(call)}
	if tool.ReadOnly && call.Decision == api.Allowed {
		// The answer of such a call is not kept, but the call is safe to repeat.
		wanted.howToPick = fmt.Sprintf("use call with the tool %q, the same inputs and fields", nameOf(call.Tool))
	}
	return callResult(a.awaitEnd(ctx, progress, call), wanted), nil
}

func (a *agent) wait(ctx context.Context, req *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	call, err := a.client.Await(ctx, args.ID, 0)
	if err != nil {
		return nil, err
	}
	wanted := selection{fields: args.Fields, howToPick: pickByWaiting(call)}
	return callResult(a.awaitEnd(ctx, newNotifier(ctx, req), call), wanted), nil
}

func pickByWaiting(call *api.Call) string {
	return fmt.Sprintf("use wait with the id %q and fields, which sends nothing again", call.ID)
}

// awaitEnd returns the call when it has ended, or as it was last seen when the wait ran out.
// An error only ends the wait, since an agent that lost the call's id would make the call again.
func (a *agent) awaitEnd(ctx context.Context, progress *notifier, call *api.Call) *api.Call {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(a.connected, cancel)
	defer stop()

	if progress != nil && !call.State.Ended() && a.isOfMCPTool(ctx, call) {
		stopWatching := a.client.Watch(ctx, call.ID, progress.relay)
		defer stopWatching()
	}
	deadline := time.Now().Add(a.waitLimit)
	for !call.State.Ended() && time.Now().Before(deadline) {
		progress.pending(pendingNote(call))
		latest, err := a.client.Await(ctx, call.ID, min(progressInterval, time.Until(deadline)))
		if err != nil {
			break
		}
		call = latest
	}
	return call
}

func (a *agent) isOfMCPTool(ctx context.Context, call *api.Call) bool {
	stored, err := a.client.Tool(ctx, call.Tool)
	return err == nil && stored.Tool.MCP != nil
}

// pendingNote says why a call has not ended yet.
func pendingNote(call *api.Call) string {
	if call.State == api.Sending {
		return "The call " + call.ID + " is being sent."
	}
	return "The call " + call.ID + " waits for a person, and nothing has been sent."
}

// callResult tells a model what has become of a call.
func callResult(call *api.Call, wanted selection) *mcp.CallToolResult {
	state, _ := json.Marshal(call.Standing()) // It holds only text, so it always encodes.
	var content []mcp.Content
	switch call.State {
	case api.Waiting, api.Sending:
		const advice = " For its answer, use wait with this id. Do not make the call again."
		return textResult(string(state), pendingNote(call)+advice)
	case api.Dismissed:
		note := call.DecidedBy + " dismissed the call, and nothing was sent. Do not make it again unchanged."
		content = textContent(string(state), note)
	case api.Void:
		content = textContent(string(state), "The call is void, and nothing was sent: "+call.Problem)
	case api.Done:
		content = doneContent(call, wanted)
	default:
		content = failedContent(call, wanted)
	}
	if call.Notice != "" {
		content = append(content, textContent(call.Notice)...)
	}
	if call.Decision == api.Edited {
		note := call.DecidedBy + " changed the inputs before approving, so do not send your own again. " +
			"What ran: " + clipNote(string(call.Inputs))
		content = append(content, textContent(note)...)
	}
	return &mcp.CallToolResult{Content: content, IsError: call.State != api.Done}
}

func doneContent(call *api.Call, wanted selection) []mcp.Content {
	switch {
	case call.Answer != nil:
		return answerContent(call, wanted)
	case call.Problem != "":
		return textContent("The call is done, but " + call.Problem + ". Do not make it again.")
	default:
		return textContent("The call is done. It only read, so its answer was not kept.")
	}
}

func failedContent(call *api.Call, wanted selection) []mcp.Content {
	content := textContent(fmt.Sprintf("The call %s ended as %s: %s", call.ID, call.State, clipNote(call.Problem)))
	switch {
	case call.Answer == nil:
		return content
	case call.QuotesAnswer():
		return append(content, headerContent(call.Answer)...)
	default:
		// The body may say more than the problem does, as GraphQL's partial data does.
		return append(content, answerContent(call, wanted)...)
	}
}
