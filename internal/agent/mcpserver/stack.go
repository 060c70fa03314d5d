package mcpserver

// growStack gives a new goroutine at once the stack that a call needs. The SDK starts one for each request, and
// the runtime would double its stack three times deep within the call, copying every frame: a twentieth of a read.
// It must be given false, which the compiler cannot know.
//
//go:noinline
func growStack(use bool) byte {
	if !use {
		return 0
	}
	var frame [24 << 10]byte
	return last(frame[:])
}

//go:noinline
func last(data []byte) byte { return data[len(data)-1] }
