package cli

import (
	"fmt"
	"io"
	"os"
	"syscall"
)

// isSystemLog reports whether systemd has connected an output to its journal. The variable names that
// stream's device and inode. It must be compared, since programs with other outputs inherit it.
func isSystemLog(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && os.Getenv("JOURNAL_STREAM") == fmt.Sprintf("%d:%d", stat.Dev, stat.Ino)
}
