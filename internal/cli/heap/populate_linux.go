package heap

import (
	"syscall"
	"time"
)

const (
	// madvisePopulateWrite is MADV_POPULATE_WRITE, which maps pages without changing what they hold.
	madvisePopulateWrite = 23

	hugePage = 2 << 20
	// slowHugePage is about what mapping as much memory in small pages takes.
	slowHugePage = time.Millisecond
	// smallStep is how much is mapped at a time in small pages.
	smallStep = 512 << 10
)

// populate has the kernel map the heap between two addresses, on a core that start-up leaves idle, since a run
// otherwise spends a sixth of its time on page faults. If the kernel refuses, the run is only slower.
//
// It asks for huge pages for as long as they come quickly. They usually cost a fifth of what small ones do. But a
// virtual machine may have handed its free ones back to its host, and they then cost three times as much.
func populate(at, end uintptr) {
	wantHuge := true
	for at < end {
		size := min(smallStep-at%smallStep, end-at)
		if wantHuge && at%hugePage == 0 && end-at >= hugePage {
			size = hugePage
			wantHuge = mapHugePage(at) < slowHugePage
		} else {
			advise(at, size, madvisePopulateWrite)
		}
		at += size
		pause()
	}
}

// mapHugePage returns how long the mapping took.
func mapHugePage(at uintptr) time.Duration {
	start := time.Now()
	advise(at, hugePage, syscall.MADV_HUGEPAGE)
	advise(at, hugePage, madvisePopulateWrite)
	return time.Since(start)
}

func advise(at, size, advice uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, at, size, advice)
}

// pause lets start-up take a lock that it needs in order to map memory, and that each step holds.
// Without it this thread takes the lock again first, and Linux lets it for 4 ms.
func pause() {
	// Linux would otherwise add 50 µs to the sleep.
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, 1, 0)
	_ = syscall.Nanosleep(&syscall.Timespec{Nsec: 1000}, nil)
}
