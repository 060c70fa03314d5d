package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/api"
)

const (
	// perPage is how many of the latest calls the inbox shows, and mostOpen how many may gather on one page.
	perPage  = 20
	mostOpen = 100
	// mostCounted bounds the work of a page, however many calls wait.
	mostCounted = 200
)

// A tray is the waiting calls that a browser does not have yet.
type tray struct {
	// Cards has the oldest first, so that a new call moves nothing that a person is about to press.
	Cards []*card
	// Gone lists those of the browser's that no longer wait.
	Gone []string
	// Before is where this page starts, and Earlier where the next one does.
	Before, Earlier string
	Count           string
	// Full says that more would have been added, but for mostOpen.
	Full bool
}

func gather(v visit, have []string) (*tray, error) {
	t := &tray{Before: v.Form.Get("before")}
	waiting, err := v.client.Calls(v.Context(), api.Filter{State: api.Waiting, For: api.Me, Before: t.Before, Limit: mostCounted + 1})
	if err != nil {
		return nil, err
	}
	t.Count = strconv.Itoa(len(waiting))
	if len(waiting) > mostCounted {
		t.Count = strconv.Itoa(mostCounted) + "+"
	} else {
		t.Gone = slices.DeleteFunc(slices.Clone(have), func(id string) bool {
			return slices.ContainsFunc(waiting, func(call api.Call) bool { return call.ID == id })
		})
	}
	if len(waiting) > perPage {
		waiting, t.Earlier = waiting[:perPage], waiting[perPage-1].ID
	}
	cards := newDealer(v)
	for _, listed := range slices.Backward(waiting) {
		if slices.Contains(have, listed.ID) {
			continue
		}
		if t.Full = len(have)+len(t.Cards) >= mostOpen; t.Full {
			break
		}
		c, err := cards.fetch(listed.ID)
		if err != nil {
			return nil, err
		}
		c.abridge()
		t.Cards = append(t.Cards, c)
	}
	return t, nil
}

func inbox(v visit) (*reply, error) {
	t, err := gather(v, nil)
	return &reply{Title: "Inbox", Section: "inbox", template: "inbox", Data: t}, err
}

func arrivals(v visit) (*reply, error) {
	have := strings.Fields(v.Form.Get("have"))
	t, err := gather(v, have[:min(len(have), mostOpen)])
	return &reply{template: "arrivals", Data: t}, err
}

func cardPage(c *card, status int) *reply {
	return &reply{Title: c.Tool, template: "call", Data: c, status: status}
}

func showCall(v visit) (*reply, error) {
	c, err := newDealer(v).fetch(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return cardPage(c, 0), nil
}

// preview shows the request that the person's changes would make, and decides nothing.
func preview(v visit) (*reply, error) {
	return act(v, func(c *card, approval api.Approval) (*api.Call, error) {
		inputs, err := api.ParseObject(c.Inputs)
		if err != nil {
			return nil, err
		}
		changes, err := api.ParseObject(approval.Changes)
		if err != nil {
			return nil, err
		}
		would, err := v.client.Preview(v.Context(), api.NewCall{Tool: c.Tool, Edits: c.ID, Inputs: inputs.Without(approval.Without...).Merge(changes).JSON()})
		if err == nil {
			c.Sent, c.Previewed, c.Error = requestText(&would.Request), true, would.Problem
		}
		return nil, err
	})
}

func approve(v visit) (*reply, error) {
	return act(v, func(c *card, approval api.Approval) (*api.Call, error) {
		return v.client.Approve(v.Context(), c.ID, approval)
	})
}

// act reads the person's changes to a call. If it goes on waiting, its card comes back as they left it.
func act(v visit, do func(*card, api.Approval) (*api.Call, error)) (*reply, error) {
	cards := newDealer(v)
	c, err := cards.fetch(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if !c.Waits() {
		return cards.refused(c, api.Errorf(api.Conflict, "it no longer waits"))
	}
	approval, err := c.read(v.PostForm)
	var call *api.Call
	if err == nil {
		call, err = do(c, approval)
	}
	switch {
	case err != nil:
		return cards.refused(c, err)
	case call == nil:
		return cardPage(c, 0), nil
	}
	return cards.decided(call)
}

func dismiss(v visit) (*reply, error) {
	cards, reason := newDealer(v), strings.TrimSpace(v.PostForm.Get("reason"))
	call, refusal := v.client.Dismiss(v.Context(), v.PathValue("id"), api.Dismissal{Reason: reason})
	if refusal == nil {
		return cards.decided(call)
	}
	c, err := cards.fetch(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	c.Reason = cmp.Or(c.Reason, reason)
	return cards.refused(c, refusal)
}

func (d *dealer) decided(call *api.Call) (*reply, error) {
	if !fromScript(d.Request) {
		return &reply{redirect: "/calls/" + url.PathEscape(call.ID)}, nil
	}
	c, err := d.deal(call)
	if err != nil {
		return nil, err
	}
	if c.abridge(); c.Waits() {
		c.Error = "You have agreed. The call now waits for someone who approves for the team."
	}
	return cardPage(c, 0), nil
}

func (d *dealer) refused(c *card, refusal error) (*reply, error) {
	problem := api.AsProblem(refusal)
	if problem.Code != api.Conflict {
		c.blame(problem)
		return cardPage(c, problem.Status), nil
	}
	c, err := d.fetch(c.ID)
	if err != nil {
		return nil, err
	}
	c.Error = "This call no longer waited, so you changed nothing."
	return cardPage(c, problem.Status), nil
}
