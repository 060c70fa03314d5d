package budget_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/budget"
)

func TestACallerGetsItsShareAndWaitsForMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(10, 6)
		take := func(caller string, amount int64) error {
			_, err := b.Take(t.Context(), caller, amount, time.Second)
			return err
		}
		release, err := b.Take(t.Context(), "ann", 100, 0)
		testkit.Must(t, err)
		testkit.Equal(t, take("ann", 1), budget.ErrOverShare)
		testkit.Equal(t, take("bob", 5), budget.ErrExhausted)
		testkit.Must(t, take("bob", 4))

		time.AfterFunc(time.Second/2, release)
		testkit.Must(t, take("cat", 6))
	})
}
