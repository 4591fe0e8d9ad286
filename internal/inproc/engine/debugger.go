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

func debugStep(g *goroutine) {
	if Breakpoint.For == "" && Breakpoint.Step == r.steps {
		stopForDebugger(rt.Number(&g.G))
	}
}

// addFinding is the one way into the outcome's findings.
func (r *run) addFinding(f finding.Finding) {
	r.outcome.Findings = append(r.outcome.Findings, f)
	if Breakpoint.For != f.Kind || Breakpoint.Step != r.steps && f.Kind != finding.Livelock {
		return
	}
	culprit := r.last
	for _, g := range r.all {
		if g.ID == Breakpoint.In && g.Handle != nil {
			culprit = g
		}
	}
	stopForDebugger(rt.Number(&culprit.G))
}
