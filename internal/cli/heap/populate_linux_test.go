package heap

import (
	"bytes"
	"testing"
	"unsafe"
)

func TestPopulatingChangesNothingThatTheMemoryHolds(t *testing.T) {
	block := make([]byte, 3*hugePage+smallStep)
	want := bytes.Repeat([]byte("in use"), hugePage/2)
	copy(block, want)
	start := uintptr(unsafe.Pointer(unsafe.SliceData(block)))
	populate(start, start+uintptr(len(block)))
	if !bytes.Equal(bytes.TrimRight(block, "\x00"), want) {
		t.Error("the block's bytes changed")
	}
}
