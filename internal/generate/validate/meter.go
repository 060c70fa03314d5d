package validate

import (
	"context"
	"errors"
)

// A step is about the work of applying one schema to one value.
const (
	baseSteps     = 1_000_000
	stepsPerValue = 1000
	maxSteps      = 30_000_000
	// bytesPerStep is how much text one step reads.
	bytesPerStep = 16
	// pollEvery is the number of steps between two looks at the context.
	pollEvery = 4096
)

var errTooCostly = errors.New(
	"the inputs take more than the limit of work to be checked; give fewer values, or fewer levels of alternatives")

// A meter counts the work of one check, and stops it at its allowance or when its context ends.
type meter struct {
	ctx      context.Context
	steps    int
	allowed  int
	nextPoll int
	// remembered is the number of steps whose results are in a memory.
	remembered int
	// stopped is why the check was given up. Once it is set, no verdict means anything.
	stopped error
}

// newMeter allows for a value of that many keys and values, and that many bytes.
func newMeter(ctx context.Context, values, size int) meter {
	allowed := int64(baseSteps) + int64(values)*stepsPerValue + int64(size)
	return meter{ctx: ctx, allowed: int(min(allowed, maxSteps))}
}

// extend makes sure that there is some allowance left to explain a verdict with.
func (m *meter) extend() { m.allowed = max(m.allowed, m.steps+baseSteps) }

// spend counts steps, and reports whether the check may go on.
func (m *meter) spend(steps int) bool {
	m.steps += steps
	if m.steps >= m.nextPoll {
		m.poll()
	}
	return m.stopped == nil
}

// spendOn counts one reading of a text.
func (m *meter) spendOn(text string) bool { return m.spend(1 + len(text)/bytesPerStep) }

func (m *meter) poll() {
	m.nextPoll = m.steps + pollEvery
	if m.steps > m.allowed {
		m.stopped = errTooCostly
	}
	if err := m.ctx.Err(); err != nil {
		m.stopped = err
	}
}
