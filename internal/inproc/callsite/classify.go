package callsite

// Whose operations are scheduling points. Recordings depend on these lists, so they must never change.
//
// An operation is a scheduling point unless a library does it for reasons of its own. When fmt locks
// a cache, no test cares who goes first, and whether it locks at all depends on what earlier runs left
// there. When net/http or database/sql locks, the order can decide a test.

import (
	"path"
	"runtime"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// class says what a frame makes of an operation that it calls.
type class uint8

const (
	loud        class = iota // a scheduling point
	quiet                    // none
	transparent              // it implements the operation, so its caller decides
	passThrough              // transparent for its caller's channels and timers, and quiet for its own locks
)

// classify returns the class of a frame. source is GOROOT/src.
func classify(f model.Frame, source string) class {
	file, standard := strings.CutPrefix(f.File, source+"/")
	switch {
	case standard && strings.HasSuffix(file, "_test.go"):
		return loud
	case standard:
		return classifyStandard(path.Dir(file), f.Origin)
	case strings.Contains(f.File, "pgregory.net/rapid"):
		return quiet
	case f.Origin == model.Tool && !strings.Contains(f.File, "/testify"): // Eventually and mocks have real concurrency
		return transparent
	}
	return loud
}

// classifyStandard goes from the particular to the general: a package, then the tree that it lies in.
func classifyStandard(pkg string, origin model.Origin) class {
	switch pkg {
	case "runtime", "maps", "slices", "iter", "internal/sync":
		return transparent
	case "reflect", "time", "net":
		return passThrough
	case "crypto/tls", "os/exec", "os/signal", "internal/singleflight":
		return loud
	}
	tree, _, _ := strings.Cut(pkg, "/")
	if tree == "sync" || strings.HasPrefix(pkg, "internal/runtime/") || strings.HasPrefix(pkg, "internal/racerepro/") {
		return transparent
	}
	if origin == model.User { // the package's own tests are being explored
		return loud
	}
	if pkg == "net/textproto" || pkg == "net/netip" {
		return quiet
	}
	switch tree {
	case "bytes", "compress", "crypto", "encoding", "flag", "fmt", "go", "hash", "html", "image", "internal", "math", "mime",
		"os", "regexp", "runtime", "strconv", "strings", "syscall", "testing", "text", "unicode", "unique", "vendor", "weak":
		return quiet
	}
	return loud
}

// isLocking reports whether op is how a library guards its own caches.
func isLocking(op abi.Op) bool {
	return abi.OpLock <= op && op <= abi.OpOnceDone || abi.OpMapLoad <= op && op <= abi.OpCompareAndSwap
}

// alwaysLoud reports whether op is a scheduling point even in a quiet library.
func alwaysLoud(op abi.Op) bool {
	switch op {
	case abi.OpSleep, abi.OpYield, abi.OpSpawned, abi.OpSemaphore, abi.OpNet, abi.OpCheck:
		return true
	}
	return false
}

// carriers returns the packages of the standard library that carry out op for their callers, if op is one
// that the rest of it does only for reasons of its own. So log's reading of the clock is no scheduling
// point, and the user's is one.
func carriers(op abi.Op) (packages []string, usersOnly bool) {
	switch op {
	case abi.OpPool, abi.OpCollect, abi.OpWeak:
		return []string{"weak"}, true
	case abi.OpSignal:
		return []string{"syscall", "os"}, true
	case abi.OpGetenv, abi.OpSetenv:
		return []string{"syscall", "os", "testing"}, true
	case abi.OpClock:
		return []string{"time"}, true
	case abi.OpLog, abi.OpCleanup:
		return []string{"testing", "testing/synctest"}, true
	}
	return nil, false
}

// standardPackage returns the package of a frame, if that is in the standard library and no test of it.
func standardPackage(f model.Frame, source string) (pkg string, ok bool) {
	file, standard := strings.CutPrefix(f.File, source+"/")
	if !standard || strings.HasSuffix(file, "_test.go") {
		return "", false
	}
	return path.Dir(file), true
}

// onlyCaches reports whether a quiet operation in f is known to guard nothing that a caller can see.
// A search claims to have covered every schedule only if no two goroutines meet in any other.
func onlyCaches(op abi.Op, f model.Frame, source string) bool {
	pkg, standard := standardPackage(f, source)
	if !standard {
		return true // rapid's draws are made before the run
	}
	switch pkg {
	case "encoding/gob":
		return false
	case "internal/poll": // elsewhere, a descriptor's lock has no scheduling point before it
		return runtime.GOOS == "linux"
	case "math/rand": // it locks only the source that Seed installs
		return op != abi.OpLock
	}
	tree, _, _ := strings.Cut(pkg, "/")
	switch tree {
	case "bytes", "compress", "crypto", "encoding", "fmt", "hash", "internal", "math", "net", "os", "reflect", "regexp",
		"strconv", "strings", "syscall", "testing", "time", "unicode", "unique", "vendor", "weak":
		return true
	}
	_, usersOnly := carriers(op)
	return usersOnly
}
