package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func cardPage(c *card, status int) *reply {
	page := &reply{Title: c.Tool, template: "call", Data: c, status: status}
	if c.State == api.Sending {
		page.ReloadAs = strings.TrimPrefix(callPath(c.ID), "/")
	}
	return page
}

func callPath(id string) string { return "/calls/" + url.PathEscape(id) }

func showCall(v visit) (*reply, error) {
	c, err := v.cardWithDraft(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	c.Next, err = nextWaiting(v, c.ID)
	return cardPage(c, 0), err
}

// backToCall serves the address that a form left in the browser's history.
func backToCall(v visit) (*reply, error) {
	return &reply{redirect: callPath(v.PathValue("id"))}, nil
}

// preview shows the whole request that the person's changes would make, and decides nothing.
func preview(v visit) (*reply, error) {
	c, err := v.fetchCard(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	approval, err := v.readForm(c)
	if err == nil {
		err = v.preview(c, approval)
	}
	if err != nil {
		return v.refused(c, err)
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
	c, err := v.fetchCard(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	approval, err := v.readForm(c)
	if err != nil {
		return v.refused(c, err)
	}
	// The form names the earlier call that the person was warned of. They have not agreed to repeat any other.
	approval.Repeats = new(v.PostForm.Get("repeats"))
	approval.ForRun = v.PostForm.Has("forRun")
	call, err := v.client.Approve(v.Context(), c.ID, approval)
	if api.CodeOf(err) == api.Repeated {
		return v.repeated(c.ID)
	}
	if err != nil {
		return v.refused(c, err)
	}
	return v.decided(call)
}

func dismiss(v visit) (*reply, error) {
	reason := strings.TrimSpace(v.PostForm.Get("reason"))
	call, refusal := v.client.Dismiss(v.Context(), v.PathValue("id"), api.Dismissal{Reason: reason})
	if refusal == nil {
		return v.decided(call)
	}
	c, err := v.cardWithDraft(v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	c.Reason = cmp.Or(c.Reason, reason)
	return v.refused(c, refusal)
}

// readForm takes the person's changes from the form that they posted, and saves them as a draft.
func (v visit) readForm(c *card) (api.Approval, error) {
	if !c.Waits() {
		return api.Approval{}, api.Errorf(api.Conflict, "it no longer waits")
	}
	approval, err := c.read(v.PostForm)
	v.drafts.put(v.draftKey(c.ID), c.edits())
	return approval, err
}

func (v visit) decided(call *api.Call) (*reply, error) {
	v.drafts.put(v.draftKey(call.ID), nil)
	if !fromScript(v.Request) {
		return &reply{redirect: callPath(call.ID)}, nil
	}
	c, err := v.cardOf(call)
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
func (v visit) repeated(id string) (*reply, error) {
	c, err := v.cardWithDraft(id)
	if err != nil {
		return nil, err
	}
	c.Error = "Nothing was sent, because the same call was approved after this one was shown to you. " +
		"To send it again, press Approve once more."
	return cardPage(c, http.StatusConflict), nil
}

// refused shows why nothing was decided. If the call still waits, its card is as the person left it.
func (v visit) refused(c *card, refusal error) (*reply, error) {
	problem := api.AsProblem(refusal)
	if problem.Code != api.Conflict {
		c.showError(refusal)
		return cardPage(c, problem.Status), nil
	}
	c, err := v.cardWithDraft(c.ID)
	if err != nil {
		return nil, err
	}
	c.Error = "This call no longer waited, so you changed nothing."
	if c.Waits() {
		c.showError(refusal)
	}
	return cardPage(c, problem.Status), nil
}
