package budget_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/budget"
)

func TestACallerGetsItsShareAndWaitsForMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(budget.Limits{Caller: 4, Family: 6, Total: 10})
		take := func(caller, family string, amount int64) string {
			_, err := b.Take(t.Context(), budget.Holder{Caller: caller, Family: family}, amount, time.Second)
			if full, ok := errors.AsType[*budget.FullError](err); ok {
				return fmt.Sprint(*full)
			}
			testkit.Must(t, err)
			return "taken"
		}
		release, err := b.Take(t.Context(), budget.Holder{Caller: "run1", Family: "ann"}, 100, 0)
		testkit.Must(t, err)
		testkit.Equal(t, take("run1", "ann", 1), "{true run1}")
		testkit.Equal(t, take("run2", "ann", 3), "{true ann}")
		testkit.Equal(t, take("run2", "ann", 2), "taken")
		testkit.Equal(t, take("run3", "bob", 3), "taken")
		testkit.Equal(t, take("run4", "cat", 2), "{false ann}")

		time.AfterFunc(time.Second/2, release)
		testkit.Equal(t, take("run4", "cat", 2), "taken")

		release = b.Charge(budget.Holder{Caller: "run5", Family: "dan"}, 50)
		testkit.Equal(t, take("run4", "cat", 1), "{false dan}")
		release()
		testkit.Equal(t, take("run4", "cat", 1), "taken")
	})
}
