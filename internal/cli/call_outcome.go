package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// longestOutage is how long a wait goes on without a server, which is enough for a restart.
const longestOutage = time.Minute

// awaitCall concludes a call when it has ended, or as it stands after timeout, if that is not 0.
func awaitCall(v *view, call *api.Call, timeout time.Duration) error {
	deadline := time.Now().Add(timeout)
	var lost time.Time // when the server went away
	for !call.State.Ended() && (timeout == 0 || time.Now().Before(deadline)) {
		patience := time.Minute
		if timeout > 0 {
			patience = time.Until(deadline)
		}
		latest, err := v.Await(v.ctx, call.ID, patience)
		if v.ctx.Err() != nil {
			break
		} else if err == nil {
			call, lost = latest, time.Time{}
			continue
		}
		// After an outage, a run's token is refused until its runner renews the lease.
		code := api.CodeOf(err)
		passing := code == "" || code == api.Unavailable || code == api.Internal || code == api.Unauthorized && !lost.IsZero()
		if passing && lost.IsZero() {
			lost = time.Now()
			note(v.Err, yellow, "The workspace does not answer; still trying.")
		}
		if !passing || time.Since(lost) > longestOutage {
			return lostCall(call, err)
		}
		time.Sleep(250 * time.Millisecond)
	}
	if !lost.IsZero() {
		return lostCall(call, errors.New("the workspace does not answer"))
	}
	return conclude(v, call)
}

// lostCall keeps an agent from taking a failed wait for a failed call, and making it again.
func lostCall(call *api.Call, cause error) error {
	return fmt.Errorf("the call %s may yet be sent, so do not make it again; run spotlight calls wait %[1]s, since this wait failed: %w", call.ID, cause)
}

// conclude prints how a call stands, and returns the error that has its exit status.
func conclude(v *view, call *api.Call) error {
	if call.Decision == api.Edited {
		note(v.Err, yellow, call.DecidedBy+" changed the inputs before approving. What ran: "+clip(string(call.Inputs), 4000))
	}
	switch call.State {
	case api.Waiting, api.Sending:
		note(v.Err, yellow, map[api.State]string{api.Waiting: "Nothing was sent: the call waits for a person.", api.Sending: "The call is being sent."}[call.State]+
			" For its answer, run: spotlight calls wait "+call.ID)
		return cmp.Or[error](writeStanding(v.Out, call), &exitError{status: exitWaits})
	case api.Dismissed:
		return unsent(v.Out, call, strings.TrimSuffix(call.DecidedBy+" dismissed the call, and nothing was sent: "+output.OneLine(call.Reason), ": "))
	case api.Void:
		return unsent(v.Out, call, "the call is void, and nothing was sent: "+call.Problem)
	case api.Done:
		if call.IsAsk() {
			note(v.Err, "", call.DecidedBy+" approved the request, and the agent may go on.")
		}
		if call.IsAsk() || call.Tool == api.RelayTool {
			return writeStanding(v.Out, call)
		}
		if call.Answer == nil && call.Problem != "" {
			note(v.Err, "", "The call is done, but "+call.Problem+".")
			return nil
		} else if call.Answer == nil {
			note(v.Err, "", "The call is done. It only read, so its answer went to its caller and was not kept.")
			return nil
		}
		return writeAnswer(v, call.Answer)
	}
	// A program gets all that the API said, such as GraphQL's partial data. A person has it in the message.
	if a := call.Answer; a != nil && len(a.Body) > 0 && (v.asJSON || !bytes.Contains([]byte(call.Problem), bytes.TrimSpace(a.Body))) {
		if err := writeAnswer(v, a); err != nil {
			return err
		}
	} else if a != nil {
		writeHeaders(v.Err, a.Header)
	}
	return withCallHint(call.Problem)
}

func withCallHint(problem string) error {
	switch {
	case strings.Contains(problem, "is not an allowed host"):
		problem += "; apply again with --allow-host or --base-url to allow it"
	case strings.Contains(problem, integration.ErrLimit.Error()):
		problem += "; spotlight apply --help lists the flags that raise the limits"
	}
	return errors.New(problem)
}

func unsent(w io.Writer, call *api.Call, why string) error {
	return cmp.Or[error](writeStanding(w, call), &exitError{exitUnsent, errors.New(why)})
}

// writeStanding prints a call that has no answer.
func writeStanding(w io.Writer, call *api.Call) error {
	standing := call.Standing()
	standing.Reason = cmp.Or(call.Reason, call.Problem)
	return writeJSON(w, standing)
}

func writeHeaders(w io.Writer, header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			note(w, dim, name+": "+value)
		}
	}
}

// writeAnswer gives a program the answer's own bytes, and a terminal only what it will not act on.
func writeAnswer(v *view, a *integration.Answer) (err error) {
	defer writeHeaders(v.Err, a.Header)
	isJSON := a.IsText() && json.Valid(a.Body) && (strings.Contains(a.ContentType, "json") || a.ContentType == "")
	switch toPerson := isTerminal(v.Out); {
	case len(a.Body) == 0 && a.Status != 0:
		note(v.Err, "", fmt.Sprintf("The API answered %d %s, with no body.", a.Status, http.StatusText(a.Status)))
	case len(a.Body) == 0:
		note(v.Err, "", "The answer is empty.")
	case toPerson && !a.IsText():
		note(v.Err, "", fmt.Sprintf("The answer is %s of %s. To save it, send standard output to a file.", count(len(a.Body), "byte", "bytes"), cmp.Or(a.ContentType, "no stated type")))
	case isJSON && (toPerson || !v.asJSON):
		_, err = fmt.Fprintln(v.Out, indented(a.Body))
	case toPerson:
		_, err = fmt.Fprintln(v.Out, output.Printable(strings.TrimSuffix(strings.ReplaceAll(string(a.Body), "\r\n", "\n"), "\n")))
	case isJSON:
		_, err = fmt.Fprintf(v.Out, "%s\n", bytes.TrimSpace(a.Body))
	default:
		_, err = v.Out.Write(a.Body)
	}
	return err
}

// writeJSON writes what may hold an agent's text, which is the same JSON however a terminal takes it.
func writeJSON[T any](w io.Writer, value T) error {
	data, err := api.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintln(w, indented(data))
	}
	return err
}

// indented lays out valid JSON, and escapes what a terminal would act on or hide.
func indented(value []byte) string {
	var text bytes.Buffer
	_ = json.Indent(&text, bytes.TrimSpace(value), "", "  ") // it is valid
	lines := strings.Split(text.String(), "\n")
	for i := range lines {
		lines[i] = review.Visible(lines[i])
	}
	return strings.Join(lines, "\n")
}

// drawRequest writes a request whole, for a person to judge.
func drawRequest(s *screen, indent int, request *integration.Request) {
	shown := *request
	if json.Valid([]byte(shown.Body)) && strings.Contains(shown.Header.Get("Content-Type"), "json") {
		shown.Body = indented([]byte(shown.Body))
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(shown.String(), "\r\n", "\n"), "\n") {
		if line != "" {
			line = pad("", indent) + review.Visible(output.Printable(line))
		}
		s.line(line)
	}
}
