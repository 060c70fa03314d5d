package apiclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// WithPages returns a call that ran without asking with up to that many pages in its answer, and any other call as it
// is. Each further page is a call of its own, which is checked and journaled. If one fails, so does the call that is
// returned, whose answer then has the pages before it.
func (c *Client) WithPages(ctx context.Context, first *api.Call, asked api.NewCall, pages int) *api.Call {
	if first.State != api.Done || first.Decision != api.Allowed || first.Answer == nil {
		return first
	}
	asked.ToolVersion = "" // What the first page has taught of the tool's answers has changed that.
	joined := *first
	var err error
	joined.Answer, err = first.Answer.Follow(pages, func(inputs json.RawMessage) (*integration.Answer, error) {
		asked.Inputs = inputs
		page, err := c.Call(ctx, asked)
		switch {
		case err != nil:
			return nil, err
		case !page.State.Ended():
			return nil, fmt.Errorf("its call %s waits for a person", page.ID)
		case page.State != api.Done || page.Answer == nil:
			return page.Answer, errors.New(page.Problem)
		}
		return page.Answer, nil
	})
	if err != nil {
		joined.State = api.Failed
		joined.Problem = err.Error()
	}
	return &joined
}
