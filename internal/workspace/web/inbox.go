package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const (
	// perPage is how many of the latest calls the inbox shows, and maxOpen how many may gather on one page.
	perPage = 20
	maxOpen = 100
	// maxCounted bounds the work of a page, however many calls wait.
	maxCounted = 200
)

// An inboxUpdate is what a browser needs to bring its list of waiting calls up to date.
type inboxUpdate struct {
	// Cards has the oldest first, so that a new call moves nothing that a person is about to press.
	Cards []*card
	// Held is the browser's calls that still wait, whose notices may have changed. Gone is the IDs of the others.
	Held []api.Call
	Gone []string
	// Before is where this page starts, and Earlier where the next one does.
	Before, Earlier string
	Count           string
	// Full says that more would have been added, but for maxOpen.
	Full bool
}

func inbox(v visit) (*reply, error) {
	update, err := loadInbox(v, nil)
	return &reply{Title: "Inbox", Section: "inbox", template: "inbox", Data: update}, err
}

// arrivals tells the inbox's script which calls are new, and which no longer wait.
func arrivals(v visit) (*reply, error) {
	update, err := loadInbox(v, idsIn(v, "have"))
	return &reply{template: "arrivals", Data: update}, err
}

// standing tells the script on a call's own page whether the call still waits.
// It reads the list of calls, since the call itself may be large.
func standing(v visit) (*reply, error) {
	waiting, err := v.client.Calls(v.Context(), api.Filter{State: api.Waiting, Limit: maxCounted + 1})
	if err != nil {
		return nil, err
	}
	update := &inboxUpdate{}
	update.compare(waiting, idsIn(v, "have"))
	return &reply{template: "standing", Data: update}, nil
}

func idsIn(v visit, parameter string) []string {
	ids := strings.Fields(v.Form.Get(parameter))
	return ids[:min(len(ids), maxOpen)]
}

// loadInbox returns the update for a browser that has the cards of these calls.
func loadInbox(v visit, have []string) (*inboxUpdate, error) {
	update := &inboxUpdate{Before: v.Form.Get("before")}
	filter := api.Filter{State: api.Waiting, For: api.Me, Before: update.Before, Limit: maxCounted + 1}
	waiting, err := v.client.Calls(v.Context(), filter)
	if err != nil {
		return nil, err
	}
	update.Count = strconv.Itoa(len(waiting))
	if len(waiting) > maxCounted {
		update.Count = strconv.Itoa(maxCounted) + "+"
	}
	update.compare(waiting, have)
	if len(waiting) > perPage {
		waiting = waiting[:perPage]
		update.Earlier = waiting[perPage-1].ID
	}
	cards := newCardLoader(v)
	for _, listed := range slices.Backward(waiting) {
		if slices.Contains(have, listed.ID) {
			continue
		}
		update.Full = len(have)+len(update.Cards) >= maxOpen
		if update.Full {
			break
		}
		update.Cards = append(update.Cards, cards.forInbox(&listed))
	}
	return update, nil
}

// compare sorts the browser's calls into Held and Gone. A list that was cut short cannot show that a call is gone.
func (update *inboxUpdate) compare(waiting []api.Call, have []string) {
	for _, id := range have {
		i := slices.IndexFunc(waiting, func(call api.Call) bool { return call.ID == id })
		if i >= 0 {
			update.Held = append(update.Held, waiting[i])
		} else if len(waiting) <= maxCounted {
			update.Gone = append(update.Gone, id)
		}
	}
}
