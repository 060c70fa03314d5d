package integration

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/spotlight-tools/spotlight/internal/generate/paging"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// MaxPages is the most pages that one call may ask for.
const MaxPages = 100

// maxPagesBytes is the size of the pages so far at which no other is fetched.
const maxPagesBytes = 64 << 20

// CheckPages returns an error unless a call to the tool may ask for this many pages. Zero stands for one.
func CheckPages(tool *toolspec.Tool, pages int) error {
	switch {
	case pages < 0 || pages > MaxPages:
		return fmt.Errorf("pages: must be from 1 to %d, not %d", MaxPages, pages)
	case pages > 1 && !tool.ReadOnly:
		return fmt.Errorf("pages: %s may change data, so it is sent only once", tool.Name)
	}
	return nil
}

// Follow fetches the pages after this one, up to that many in all, and returns them as one answer. That has the records
// of every page, and the rest of the last, so its Next says where to go on. It stops early at 64 MiB.
// Where [Answer.Repeats] says that records may come again, it keeps them once.
//
// If a page fails, Follow returns the pages before it with the error. [Send] uses it for [Call.Pages], so it is for
// a host that has calls sent elsewhere. fetch calls the same tool, for all of its fields.
func (a *Answer) Follow(pages int, fetch func(inputs json.RawMessage) (*Answer, error)) (*Answer, error) {
	if pages <= 1 || a.Next == nil {
		return a, nil
	}
	f := follower{fetch: fetch, asked: map[string]bool{}}
	body, decoded := redact.Decode(a.ContentType, a.Body)
	f.add(a, body, decoded)
	var err error
	for err == nil && f.last.Next != nil && len(f.bodies) < min(pages, MaxPages) && f.size < maxPagesBytes {
		err = f.next()
	}
	if err != nil {
		err = fmt.Errorf("page %d failed, so the answer has only those before it: %w", len(f.bodies)+1, err)
	}
	joined := f.last
	joined.Body = paging.Join(f.bodies)
	return &joined, err
}

// A follower gathers pages.
type follower struct {
	fetch func(inputs json.RawMessage) (*Answer, error)
	// asked holds the inputs of each page that it has fetched.
	asked map[string]bool
	// bodies holds the pages in UTF-8, and size is their length.
	bodies [][]byte
	size   int
	// last is the latest page, and records is its list.
	last    Answer
	records []byte
}

// add takes a page, and what is kept of its body, in UTF-8. decoded says that it came in another charset.
func (f *follower) add(page *Answer, body []byte, decoded bool) {
	contentType := f.last.ContentType
	if len(body) > 0 || contentType == "" {
		contentType = page.ContentType
	}
	if decoded {
		contentType = wire.Essence(contentType) + "; charset=utf-8"
	}
	if len(f.bodies) > 0 {
		body = paging.WithoutHeader(wire.Essence(contentType), f.bodies[0], body)
	}
	f.bodies = append(f.bodies, body)
	f.size += len(body)
	f.records = paging.Records(body)
	f.last = *page
	f.last.ContentType = contentType
}

// next fetches one page, or finds that the list has ended.
func (f *follower) next() error {
	next := f.last.following()
	if f.asked[string(next.Inputs)] {
		return f.circled()
	}
	f.asked[string(next.Inputs)] = true
	page, err := f.fetch(next.Inputs)
	isGuess := next.Certainty == paging.Guessed
	if isGuess && page != nil && page.Status == http.StatusNotFound {
		f.end()
		return nil
	}
	if err != nil {
		return err
	}
	following := page.following()
	body, decoded := redact.Decode(page.ContentType, page.Body)
	records := paging.Records(body)
	repeats := records != nil && bytes.Equal(records, f.records)
	body, hasNew := paging.WithoutRepeats(next.Repeat, f.records, body)
	switch {
	case !hasNew, isGuess && repeats && len(f.asked) == 1:
		// The API counts from 1, whatever its description may say.
		f.last.setFollowing(following)
		return nil
	case isGuess && page.Cut == "" && (records == nil || repeats):
		f.end() // This is how APIs answer past the end.
		return nil
	case repeats && (next.Certainty == paging.Counted || f.isLastAgain(body)):
		return f.circled() // The API has ignored the input that was meant to move on.
	case f.asked[string(page.Next)] && bytes.Equal(body, f.bodies[0]):
		return f.circled() // The first page may have been asked for with other inputs.
	}
	// An API that has said when there is more marks the end by its silence, so there is nothing to guess.
	fellSilent := next.Certainty == paging.Stated && following.Certainty == paging.Guessed && following.Repeat == ""
	f.add(page, body, decoded)
	if fellSilent {
		f.end()
	}
	return nil
}

// isLastAgain reports whether a page with the last one's records is that page. Records without ids can be alike.
func (f *follower) isLastAgain(body []byte) bool {
	return bytes.Contains(f.records, []byte(`"id":`)) || bytes.Equal(body, f.bodies[len(f.bodies)-1])
}

func (f *follower) end() {
	f.last.setFollowing(paging.Next{})
}

func (f *follower) circled() error {
	f.end()
	return errors.New("the API leads back to a page that it has given already")
}
