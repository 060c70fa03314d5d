package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

const (
	// maxRequest bounds what a harness hands its hook, which holds all that an edit would write.
	maxRequest = 16 << 20
	// Linux gives up on a path past either of these.
	mostLinks, longestPath = 40, 4096
)

// Hook answers a harness's permission hook for the run that started the harness.
type Hook struct {
	// URL and Token are the run's, and Dir is its working directory.
	URL, Token, Dir string
	Harness         harness.Name
	// Patience is the longest wait for a person.
	Patience time.Duration
}

// Answer returns what to print for the request in in. Once that is read, whatever goes wrong is a refusal.
func (h Hook) Answer(ctx context.Context, in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxRequest+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxRequest {
		return nil, fmt.Errorf("the hook's request is past the limit of %d MiB", maxRequest>>20)
	}
	request, err := harness.ReadRequest(h.Harness, data)
	if err != nil {
		return nil, err
	}
	if h.URL == "" || h.Token == "" {
		return request.Refusal("These settings belong to a run. Start the harness with: spotlight run --station KEY -- COMMAND"), nil
	}
	ask := api.NewAsk{Harness: h.Harness, Request: data, Dir: h.Dir, Targets: targetsOf(request)}
	ask.Home, _ = os.UserHomeDir() // without one, no rule under ~ matches
	var judged *api.Judged
	client, err := apiclient.Remote(h.URL, h.Token)
	if err == nil {
		attempt, cancel := context.WithTimeout(ctx, api.AskLease)
		defer cancel()
		judged, err = client.Ask(attempt, ask)
	}
	if err != nil {
		return request.Refusal("Spotlight could not judge the request, so it is denied: " + err.Error()), nil
	}
	if judged.Waits != "" {
		if refusal := h.await(ctx, client, judged.Waits); refusal != "" {
			return request.Refusal(refusal), nil
		}
	}
	return []byte(judged.Reply), nil
}

// await returns why a request is refused, or "" once a person has approved it. It outlasts a restart of the server.
func (h Hook) await(ctx context.Context, client *apiclient.Client, id string) (refusal string) {
	waiting, cancel := context.WithTimeout(ctx, h.Patience)
	defer cancel()
	for heard, away := time.Now(), false; waiting.Err() == nil; {
		attempt, cancel := context.WithTimeout(waiting, api.AskLease)
		call, err := client.AwaitAsk(attempt, id)
		cancel()
		switch code := api.CodeOf(err); {
		case err == nil && call.State == api.Waiting:
			heard, away = time.Now(), false
		case err == nil && call.State == api.Done:
			return ""
		case err == nil && call.State == api.Dismissed:
			return strings.TrimSuffix(call.DecidedBy+" dismissed the request: "+call.Reason, ": ")
		case err == nil:
			return "The request is void: " + call.Problem
		// After an outage, a run's token is refused until its runner renews the lease.
		case time.Since(heard) < api.AskLease && (code == "" || code == api.Unavailable || code == api.Internal || code == api.Unauthorized && away):
			away = true
			time.Sleep(250 * time.Millisecond)
		default:
			return "Spotlight could not learn the decision, so the request is denied: " + err.Error()
		}
	}
	attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = client.WithdrawAsk(attempt, id) // or else its lease runs out
	return "No one decided the request in time, so it is denied."
}

// targetsOf returns where a request's paths really lead, if that is elsewhere.
func targetsOf(request *harness.Request) (targets []string) {
	if request.Kind != harness.Read && request.Kind != harness.Edit {
		return nil
	}
	for _, name := range request.Subjects {
		if !filepath.IsAbs(name) {
			name = request.Dir + string(filepath.Separator) + name // Join would clean it
		}
		// Some harnesses undo link/.. by its spelling, and others leave it to the system.
		clean := filepath.Clean(name)
		for _, spelling := range []string{name, clean} {
			if target := realPath(spelling, new(mostLinks)); target != clean && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// realPath is filepath.EvalSymlinks for a file that may not exist yet, which a write through a link would make.
func realPath(name string, linksLeft *int) string {
	if found, err := filepath.EvalSymlinks(name); err == nil {
		return found
	}
	folder, base := filepath.Split(strings.TrimRightFunc(name, func(c rune) bool { return c == filepath.Separator }))
	if folder == "" || base == "" || len(name) > longestPath {
		return filepath.Clean(name)
	}
	folder = realPath(folder, linksLeft)
	target, err := os.Readlink(filepath.Join(folder, base))
	if err != nil || *linksLeft == 0 {
		return filepath.Join(folder, base)
	}
	if *linksLeft--; !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	return realPath(target, linksLeft)
}
