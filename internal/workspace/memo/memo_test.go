package memo_test

import (
	"io"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/memo"
)

func TestAValueLastsUntilItsStampChangesOrItsRoomIsNeeded(t *testing.T) {
	var cache memo.Cache[int]
	for i, step := range []struct {
		key, stamp string
		weight     int
		err        error
		want       int
	}{
		{"a", "1", 1, nil, 0}, {"a", "1", 1, nil, 0}, {"a", "2", 1, nil, 2},
		{"b", "1", 1, io.EOF, 3}, {"b", "1", 1, nil, 4}, {"a", "2", 1, nil, 2},
		{"huge", "", 1 << 30, nil, 6}, {"huge", "", 1, nil, 6}, {"a", "2", 1, nil, 8},
	} {
		got, _ := cache.Get(step.key, step.stamp, func() (int, int, error) { return i, step.weight, step.err })
		testkit.Equal(t, got, step.want)
	}
}
