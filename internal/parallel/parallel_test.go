package parallel_test

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

func recovered(run func()) (fault any) {
	defer func() { fault = recover() }()
	run()
	return nil
}

func TestAPanicOnAnyWorkerReachesTheCaller(t *testing.T) {
	const workers = 4
	for faulty := range workers {
		// Each worker holds one job until all have one, so most of these panics are on other goroutines.
		var started sync.WaitGroup
		started.Add(workers)
		fault := recovered(func() {
			parallel.With(workers, workers, func(i int) {
				started.Done()
				started.Wait()
				if i == faulty {
					panic(i)
				}
			})
		})
		if fault != faulty {
			t.Errorf("job %d: recovered %v", faulty, fault)
		}
	}
}

func TestAGroupRaisesAPanicOnce(t *testing.T) {
	var group parallel.Group
	group.Go(func() { panic("broken") })
	if fault := recovered(group.Wait); fault != "broken" {
		t.Errorf("recovered %v", fault)
	}
	if fault := recovered(group.Wait); fault != nil {
		t.Errorf("recovered %v again", fault)
	}
}

func TestWriteStopsAtAFaultyPiece(t *testing.T) {
	broken := errors.New("broken")
	for _, panics := range []bool{false, true} {
		var out strings.Builder
		var err error
		fault := recovered(func() {
			err = parallel.Write(&out, 100, func(buffer []byte, i int) ([]byte, error) {
				if i == 5 && panics {
					panic(broken)
				}
				if i == 5 {
					return nil, broken
				}
				return strconv.AppendInt(buffer, int64(i), 10), nil
			})
		})
		if panics {
			err, _ = fault.(error)
		}
		if !errors.Is(err, broken) || out.String() != "01234" {
			t.Errorf("panics %t: wrote %q, and ended with %v", panics, out.String(), err)
		}
	}
}
