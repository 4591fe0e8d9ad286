package model

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

func TestPast(t *testing.T) {
	use := func(goroutine int, op abi.Op, object int) Step {
		return Step{Goroutine: goroutine, Op: op, Object: object, Cause: -1}
	}
	// In each trace, the past is that of the last step. It has the steps marked x.
	for name, c := range map[string]struct {
		trace Trace
		want  string
	}{
		"a write and what came before it, but not what came after": {Trace{Steps: []Step{
			use(1, abi.OpLock, 2), use(1, abi.OpStore, 1), use(1, abi.OpUnlock, 2), use(2, abi.OpAdd, 3), use(0, abi.OpLoad, 1),
		}}, "xx..x"},
		"readers do not affect each other": {Trace{Steps: []Step{
			use(1, abi.OpLoad, 1), use(2, abi.OpStore, 1), use(3, abi.OpLoad, 1), use(0, abi.OpLoad, 1),
		}}, "xx.x"},
		"a waker": {Trace{Steps: []Step{use(1, abi.OpSend, 1), use(1, abi.OpSend, 2), {Op: abi.OpResume, Cause: 0}}}, "x.x"},
		"every channel of a select": {Trace{Steps: []Step{
			use(1, abi.OpClose, 2), use(2, abi.OpClose, 3), {Op: abi.OpSelect, Object: 1, Channels: []int{1, 2}, Cause: -1},
		}}, "x.x"},
		"who set a timer": {Trace{
			Steps: []Step{use(1, abi.OpSetTimer, 0), use(2, abi.OpYield, 0), {Cause: -1, Timer: 1}}, Timers: []Timer{{Set: 0}},
		}, "x.x"},
		"who sent a message": {Trace{
			Steps: []Step{use(1, abi.OpNet, 1), use(2, abi.OpNet, 2), use(0, abi.OpNet, 3)}, Messages: []Message{{Sent: 0, Received: 2}},
		}, "x.x"},
		"a log ties nobody together": {Trace{Steps: []Step{use(1, abi.OpLog, 1), use(0, abi.OpLog, 1)}}, ".x"},
	} {
		got := ""
		for _, in := range c.trace.Past(-1, len(c.trace.Steps)-1, len(c.trace.Steps)) {
			got += map[bool]string{true: "x", false: "."}[in]
		}
		require.Equal(t, c.want, got, name)
	}
}
