package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func cardPage(c *card, status int) *reply {
	return &reply{Title: c.Tool, template: "call", Data: c, status: status}
}

func callPath(id string) string { return "/calls/" + url.PathEscape(id) }

func showCall(v visit) (*reply, error) {
	c, err := newCardLoader(v).withDraft(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return cardPage(c, 0), nil
}

// backToCall serves the address that a form left in the browser's history.
func backToCall(v visit) (*reply, error) {
	return &reply{redirect: callPath(v.PathValue("id"))}, nil
}

// preview shows the whole request that the person's changes would make, and decides nothing.
func preview(v visit) (*reply, error) {
	cards := newCardLoader(v)
	c, err := cards.fetch(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	approval, err := cards.readForm(c)
	if err == nil {
		err = cards.preview(c, approval)
	}
	if err != nil {
		return cards.refused(c, err)
	}
	return cardPage(c, 0), nil
}

// undo drops the person's changes.
func undo(v visit) (*reply, error) {
	v.drafts.put(v.draftKey(v.PathValue("id")), nil)
	if fromScript(v.Request) {
		return showCall(v)
	}
	return backToCall(v)
}

func approve(v visit) (*reply, error) {
	cards := newCardLoader(v)
	c, err := cards.fetch(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	approval, err := cards.readForm(c)
	if err != nil {
		return cards.refused(c, err)
	}
	// The form names the earlier call that the person was warned of. They have not agreed to repeat any other.
	approval.Repeats = new(v.PostForm.Get("repeats"))
	call, err := v.client.Approve(v.Context(), c.ID, approval)
	if api.CodeOf(err) == api.Repeated {
		return cards.repeated(c.ID)
	}
	if err != nil {
		return cards.refused(c, err)
	}
	return cards.decided(call)
}

func dismiss(v visit) (*reply, error) {
	cards := newCardLoader(v)
	reason := strings.TrimSpace(v.PostForm.Get("reason"))
	call, refusal := v.client.Dismiss(v.Context(), v.PathValue("id"), api.Dismissal{Reason: reason})
	if refusal == nil {
		return cards.decided(call)
	}
	c, err := cards.withDraft(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	c.Reason = cmp.Or(c.Reason, reason)
	return cards.refused(c, refusal)
}

// readForm takes the person's changes from the form that they posted, and saves them as a draft.
func (l *cardLoader) readForm(c *card) (api.Approval, error) {
	if !c.Waits() {
		return api.Approval{}, api.Errorf(api.Conflict, "it no longer waits")
	}
	approval, err := c.read(l.PostForm)
	l.drafts.put(l.draftKey(c.ID), c.edits())
	return approval, err
}

func (l *cardLoader) decided(call *api.Call) (*reply, error) {
	l.drafts.put(l.draftKey(call.ID), nil)
	if !fromScript(l.Request) {
		return &reply{redirect: callPath(call.ID)}, nil
	}
	c, err := l.cardOf(call)
	if err != nil {
		return nil, err
	}
	c.abridge()
	if c.Waits() {
		c.Error = "You have agreed. The call now waits for someone who approves for the team."
	}
	return cardPage(c, 0), nil
}

// repeated shows a call again, with the notice that the person has not seen.
func (l *cardLoader) repeated(id string) (*reply, error) {
	c, err := l.withDraft(id)
	if err != nil {
		return nil, err
	}
	c.Error = "Nothing was sent, because the same call was approved after this one was shown to you. " +
		"To send it again, press Approve once more."
	return cardPage(c, http.StatusConflict), nil
}

// refused shows why nothing was decided. If the call still waits, its card is as the person left it.
func (l *cardLoader) refused(c *card, refusal error) (*reply, error) {
	problem := api.AsProblem(refusal)
	if problem.Code != api.Conflict {
		c.showError(refusal)
		return cardPage(c, problem.Status), nil
	}
	c, err := l.withDraft(c.ID)
	if err != nil {
		return nil, err
	}
	c.Error = "This call no longer waited, so you changed nothing."
	if c.Waits() {
		c.showError(refusal)
	}
	return cardPage(c, problem.Status), nil
}
