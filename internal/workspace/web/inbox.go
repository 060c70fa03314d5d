package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const (
	// perPage is how many of the latest calls the inbox shows, and mostOpen how many may gather on one page.
	perPage  = 20
	mostOpen = 100
	// mostCounted bounds the work of a page, however many calls wait.
	mostCounted = 200
)

// A tray is what a browser lacks of the waiting calls.
type tray struct {
	// Cards has the oldest first, so that a new call moves nothing that a person is about to press.
	Cards []*card
	// Held is the browser's calls that still wait, whose notices may have changed. Gone is the IDs of the others.
	Held []api.Call
	Gone []string
	// Before is where this page starts, and Earlier where the next one does.
	Before, Earlier string
	Count           string
	// Full says that more would have been added, but for mostOpen.
	Full bool
}

func inbox(v visit) (*reply, error) {
	t, err := gather(v, nil)
	return &reply{Title: "Inbox", Section: "inbox", template: "inbox", Data: t}, err
}

// arrivals answers the inbox's script.
func arrivals(v visit) (*reply, error) {
	t, err := gather(v, idsIn(v, "have"))
	return &reply{template: "arrivals", Data: t}, err
}

// standing answers the script on a call's own page. It reads the list, since the call itself may be large.
func standing(v visit) (*reply, error) {
	waiting, err := v.client.Calls(v.Context(), api.Filter{State: api.Waiting, Limit: mostCounted + 1})
	if err != nil {
		return nil, err
	}
	t := &tray{}
	t.compare(waiting, idsIn(v, "have"))
	return &reply{template: "standing", Data: t}, nil
}

func idsIn(v visit, parameter string) []string {
	ids := strings.Fields(v.Form.Get(parameter))
	return ids[:min(len(ids), mostOpen)]
}

// gather fills a tray for a browser that has the cards of these calls.
func gather(v visit, have []string) (*tray, error) {
	t := &tray{Before: v.Form.Get("before")}
	filter := api.Filter{State: api.Waiting, For: api.Me, Before: t.Before, Limit: mostCounted + 1}
	waiting, err := v.client.Calls(v.Context(), filter)
	if err != nil {
		return nil, err
	}
	t.Count = strconv.Itoa(len(waiting))
	if len(waiting) > mostCounted {
		t.Count = strconv.Itoa(mostCounted) + "+"
	}
	t.compare(waiting, have)
	if len(waiting) > perPage {
		waiting = waiting[:perPage]
		t.Earlier = waiting[perPage-1].ID
	}
	cards := newDealer(v)
	for _, listed := range slices.Backward(waiting) {
		if slices.Contains(have, listed.ID) {
			continue
		}
		t.Full = len(have)+len(t.Cards) >= mostOpen
		if t.Full {
			break
		}
		t.Cards = append(t.Cards, cards.forInbox(&listed))
	}
	return t, nil
}

// compare sorts the browser's calls into Held and Gone. A list that was cut short cannot show that a call is gone.
func (t *tray) compare(waiting []api.Call, have []string) {
	for _, id := range have {
		i := slices.IndexFunc(waiting, func(call api.Call) bool { return call.ID == id })
		if i >= 0 {
			t.Held = append(t.Held, waiting[i])
		} else if len(waiting) <= mostCounted {
			t.Gone = append(t.Gone, id)
		}
	}
}
