package heap

import (
	"syscall"
	"unsafe"
)

// madvisePopulateWrite is MADV_POPULATE_WRITE, which maps pages without changing what they hold.
const madvisePopulateWrite = 23

// populateAhead has the kernel map a block of the heap on a core that start-up leaves idle, since a run otherwise
// spends a sixth of its time on page faults. It keeps only the block's address, so the block can be freed and
// its place used meanwhile. If the kernel refuses, the run is only slower.
//
// Huge pages are cheaper still on a warm machine. But a virtual machine hands its free ones back to
// its host, and getting them again can take longer than the whole run.
func populateAhead(block []byte) {
	const step = 2 << 20
	start := uintptr(unsafe.Pointer(unsafe.SliceData(block)))
	end := start + uintptr(len(block))
	go func() {
		for at := start; at < end; at += step {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, at, min(step, end-at), madvisePopulateWrite)
			// Each step holds a lock that start-up needs in order to map memory. Without
			// a pause this thread takes it again first, and Linux lets it for 4 ms.
			_ = syscall.Nanosleep(&syscall.Timespec{Nsec: 1000}, nil)
		}
	}()
}
