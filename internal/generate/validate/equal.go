package validate

import (
	"context"
	"encoding/json"
	"hash/maphash"
	"math"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A choice is the values of an enum or a const, found by their hash so that a long list costs no more than a short one.
type choice struct {
	values  map[uint64][]document.Node
	kinds   [document.Object + 1]bool
	message string
}

func newChoice(keyword string, values []any, seed maphash.Seed) (*choice, error) {
	text, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	list, err := document.ParseValue(keyword, text)
	if err != nil {
		return nil, err
	}
	c := &choice{values: make(map[uint64][]document.Node, len(values))}
	r := run{meter: meter{ctx: context.Background(), allowed: math.MaxInt}, seed: seed}
	for value := range list.Items() {
		hash := r.hash(value)
		c.values[hash] = append(c.values[hash], value)
		c.kinds[value.Kind()] = true
	}
	c.message = keyword + " failed"
	if !c.kinds[document.Array] && !c.kinds[document.Object] {
		c.message = mustBeOneOf(list)
	}
	return c, nil
}

func (r *run) isAmong(value document.Node, c *choice) bool {
	if !c.kinds[value.Kind()] {
		return false
	}
	for _, listed := range c.values[r.hash(value)] {
		if r.equal(value, listed) {
			return true
		}
	}
	return false
}

// hash gives equal values the same number, whatever their spelling or the order of their keys.
func (r *run) hash(value document.Node) uint64 {
	if value.Kind() < document.Array {
		return r.hashAnew(value)
	}
	return r.hashes.recall(&r.meter, value.Ordinal(), func() uint64 { return r.hashAnew(value) })
}

func (r *run) hashAnew(value document.Node) uint64 {
	text := value.Text()
	if !r.spendOn(text) {
		return 0
	}
	var sum uint64
	switch value.Kind() {
	case document.Array:
		for item := range value.Items() {
			sum = r.mix(sum, r.hash(item))
		}
	case document.Object:
		for _, member := range value.Written() {
			sum += r.mix(r.hash(member.KeyNode()), r.hash(member))
		}
	case document.Number:
		r.spend(1)
		sum = maphash.Comparable(r.seed, parseDecimal(text))
	default:
		sum = maphash.String(r.seed, text)
	}
	return r.mix(uint64(value.Kind()), sum)
}

func (r *run) mix(a, b uint64) uint64 { return maphash.Comparable(r.seed, [2]uint64{a, b}) }

// equal is asked only of values with the same hash, so its work is about what hashing them was counted as.
func (r *run) equal(a, b document.Node) bool {
	if a.Kind() != b.Kind() || !r.spend(1) {
		return false
	}
	switch a.Kind() {
	case document.Number:
		return parseDecimal(a.Text()) == parseDecimal(b.Text())
	case document.Array:
		return r.equalItems(a, b)
	case document.Object:
		for key, member := range a.Written() {
			if !r.spend(stepsPerEntry) || !r.equal(member, b.Get(key)) {
				return false
			}
		}
		return a.Len() == b.Len()
	}
	return a.Text() == b.Text()
}

func (r *run) equalItems(a, b document.Node) bool {
	others := make([]document.Node, 0, b.Len())
	for item := range b.Items() {
		others = append(others, item)
	}
	for item := range a.Items() {
		if len(others) == 0 || !r.equal(item, others[0]) {
			return false
		}
		others = others[1:]
	}
	return len(others) == 0
}

// stepsPerEntry is the cost of an entry in a large map.
const stepsPerEntry = 12

// firstRepeat returns the positions of the first item that equals an earlier one, and of that one.
func (r *run) firstRepeat(list document.Node) (earlier, later int, found bool) {
	seen := map[uint64]struct{}{}
	for item := range list.Items() {
		hash := r.hash(item)
		if !r.spend(stepsPerEntry) {
			break
		}
		if _, repeated := seen[hash]; repeated {
			earlier = r.position(list, item, hash)
			if earlier < later {
				return earlier, later, true
			}
		}
		seen[hash] = struct{}{}
		later++
	}
	return 0, 0, false
}

// position returns that of the first item which equals value.
func (r *run) position(list, value document.Node, hash uint64) int {
	i := 0
	for item := range list.Items() {
		if r.hash(item) == hash && r.equal(item, value) {
			break
		}
		i++
	}
	return i
}
