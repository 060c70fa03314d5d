package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// heartbeat is the time between progress notifications.
const heartbeat = 5 * time.Second

// dispatch reads only a request's arguments and its progress token. Whatever else a
// client sends, such as answers to questions that were never asked, means nothing.
func (a *agent) dispatch(ctx context.Context, name string, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var tool *mcp.Tool
	var run func(context.Context, *mcp.CallToolRequest, arguments) (*mcp.CallToolResult, error)
	switch name {
	case "search":
		tool, run = searchTool(""), a.search
	case "describe":
		tool, run = describeTool(), a.describe
	case "wait":
		tool, run = waitTool(), a.wait
	case "call":
		tool, run = callTool(""), a.call
	default:
		result, err := a.call(ctx, req, arguments{Tool: name, Inputs: req.Params.Arguments})
		if unknown(err) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
		}
		return orFailure(result, err), nil
	}
	args, err := readArguments(tool, req.Params.Arguments)
	if err != nil {
		return orFailure(nil, err), nil
	}
	return orFailure(run(ctx, req, args)), nil
}

// unknown reports whether the caller has no such tool, whether or not its team has.
func unknown(err error) bool {
	return api.CodeOf(err) == api.NoTool || api.CodeOf(err) == api.NotOffered
}

// orFailure makes an error a result, which a model can read and act on.
func orFailure(result *mcp.CallToolResult, err error) *mcp.CallToolResult {
	if err != nil {
		result = say(output.Clip(err.Error(), longestNote))
		result.IsError = true
	}
	return result
}

func (a *agent) call(ctx context.Context, req *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	o, err := a.find(ctx, args.Tool)
	if err != nil {
		return nil, err
	}
	tool := &o.Tool.Tool
	asked := api.NewCall{Tool: tool.ID}
	if string(args.Inputs) != "null" { // which some clients send for none
		asked.Inputs = args.Inputs
	}
	// A sentence is demanded only where the team has a tool wait: a person's rule may be newer than the model's list.
	asked.NeedsIntent = tool.Approval != nil
	if args.Intent != "" && !tool.TakesIntent() {
		asked.Intent = args.Intent
	}
	call, err := a.client.Call(ctx, asked)
	if code := api.CodeOf(err); code == api.InvalidInput || code == api.Blocked {
		return nil, fmt.Errorf("nothing was sent: %w", err)
	} else if err != nil {
		return nil, err
	}
	return outcome(a.follow(ctx, req, call), args.Fields, tool.ReadOnly && call.Decision == api.Allowed), nil
}

func (a *agent) wait(ctx context.Context, req *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
	call, err := a.client.Await(ctx, args.ID, 0)
	if err != nil {
		return nil, err
	}
	return outcome(a.follow(ctx, req, call), args.Fields, false), nil
}

// follow returns the call when it has ended, or as it was last seen. An error only
// ends the wait, since an agent that lost the id would make the call again.
func (a *agent) follow(ctx context.Context, req *mcp.CallToolRequest, call *api.Call) *api.Call {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.listening, cancel)()
	deadline := time.Now().Add(a.patience)
	for beat := 1.0; !call.State.Ended() && time.Now().Before(deadline); beat++ {
		if token := req.Params.GetProgressToken(); token != nil {
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ // the result says the same
				ProgressToken: token, Progress: beat, Message: standing(call),
			})
		}
		latest, err := a.client.Await(ctx, call.ID, min(heartbeat, time.Until(deadline)))
		if err != nil {
			break
		}
		call = latest
	}
	return call
}

func standing(call *api.Call) string {
	if call.State == api.Sending {
		return "The call " + call.ID + " is being sent."
	}
	return "The call " + call.ID + " waits for a person, and nothing has been sent."
}

// outcome tells a model how a call stands. repeatable says that it only read, and its answer was not kept.
func outcome(call *api.Call, fields []string, repeatable bool) *mcp.CallToolResult {
	state, _ := json.Marshal(call.Standing()) // it holds only text
	again := fmt.Sprintf("use wait with the id %q and fields, which sends nothing again", call.ID)
	if repeatable {
		again = fmt.Sprintf("use call with the tool %q, the same inputs and fields", nameOf(call.Tool))
	}

	var result *mcp.CallToolResult
	switch call.State {
	case api.Waiting, api.Sending:
		return say(string(state), standing(call)+" For its answer, use wait with this id. Do not make the call again.")
	case api.Dismissed:
		result = say(string(state), call.DecidedBy+" dismissed the call, and nothing was sent. Do not make it again unchanged.")
	case api.Void:
		result = say(string(state), "The call is void, and nothing was sent: "+call.Problem)
	case api.Done:
		result = say("The call is done. It only read, so its answer was not kept.")
		if call.Answer != nil {
			result.Content = answer(call, fields, again)
		} else if call.Problem != "" {
			result = say("The call is done, but " + call.Problem + ". Do not make it again.")
		}
	default:
		result = say(fmt.Sprintf("The call %s ended as %s: %s", call.ID, call.State, output.Clip(call.Problem, longestNote)))
		if call.Answer != nil && !quotes(call.Problem, call.Answer) {
			result.Content = append(result.Content, answer(call, fields, again)...) // such as GraphQL's partial data
		} else if call.Answer != nil {
			result.Content = append(result.Content, headers(call.Answer)...)
		}
	}
	if call.Decision == api.Edited {
		result.Content = append(result.Content, text(call.DecidedBy+" changed the inputs before approving, so do not send your own again. What ran: "+
			output.Clip(string(call.Inputs), longestNote)))
	}
	result.IsError = call.State != api.Done
	return result
}
