//go:build unix

package cli

import (
	"io"
	"os"
	"syscall"
)

// pollInput returns standard input in a form for which the Go runtime waits as it does for the network. A read
// that blocks keeps its thread, so each message would have to wake another, which takes a tenth of a whole call.
// It leaves alone a terminal or a file, and a socket that is also an output. Call restore when done.
func pollInput(in io.Reader) (polled io.Reader, restore func()) {
	if in != os.Stdin || !isOnlyInput(os.Stdin) {
		return in, func() {}
	}
	// The runtime polls a file that does not block when it is made. Each file closes its own descriptor.
	descriptor, err := syscall.Dup(syscall.Stdin)
	if err != nil {
		return in, func() {}
	}
	syscall.CloseOnExec(descriptor)
	_ = syscall.SetNonblock(descriptor, true) // If this fails, the file is read as any other.
	return os.NewFile(uintptr(descriptor), os.Stdin.Name()), func() {
		_ = syscall.SetNonblock(syscall.Stdin, false) // This is for whoever reads the pipe next, if anyone does.
	}
}

func isOnlyInput(file *os.File) bool {
	in, err := file.Stat()
	if err != nil || in.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return false
	}
	for _, output := range []*os.File{os.Stdout, os.Stderr} {
		if out, err := output.Stat(); err != nil || os.SameFile(in, out) {
			return false
		}
	}
	return true
}
