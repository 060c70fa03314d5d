// Package parallel spreads numbered jobs over the machine's cores.
package parallel

import (
	"cmp"
	"io"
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

// Write makes n pieces at once, each by appending to a buffer, and writes them
// in order. It holds one piece for each core, and stops at the first error.
func Write(w io.Writer, n int, piece func(buffer []byte, i int) ([]byte, error)) error {
	var (
		buffers = sync.Pool{New: func() any { return new([]byte) }}
		written = sync.NewCond(&sync.Mutex{})
		turn    int
		failure error
	)
	Each(n, func(i int) {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		var err error
		*buffer, err = piece((*buffer)[:0], i)

		written.L.Lock()
		defer written.L.Unlock()
		for turn != i {
			written.Wait()
		}
		if failure == nil && err == nil {
			_, err = w.Write(*buffer)
		}
		failure = cmp.Or(failure, err)
		turn++
		written.Broadcast()
	})
	return failure
}
