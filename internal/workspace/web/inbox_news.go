package web

import (
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// mostWatched bounds the calls that one browser can ask about at a time.
const mostWatched = 3 * perPage

// news is what a browser needs to bring its page up to date.
type news struct {
	// Inbox is nil for a call's own page. Its rows are only those that are new, or have changed.
	Inbox *inboxPage
	// Cards has the calls whose cards are on the page.
	Cards []seenCall
}

// arrivals tells the inbox's script which calls are new, and what has become of those that it shows.
// The parameter have lists its rows that have not ended, and open its cards.
func arrivals(v visit) (*reply, error) {
	page, waiting, err := loadInbox(v)
	if err != nil {
		return nil, err
	}
	have := idsIn(v, "have")
	shown, err := v.lookUp(have, waiting)
	if err != nil {
		return nil, err
	}
	update := &news{Inbox: page}
	open := idsIn(v, "open")
	for _, call := range shown {
		if !call.Waits() || call.Repeats != nil {
			page.Rows = append(page.Rows, &row{seenCall: call})
		}
		if slices.Contains(open, call.ID) {
			update.Cards = append(update.Cards, call)
		}
	}
	isShown := func(call api.Call) bool { return slices.Contains(have, call.ID) }
	page.addRows(v, slices.DeleteFunc(slices.Clone(waiting), isShown))
	return &reply{template: "news", Data: update}, nil
}

// standing tells the script on a call's own page what has become of the call.
func standing(v visit) (*reply, error) {
	cards, err := v.lookUp(idsIn(v, "open"), nil)
	return &reply{template: "news", Data: &news{Cards: cards}}, err
}

func idsIn(v visit, parameter string) []string {
	ids := strings.Fields(v.Form.Get(parameter))
	return ids[:min(len(ids), mostWatched)]
}

// lookUp returns the calls with these ids. It asks the workspace for those that are not at hand.
func (v visit) lookUp(ids []string, atHand []api.Call) ([]seenCall, error) {
	var found []seenCall
	for _, id := range ids {
		if i := slices.IndexFunc(atHand, func(call api.Call) bool { return call.ID == id }); i >= 0 {
			found = append(found, v.see(&atHand[i]))
			continue
		}
		call, err := v.peek(id)
		if err != nil {
			return nil, err
		}
		found = append(found, v.see(call))
	}
	return found, nil
}

// peek returns a call as it is now, without loading large inputs. Any wait but zero leaves those out.
func (v visit) peek(id string) (*api.Call, error) {
	return v.client.Await(v.Context(), id, time.Nanosecond)
}
