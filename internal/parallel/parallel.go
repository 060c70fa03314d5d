// Package parallel spreads numbered jobs over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls job with every number below n, and returns when all have run.
// Workers take numbers from a counter, which costs far less than a goroutine a job.
func Each(n int, job func(i int)) { With(runtime.GOMAXPROCS(0), n, job) }

// With is Each with a chosen number of workers, for jobs that wait on a network.
func With(workers, n int, job func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			job(i)
		}
	}
	var wg sync.WaitGroup
	for range min(workers, n) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}
