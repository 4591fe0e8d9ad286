// Package probe stands in for the hooked runtime and records the accesses that are reported.
package probe

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// Names labels memory by a pointer to it, or by the map itself.
type Names map[string]any

type event struct {
	Addr, Size uintptr
	Write      bool
	Line       int
	Mark       string
}

var (
	recording bool
	events    []event
	victim    *int
)

// Access takes the place of runtime.rrAccess.
func Access(addr, size uintptr, write bool) {
	if recording {
		events = append(events, event{Addr: addr, Size: size, Write: write, Line: userLine()})
		if write && victim != nil {
			*victim += 100
		}
	}
}

// Interfere plays a goroutine that adds to *n at the point before each store of the next recording.
func Interfere(n *int) { victim = n }

func userLine() int {
	for skip := 2; ; skip++ {
		if _, file, line, _ := runtime.Caller(skip); !strings.Contains(file, "zz_racerepro_mem") {
			return line
		}
	}
}

// Mark records a call among the accesses, and returns 0.
func Mark(name string) int {
	events = append(events, event{Mark: name + "()"})
	return 0
}

// Record returns the accesses of f.
func Record(f func()) []event {
	events, recording = nil, true
	defer func() { recording, victim = false, nil }()
	f()
	return events
}

// Expect checks the accesses of f, given as in "r:a w:b call()". Unnamed memory shows as "?".
func (names Names) Expect(t *testing.T, want string, f func()) {
	t.Helper()
	var got []string
	for _, e := range Record(f) {
		switch {
		case e.Mark != "":
			got = append(got, e.Mark)
		case e.Write:
			got = append(got, "w:"+names.find(e))
		default:
			got = append(got, "r:"+names.find(e))
		}
	}
	if got := strings.Join(got, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func (names Names) find(e event) string {
	for name, ref := range names {
		v, size := reflect.ValueOf(ref), uintptr(1)
		if v.Kind() == reflect.Pointer {
			size = v.Type().Elem().Size()
		}
		if v.Pointer() == e.Addr && size == e.Size {
			return name
		}
	}
	return "?"
}

// Line returns the line of its call.
func Line() int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

// PanicLine returns the line of the test file at which f panics, or 0.
func PanicLine(f func()) (line int) {
	defer func() {
		for skip := 0; recover() != nil || skip > 0 && line == 0; skip++ {
			if _, file, n, _ := runtime.Caller(skip); strings.HasSuffix(file, "_test.go") {
				line = n
			}
		}
	}()
	f()
	return 0
}
