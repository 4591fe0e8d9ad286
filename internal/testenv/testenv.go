// Package testenv tells the project's own tests what the machine offers.
package testenv

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// Cgo reports whether the go command can use a C compiler, which -race needs too.
var Cgo = sync.OnceValue(func() bool {
	out, err := exec.Command("go", "env", "CGO_ENABLED").Output()
	return err == nil && strings.TrimSpace(string(out)) == "1"
})

// Need skips t unless the machine has something. In CI, which must run everything, it fails t instead.
func Need(t testing.TB, what string, present bool) {
	t.Helper()
	if present {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatal("CI must have " + what)
	}
	t.Skip("it needs " + what)
}
