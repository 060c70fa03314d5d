package cli_test

import (
	"os"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// "capture NAME FILE PATTERN" sets $NAME to the pattern's match in a file, once there is one. FILE may be stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	for range 3000 {
		text, _ := os.ReadFile(ts.MkAbs(args[1])) // it may not be there yet
		if args[1] == "stdout" {
			text = []byte(ts.ReadFile("stdout"))
		}
		if found := regexp.MustCompile(args[2]).Find(text); found != nil {
			ts.Setenv(args[0], string(found))
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s has no match for %s", args[1], args[2])
}
