package overlay

import (
	"context"
	"fmt"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A step is about the work of visiting one value. The overlays of a description
// may take a fixed number, and more for each key and value in it and in them.
const (
	fixedSteps   = 20_000_000
	stepsPerNode = 100
	// usualSizeLimit is the default limit on a description. Raising that allows more steps, in proportion.
	usualSizeLimit = 256 << 20
	// bytesPerStep is how much text is read or compared in a step.
	bytesPerStep = 32
	// stepsPerCheck is how often the context is asked.
	stepsPerCheck = 1 << 14
)

// A meter bounds the work of finding targets. A short query can visit each value once for each path to it.
type meter struct {
	stopped                 func() error
	spent, limit, nextCheck int64
	// err is why the work must stop.
	err error
}

func newMeter(ctx context.Context, nodes int, limits document.Limits) *meter {
	steps := fixedSteps + stepsPerNode*int64(nodes)
	return &meter{stopped: ctx.Err, limit: steps * max(1, limits.Bytes/usualSizeLimit)}
}

// spend counts steps, and reports whether the work may go on.
func (m *meter) spend(steps int) bool {
	m.spent += int64(steps)
	if m.spent < m.nextCheck || m.err != nil {
		return m.err == nil
	}
	m.nextCheck = m.spent + stepsPerCheck
	m.err = m.stopped()
	if m.err == nil && m.spent > m.limit {
		m.err = fmt.Errorf("%w: finding the overlays' targets takes more than %d million steps; "+
			"have them name their paths, or double the size limit", document.ErrLimit, m.limit/1_000_000)
	}
	return m.err == nil
}
