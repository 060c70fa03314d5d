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

	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/apiclient"
)

// longestOutage is how long a wait goes on without a server, which is enough for a restart.
const longestOutage = time.Minute

// awaitCall reports a call once it has ended. If timeout is not 0, it reports the call as it stands after that long.
func awaitCall(inv *invocation, call *api.Call, timeout time.Duration) error {
	deadline := time.Now().Add(timeout)
	var outageStart time.Time
	for !call.State.Ended() && (timeout == 0 || time.Now().Before(deadline)) {
		wait := time.Minute
		if timeout > 0 {
			wait = time.Until(deadline)
		}
		latest, err := inv.Await(inv.ctx, call.ID, wait)
		if inv.ctx.Err() != nil {
			break
		}
		if err == nil {
			call = latest
			outageStart = time.Time{}
			continue
		}
		inOutage := !outageStart.IsZero()
		if !apiclient.IsTemporary(err, inOutage) {
			return waitFailed(call, err)
		}
		if !inOutage {
			outageStart = time.Now()
			note(inv.Err, yellow, "The workspace does not answer; still trying.")
		}
		if time.Since(outageStart) > longestOutage {
			return waitFailed(call, err)
		}
		time.Sleep(250 * time.Millisecond)
	}
	if !outageStart.IsZero() {
		return waitFailed(call, errors.New("the workspace does not answer"))
	}
	return reportCall(inv, call)
}

// waitFailed keeps an agent from taking a failed wait for a failed call, and making the call again.
func waitFailed(call *api.Call, cause error) error {
	return fmt.Errorf("the call %s may yet be sent, so do not make it again; "+
		"run spotlight calls wait %[1]s, since this wait failed: %w", call.ID, cause)
}

// reportCall prints how a call stands, and returns the error that has its exit status.
func reportCall(inv *invocation, call *api.Call) error {
	if call.Decision == api.Edited {
		inputs := clip(string(call.Inputs), 4000)
		note(inv.Err, yellow, call.DecidedBy+" changed the inputs before approving. What ran: "+inputs)
	}
	if call.Notice != "" {
		note(inv.Err, yellow, call.Notice)
	}
	switch call.State {
	case api.Waiting:
		return reportPending(inv, call, "Nothing was sent: the call waits for a person.")
	case api.Sending:
		return reportPending(inv, call, "The call is being sent.")
	case api.Dismissed:
		why := call.DecidedBy + " dismissed the call, and nothing was sent"
		if reason := output.OneLine(call.Reason); reason != "" {
			why += ": " + reason
		}
		return reportUnsent(inv, call, why)
	case api.Void:
		return reportUnsent(inv, call, "the call is void, and nothing was sent: "+call.Problem)
	case api.Done:
		return reportDone(inv, call)
	}
	return reportFailed(inv, call)
}

func reportPending(inv *invocation, call *api.Call, state string) error {
	note(inv.Err, yellow, state+" For its answer, run: spotlight calls wait "+call.ID)
	if err := writeStanding(inv.Out, call); err != nil {
		return err
	}
	return &exitError{status: exitWaits}
}

func reportUnsent(inv *invocation, call *api.Call, why string) error {
	if err := writeStanding(inv.Out, call); err != nil {
		return err
	}
	return &exitError{status: exitUnsent, cause: errors.New(why)}
}

func reportDone(inv *invocation, call *api.Call) error {
	switch {
	case call.IsAsk():
		note(inv.Err, "", call.DecidedBy+" approved the request, and the agent may go on.")
		return writeStanding(inv.Out, call)
	case call.Tool == api.RelayTool:
		return writeStanding(inv.Out, call)
	case call.Answer != nil:
		return writeAnswer(inv, call)
	case call.Problem != "":
		note(inv.Err, "", "The call is done, but "+call.Problem+".")
	default:
		note(inv.Err, "", "The call is done. It only read, so its answer went to its caller and was not kept.")
	}
	return nil
}

func reportFailed(inv *invocation, call *api.Call) error {
	failure := callFailure(call)
	if advice := refusalAdvice(inv, call); advice != "" {
		failure = fmt.Errorf("%w; %s", failure, advice)
	}
	answer := call.Answer
	if answer == nil {
		return failure
	}
	// A program gets all that the API said, such as GraphQL's partial data.
	// A person is not shown a body that the message already quotes.
	if len(answer.Body) == 0 || call.Answer.QuotedIn(call.Problem) && !inv.asJSON {
		writeHeaders(inv.Err, answer.Header)
		return failure
	}
	if err := writeAnswer(inv, call); err != nil {
		return err
	}
	return failure
}

// writeStanding prints a call that has no answer.
func writeStanding(w io.Writer, call *api.Call) error {
	standing := call.Standing()
	standing.Reason = cmp.Or(call.Reason, call.Problem)
	return writeJSON(w, standing)
}

func writeHeaders(w io.Writer, header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		style := dim
		if name == "Warning" || name == "Deprecation" || name == "Sunset" {
			style = yellow
		}
		for _, value := range header[name] {
			note(w, style, name+": "+value)
		}
	}
}

// writeAnswer prints an answer's body, and on standard error what else is known of it.
func writeAnswer(inv *invocation, call *api.Call) error {
	a, err := chosenAnswer(inv, call)
	if err != nil {
		return err
	}
	err = writeBody(inv, withoutFilesForPerson(inv, a))
	writeHeaders(inv.Err, a.Header)
	if a.Cut != "" {
		note(inv.Err, yellow, a.Cut)
	}
	noteNextPage(inv, a)
	return err
}

// writeBody gives a program the answer's own bytes. A reader gets text in UTF-8, and
// for a terminal the control characters are spelled out.
func writeBody(inv *invocation, a *integration.Answer) (err error) {
	text, isText := a.Text()
	isJSON := jsonv1.Valid(text) && (strings.Contains(a.ContentType, "json") || a.ContentType == "")
	switch toPerson := isTerminal(inv.Out); {
	case len(a.Body) == 0 && a.Cut != "":
	case len(a.Body) == 0 && a.Status != 0:
		note(inv.Err, "", fmt.Sprintf("The API answered %d %s, with no body.", a.Status, http.StatusText(a.Status)))
	case len(a.Body) == 0:
		note(inv.Err, "", "The answer is empty.")
	case toPerson && !isText:
		what := count(len(a.Body), "byte", "bytes") + " of " + cmp.Or(a.ContentType, "no stated type")
		note(inv.Err, "", "The answer is "+what+". To save it, send standard output to a file.")
	case isJSON && (toPerson || !inv.asJSON):
		_, err = fmt.Fprintln(inv.Out, indented(text))
	case toPerson:
		lines := strings.ReplaceAll(string(text), "\r\n", "\n")
		lines = strings.TrimSuffix(lines, "\n")
		_, err = fmt.Fprintln(inv.Out, output.Printable(lines))
	case isText && !inv.asJSON:
		_, err = inv.Out.Write(text)
	case isText && !bytes.Equal(text, a.Body):
		note(inv.Err, "", "The answer is not in UTF-8 ("+a.ContentType+"). With --format table it is printed in UTF-8.")
		_, err = inv.Out.Write(a.Body)
	case isJSON:
		_, err = fmt.Fprintf(inv.Out, "%s\n", bytes.TrimSpace(a.Body))
	default:
		_, err = inv.Out.Write(a.Body)
	}
	return err
}

// writeJSON writes a value that may hold an agent's text. What a terminal would act on is escaped, so a
// person and a program read the same JSON.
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
	return review.Visible(text.String())
}

// drawRequest writes a request whole, for a person to judge.
func drawRequest(s *screen, indent int, request *integration.Request) {
	shown := *request
	if jsonv1.Valid([]byte(shown.Body)) && strings.Contains(shown.Header.Get("Content-Type"), "json") {
		shown.Body = indented([]byte(shown.Body))
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(shown.String(), "\r\n", "\n"), "\n") {
		if line != "" {
			line = pad("", indent) + review.Visible(output.Printable(line))
		}
		s.line(line)
	}
}
