package wire

import (
	"fmt"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A request can be far larger than its inputs: a name is repeated for each item of a
// list, and a template may use one input many times. These bound how much larger.
const (
	leastGrowth  = 1 << 20
	growthFactor = 16
	mostGrowth   = 32 << 20
	// maxFields bounds the parameters, items and parts, which take memory however short they are.
	maxFields = 1_000_000
)

// A Budget is the room that one request has. Writers spend it before they write, and
// write no more once it has run out, so their results count only if Err is nil.
// The nil Budget has no bound.
type Budget struct {
	limit  int
	bytes  int
	fields int
}

// NewBudget returns the room for a request whose inputs take that many bytes as JSON.
func NewBudget(inputs int) *Budget {
	growth := min(max(leastGrowth, growthFactor*int64(inputs)), mostGrowth)
	return &Budget{limit: inputs + int(growth)}
}

// Spend takes room for one field of that size, and reports whether there was any.
func (b *Budget) Spend(size int) bool {
	if b == nil {
		return true
	}
	if !b.spent() {
		b.bytes += size
		b.fields++
	}
	return !b.spent()
}

// Fits is Spend for text on its way to a field, which takes no room yet.
func (b *Budget) Fits(size int) bool {
	if b != nil && !b.spent() && b.bytes+size > b.limit {
		b.bytes += size
	}
	return !b.spent()
}

func (b *Budget) spent() bool { return b != nil && (b.bytes > b.limit || b.fields > maxFields) }

// Err returns the refusal of a request that has run out of room. It names the input, unless that is empty.
func (b *Budget) Err(input string) error {
	if !b.spent() {
		return nil
	}
	problem := fmt.Sprintf("the request would be larger than the limit of %d bytes for inputs of this size", b.limit)
	if b.fields > maxFields {
		problem = fmt.Sprintf("the request would have more than the limit of %d fields", maxFields)
	}
	if input == "" {
		return toolspec.NewInputError(diagnostic.OverLimit, nil, problem)
	}
	return toolspec.NewInputError(diagnostic.OverLimit, []string{input}, problem)
}
