package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolbox"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// progressInterval is the time between progress notifications.
	progressInterval = 5 * time.Second
	// maxInputsShown is the most bytes that a model is shown of the inputs which a person changed.
	maxInputsShown = 4_000
)

// dispatch answers a call of any tool. It reads only the request's arguments and its progress token,
// so whatever else a client sends, such as answers to questions that were never asked, means nothing.
func (a *agent) dispatch(ctx context.Context, name string, req *mcp.CallToolRequest) *toolbox.Result {
	if request, version := a.known.read(ctx, name, req.Params.Arguments); request != nil {
		if result := a.carryOut(ctx, req, request, version); api.CodeOf(result.Err) != api.ToolChanged {
			return result
		}
	}
	request, result := a.box.Read(ctx, name, req.Params.Arguments)
	req.Params.Arguments = nil // They may hold a file, of which the request has a copy.
	if request == nil {
		if unknown, ok := errors.AsType[*toolspec.UnknownToolError](result.Err); ok && name != "describe" {
			a.reportAttempt(ctx, unknown.Name)
		}
		return result
	}
	return a.carryOut(ctx, req, request, "")
}

// carryOut makes a call, or finds the one to wait for. version is the tool's, unless that has just been read.
func (a *agent) carryOut(
	ctx context.Context, req *mcp.CallToolRequest, request *toolbox.Request, version string,
) *toolbox.Result {
	progress := newNotifier(ctx, req)
	var call *api.Call
	var err error
	if request.Entry != nil {
		call, err = a.call(ctx, request, version, progress)
	} else {
		call, err = a.recall(ctx, request)
	}
	if err != nil {
		return request.Result(nil, err)
	}
	return callResult(request, a.awaitEnd(ctx, progress, request.Entry, call))
}

// reportAttempt lets the workspace journal a run's try at a tool that it does not have.
func (a *agent) reportAttempt(ctx context.Context, name string) {
	// No tool takes a list, so nothing is sent even if the tool has just been added. A refusal is the point.
	_, _ = a.client.Call(ctx, api.NewCall{Tool: strings.Replace(name, "_", ".", 1), Inputs: json.RawMessage("[]")})
}

// call has the workspace make a call.
func (a *agent) call(
	ctx context.Context, request *toolbox.Request, version string, progress *notifier,
) (call *api.Call, err error) {
	tool := request.Entry.Tool
	// An intent is demanded only where the team has the tool wait,
	// because a person's own rule may be newer than the model's list of tools.
	newCall := api.NewCall{
		Tool:        tool.ID,
		ToolVersion: version,
		Inputs:      request.Inputs,
		Intent:      request.Intent,
		NeedsIntent: tool.Approval != nil,
	}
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
	if kept := !tool.ReadOnly || call.Decision != api.Allowed; kept {
		request.CallID = call.ID
	}
	return a.client.WithPages(ctx, call, newCall, int(request.View.Pages)), nil
}

// recall returns the call that a use of wait names, and gives the request that call's tool and inputs.
func (a *agent) recall(ctx context.Context, request *toolbox.Request) (*api.Call, error) {
	call, err := a.client.Await(ctx, request.CallID, 0)
	if err != nil {
		return nil, err
	}
	request.Inputs = call.Inputs
	request.Entry, _ = catalog{client: a.client, known: a.known}.Tool(ctx, call.Tool) // A call's answer outlives its tool.
	return call, nil
}

// awaitEnd returns the call when it has ended, or as it was last seen when the wait ran out.
// An error only ends the wait, since an agent that lost the call's id would make the call again.
func (a *agent) awaitEnd(ctx context.Context, progress *notifier, tool *toolbox.Entry, call *api.Call) *api.Call {
	if call.State.Ended() {
		return call
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(a.connected, cancel)
	defer stop()

	if progress != nil && tool != nil && tool.Tool.MCP != nil {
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

// pendingNote says why a call has not ended yet.
func pendingNote(call *api.Call) string {
	if call.State == api.Sending {
		return "The call " + call.ID + " is being sent."
	}
	return "The call " + call.ID + " waits for a person, and nothing has been sent."
}

// callResult tells a model what has become of a call.
func callResult(request *toolbox.Request, call *api.Call) *toolbox.Result {
	if call.Decision == api.Edited {
		request.Inputs = call.Inputs
	}
	result := &toolbox.Result{}
	switch {
	case !call.State.Ended():
		const advice = " For its answer, use wait with this id. Do not make the call again."
		return withNotes(result, standing(call), pendingNote(call)+advice)
	case call.State == api.Dismissed:
		result.Err = errors.New(call.DecidedBy + " dismissed the call, and nothing was sent")
		withNotes(result, standing(call), result.Err.Error()+". Do not make it again unchanged.")
	case call.State == api.Void:
		result.Err = errors.New(call.Problem)
		withNotes(result, standing(call), "The call is void, and nothing was sent: "+call.Problem)
	case call.State != api.Done:
		problem := fmt.Sprintf("The call %s ended as %s: %s", call.ID, call.State, call.Problem)
		result = request.Result(call.Answer, errors.New(problem))
	case call.Answer != nil:
		result = request.Result(call.Answer, nil)
	case call.Problem != "":
		withNotes(result, "The call is done, but "+call.Problem+". Do not make it again.")
	default:
		withNotes(result, "The call is done. It only read, so its answer was not kept.")
	}
	if call.Notice != "" {
		withNotes(result, call.Notice)
	}
	if call.Decision == api.Edited {
		withNotes(result, call.DecidedBy+" changed the inputs before approving, so do not send your own again. "+
			"What ran: "+output.Clip(string(call.Inputs), maxInputsShown))
	}
	return result
}

// standing returns a call's id and state as JSON.
func standing(call *api.Call) string {
	state, _ := json.Marshal(call.Standing()) // It holds only text, so it always encodes.
	return string(state)
}

// withNotes adds texts to a result, and returns it.
func withNotes(result *toolbox.Result, notes ...string) *toolbox.Result {
	for _, note := range notes {
		result.Parts = append(result.Parts, toolbox.Part{Kind: toolbox.Text, Text: note})
	}
	return result
}
