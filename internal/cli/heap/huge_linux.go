package heap

import (
	"syscall"
	"unsafe"
)

// populateWrite is MADV_POPULATE_WRITE, which maps pages and leaves their contents as they are. Linux 5.14 added it.
const populateWrite = 23

// useHugePages asks for huge pages under the next size bytes of heap, since a run
// otherwise spends a third of its time on page faults. The advice stays with the
// addresses when the block is collected, and a page costs nothing until it is touched.
//
// It returns a function that maps the first bytes of that heap ahead of their use.
// If the kernel refuses either request, the run is only slower.
func useHugePages(size int) (mapAhead func(bytes int)) {
	block := make([]byte, size)
	_ = syscall.Madvise(block, syscall.MADV_HUGEPAGE)
	start := uintptr(unsafe.Pointer(&block[0])) // A pointer would keep the block from being reused.
	return func(bytes int) {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, uintptr(min(bytes, size)), populateWrite)
	}
}
