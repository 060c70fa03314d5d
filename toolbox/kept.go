package toolbox

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/integration"
)

// These bound the answers that a box keeps. The newest is kept whatever its size.
const (
	maxKept      = 32
	maxKeptBytes = 64 << 20
)

// keptPrefix starts a place in a kept answer. A key that cannot be guessed and a colon follow it.
const keptPrefix = "kept-"

// keptAnswers holds the latest answers that were cut, and whose calls must not be made again.
type keptAnswers struct {
	mu      sync.Mutex
	answers []keptAnswer
	bytes   int
}

type keptAnswer struct {
	key, tool string
	answer    *integration.Answer
}

// add returns what goes before a place in the answer.
func (k *keptAnswers) add(tool string, answer *integration.Answer) string {
	key := keptPrefix + rand.Text() + ":"
	k.mu.Lock()
	defer k.mu.Unlock()
	k.bytes += len(answer.Body)
	for len(k.answers) > 0 && (len(k.answers) >= maxKept || k.bytes > maxKeptBytes) {
		k.bytes -= len(k.answers[0].answer.Body)
		k.answers = slices.Delete(k.answers, 0, 1)
	}
	k.answers = append(k.answers, keptAnswer{key: key, tool: tool, answer: answer})
	return key
}

// read gives the part of a kept answer that a request asks for.
func (k *keptAnswers) read(r *Request) *Result {
	k.mu.Lock()
	answers := slices.Clone(k.answers)
	k.mu.Unlock()
	for _, kept := range answers {
		if place, matches := strings.CutPrefix(r.View.ReadFrom, kept.key); matches && kept.tool == r.Entry.Tool.ID {
			r.keptAs = kept.key
			r.View.ReadFrom = place
			return r.Result(kept.answer, nil)
		}
	}
	return errorResult(errors.New("that answer is no longer kept, and nothing was sent; do not repeat the call for it"))
}
