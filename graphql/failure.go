package graphql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// maxMessages and maxMessage bound what an error repeats of an answer.
	maxMessages = 10
	maxMessage  = 1000
	// answerNesting is far past any real answer, and well within the stack.
	answerNesting = 5000
)

// ErrMayHaveRun marks the failure of a mutation that the server may have begun.
var ErrMayHaveRun = errors.New("the mutation may have run")

// Failure returns an error if a 2xx answer has errors, or is no GraphQL response.
// The error keeps the API's messages, and says when part of a mutation may have
// run. Any partial data is in the answer, which the caller should pass on too.
func Failure(binding *toolspec.GraphQL, answer []byte) error {
	root := parseResponse(answer)
	data := root.Get("data")
	said := messages(root.Get("errors"))
	mutation := binding == nil || binding.Type != "query"
	switch {
	case said == "" && data.Kind() == document.Object:
		return nil
	case said == "" && mutation:
		return fmt.Errorf("the answer is not a GraphQL response, so %w", ErrMayHaveRun)
	case said == "":
		return errors.New("the answer is not a GraphQL response")
	case mutation && data.Kind() != document.Missing: // Even null data means that execution began.
		return fmt.Errorf("the API answered with errors, and part of %w: %s", ErrMayHaveRun, said)
	case data.Given():
		return fmt.Errorf("the API answered with errors, and its data may be partial: %s", said)
	}
	return fmt.Errorf("the API answered with errors: %s", said)
}

// parseResponse returns a missing node for an answer that is not a JSON object.
func parseResponse(answer []byte) document.Node {
	text := strings.ToValidUTF8(string(answer), "\ufffd")
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if !strings.HasPrefix(text, "{") {
		return document.Node{}
	}
	const name = "answer.json" // With this name it is never read as YAML.
	limits := document.Limits{Bytes: document.MaxBytes, Depth: answerNesting}
	doc, err := document.Parse(context.Background(), name, nil, text, limits)
	if err != nil {
		return document.Node{}
	}
	return doc.Root()
}

// messages joins what a response's errors say. It is empty only if there are none.
func messages(list document.Node) string {
	if list.Kind() != document.Array {
		if !list.Given() || list.Kind() == document.Object && list.Len() == 0 {
			return ""
		}
		return message(list)
	}
	var all []string
	for item := range list.Items() {
		if len(all) == maxMessages {
			all = append(all, fmt.Sprintf("and %d more", list.Len()-maxMessages))
			break
		}
		all = append(all, message(item))
	}
	return strings.Join(all, "; ")
}

func message(fault document.Node) string {
	text := fault.Get("message").Text() + fault.Text()
	if strings.TrimSpace(text) == "" {
		text = string(fault.AppendJSON(nil))
	}
	var steps []string
	for step := range fault.Get("path").Items() {
		steps = append(steps, step.Text())
	}
	if len(steps) > 0 {
		text += " (at " + strings.Join(steps, ".") + ")"
	}
	return schema.Clip(text, maxMessage)
}
