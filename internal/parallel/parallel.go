// Package parallel spreads jobs over the machine's cores.
//
// A panic on a goroutine that no one can recover on would end the embedding
// program. So a job's panic is raised again on the goroutine that waits for the job.
package parallel

import (
	"cmp"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Group runs jobs on goroutines of their own. The zero Group is ready.
type Group struct {
	running sync.WaitGroup
	fault   atomic.Pointer[any] // the first panic that Wait has not raised
}

// Go starts a job.
func (g *Group) Go(job func()) {
	g.running.Go(func() { g.run(job) })
}

func (g *Group) run(job func()) {
	defer func() {
		if fault := recover(); fault != nil {
			g.fault.CompareAndSwap(nil, &fault)
		}
	}()
	job()
}

// Wait returns when every job has ended. If one of them panicked, Wait panics with the same value.
func (g *Group) Wait() {
	g.running.Wait()
	if g.fault.Load() != nil {
		panic(*g.fault.Swap(nil)) //nolint:forbidigo // It hands on a job's panic, and starts none.
	}
}

// Each calls job with every number below n, and returns when all have run.
// Workers take numbers from a counter, which costs far less than a goroutine a job.
// After a panic no further job starts.
func Each(n int, job func(i int)) { With(runtime.GOMAXPROCS(0), n, job) }

// With is Each with a chosen number of workers, for jobs that wait on a network.
func With(workers, n int, job func(i int)) {
	var group Group
	var next atomic.Int64
	work := func() {
		for group.fault.Load() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			job(i)
		}
	}
	for range min(workers, n) - 1 {
		group.Go(work)
	}
	group.run(work)
	group.Wait()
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
	awaitTurn := func(i int) {
		written.L.Lock()
		defer written.L.Unlock()
		for turn != i {
			written.Wait()
		}
	}
	passTurn := func(err error) {
		written.L.Lock()
		defer written.L.Unlock()
		failure = cmp.Or(failure, err)
		turn++
		written.Broadcast()
	}
	Each(n, func(i int) {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)

		// A piece that panics must still pass its turn on, or the later ones would wait for ever.
		err := io.ErrShortWrite
		defer func() {
			awaitTurn(i)
			passTurn(err)
		}()
		made, refused := piece((*buffer)[:0], i)
		*buffer = made
		awaitTurn(i)
		if refused != nil || failure != nil {
			err = refused
			return
		}
		_, err = w.Write(made)
	})
	return failure
}
