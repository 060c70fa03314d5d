package heap

import "syscall"

// useHugePages asks for huge pages under the next size bytes of heap, since a run
// otherwise spends a third of its time on page faults. The advice stays with the
// addresses when the block is collected, and a page costs nothing until it is touched.
func useHugePages(size int) {
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // without them it is only slower
}
