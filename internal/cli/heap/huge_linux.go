package heap

import "syscall"

// adviseHugePages asks for huge pages under a block of the heap, since a run otherwise spends a third
// of its time on page faults. The advice stays with the addresses when the block is collected, and a
// page costs nothing until it is touched. If the kernel refuses, the run is only slower.
func adviseHugePages(block []byte) { _ = syscall.Madvise(block, syscall.MADV_HUGEPAGE) }
