package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Breakpoint says where a traced run calls stopForDebugger.
var Breakpoint wire.Stop

// stopForDebugger is where Delve has its breakpoint. It then shows the given goroutine.
//
//go:noinline
func stopForDebugger(goroutine uint64) { lastStop = goroutine }

var lastStop uint64 //nolint:unused // it keeps the argument alive for Delve

// debugger stops a run before the step that Breakpoint names.
type debugger struct {
	unconcerned
	run *run
}

func (d debugger) stepping(g *goroutine) {
	if Breakpoint.For == "" && Breakpoint.Step == d.run.steps {
		stopForDebugger(rt.Number(&g.G))
	}
}

// stopAtFinding stops a run that has just made the finding that Breakpoint names.
func stopAtFinding(run *run, kind finding.Kind) {
	if Breakpoint.For != kind || Breakpoint.Step != run.steps && kind != finding.Livelock {
		return
	}
	culprit := run.last
	for _, g := range run.all {
		if g.ID == Breakpoint.In && g.Handle != nil {
			culprit = g
		}
	}
	stopForDebugger(rt.Number(&culprit.G))
}
