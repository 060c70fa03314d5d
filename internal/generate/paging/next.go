package paging

// Next is what follows a page.
type Next struct {
	// Inputs is the JSON object for the next call, or nil.
	Inputs []byte
	// More says in words that the list goes on, or may. It is empty at the end.
	More string
	// Certainty is empty at the end, and where the next page cannot be asked for though there is one.
	Certainty Certainty
	// Repeat is empty unless the inputs may give records again.
	Repeat Repeat
}

// Certainty is how it is known that a list goes on.
type Certainty string

const (
	// Stated is for an API that says so.
	Stated Certainty = "stated"
	// Counted is for one that only gives a total.
	Counted Certainty = "counted"
	// Guessed is for one that does not say, after a page that may be full.
	Guessed Certainty = "guessed"
)

func (c Certainty) sentence() string {
	switch c {
	case Stated:
		return "There is a next page."
	case Counted:
		return "By the list's total, there is a next page."
	default:
		return "There may be a next page."
	}
}

// Repeat is what the next inputs may give again, so that they cannot skip anything.
type Repeat string

const (
	// RepeatedPage is for page numbers that may count from 0 or from 1.
	RepeatedPage Repeat = "page"
	// RepeatedRecord is for offsets that may.
	RepeatedRecord Repeat = "record"
)

func (r Repeat) sentence() string {
	if r == RepeatedPage {
		return "The API may count pages from 0 or from 1. If these inputs give this page again, go on from there."
	}
	return "The API may count from 0 or from 1, so these inputs may give the last record again."
}

// Unanswered is the value of [Next.More] where a list may go on, and only the caller can tell how.
const Unanswered = "The page is full, so there may be more, but the answer does not say where to go on."

// These are the values of [Next.More] where there is a next page that cannot be asked for.
const (
	blocked   = "There is a next page, but "
	Elsewhere = blocked + "the API puts it at another origin or operation, which is not followed."
	Pinned    = blocked + "it needs another value for an input that is pinned."
	NoInput   = blocked + "the tool's inputs cannot ask for it."
	Hidden    = blocked + "the field that leads to it is hidden."
	Several   = blocked + "the answer has several lists, so go on from the cursor of each."
)

func nextWith(inputs []byte, certainty Certainty) Next {
	return Next{Inputs: inputs, More: certainty.sentence(), Certainty: certainty}
}
