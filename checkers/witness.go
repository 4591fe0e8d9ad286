package checkers

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/racerepro/racerepro/internal/bridge"
)

// witness is who called a checker, and from where.
type witness struct {
	goroutine string
	pc        uintptr
}

// caller describes the call of the function that calls it.
func caller() witness {
	var pc [1]uintptr
	const skipped = 3 // Callers, caller and the checker's own function
	runtime.Callers(skipped, pc[:])
	if bridge.InRun() {
		return witness{bridge.API.Self(), pc[0]}
	}
	return witness{"goroutine " + goroutineNumber(), pc[0]}
}

func (w witness) line() string {
	frame, _ := runtime.CallersFrames([]uintptr{w.pc}).Next()
	return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
}

func (w witness) String() string { return w.goroutine + " at " + w.line() }

// goroutineNumber tells goroutines apart, which their names need not. It differs between replays.
func goroutineNumber() string {
	var buffer [40]byte
	header := string(buffer[:runtime.Stack(buffer[:], false)])
	number, _, _ := strings.Cut(strings.TrimPrefix(header, "goroutine "), " ")
	return number
}
