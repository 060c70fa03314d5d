package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const (
	// maxRequest bounds a harness's request, which holds all that an edit would write.
	maxRequest = 16 << 20
	// retryDelay is the pause before the workspace is asked again during an outage.
	retryDelay = 250 * time.Millisecond
	// withdrawTimeout bounds the attempt to take an undecided request out of the inbox.
	withdrawTimeout = 2 * time.Second
)

// Hook answers a harness's permission hook for the run that started the harness.
type Hook struct {
	// URL and Token are the run's, and Dir is its working directory.
	URL, Token, Dir string
	Harness         harness.Name
	// Timeout is the longest wait for a person.
	Timeout time.Duration
}

// Answer returns what to print for the request in in. Once that is read, whatever goes wrong is a refusal.
func (h Hook) Answer(ctx context.Context, in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxRequest+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxRequest {
		return nil, fmt.Errorf("the hook's request is past the limit of %d MiB", maxRequest>>20)
	}
	request, err := harness.ReadRequest(h.Harness, data)
	if err != nil {
		return nil, err
	}
	if h.URL == "" || h.Token == "" {
		const why = "These settings belong to a run. Start the harness with: spotlight run --station KEY -- COMMAND"
		return request.Refusal(why), nil
	}

	const cannotJudge = "Spotlight could not judge the request, so it is denied: "
	client, err := apiclient.Remote(h.URL, h.Token)
	if err != nil {
		return request.Refusal(cannotJudge + err.Error()), nil
	}
	home, _ := os.UserHomeDir() // Without one, no rule under ~ matches.
	ask := api.NewAsk{Harness: h.Harness, Request: data, Dir: h.Dir, Home: home, Targets: linkTargets(request)}
	attempt, cancel := context.WithTimeout(ctx, api.AskLease)
	defer cancel()
	judged, err := client.Ask(attempt, ask)
	if err != nil {
		return request.Refusal(cannotJudge + err.Error()), nil
	}
	if judged.Waits != "" {
		if refusal := h.awaitDecision(ctx, client, judged.Waits); refusal != "" {
			return request.Refusal(refusal), nil
		}
	}
	return []byte(judged.Reply), nil
}

// awaitDecision returns why a request is refused, or "" once a person has approved it.
// It outlasts a restart of the server.
func (h Hook) awaitDecision(ctx context.Context, client *apiclient.Client, id string) (refusal string) {
	waiting, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	lastAnswer := time.Now()
	inOutage := false
	for waiting.Err() == nil {
		attempt, cancel := context.WithTimeout(waiting, api.AskLease)
		call, err := client.AwaitAsk(attempt, id)
		cancel()
		switch {
		case err == nil && call.State == api.Waiting:
			lastAnswer = time.Now()
			inOutage = false
		case err == nil:
			return refusalOf(call)
		case time.Since(lastAnswer) < api.AskLease && apiclient.IsTemporary(err, inOutage):
			inOutage = true
			time.Sleep(retryDelay)
		default:
			return "Spotlight could not learn the decision, so the request is denied: " + err.Error()
		}
	}

	attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	_ = client.WithdrawAsk(attempt, id) // If this fails, the request's lease runs out.
	return "No one decided the request in time, so it is denied."
}

// refusalOf returns why a request that no longer waits is refused, or "" if it was approved.
func refusalOf(call *api.Call) string {
	switch call.State {
	case api.Done:
		return ""
	case api.Dismissed:
		return strings.TrimSuffix(call.DecidedBy+" dismissed the request: "+call.Reason, ": ")
	default:
		return "The request is void: " + call.Problem
	}
}
