package worker

// Whether runs have changed the program's package-level variables.
//
// A look can cost a hundred times as much as a run. But a change stays, so a worker may skip looks as
// long as its last run is followed by one.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/globals"
)

type stateWatch struct {
	layout *globals.Layout
	first  uint64
	// differs stays set once a look has found a change, or could not see everything.
	differs bool
	// due is the real time from which another look takes a small enough share.
	due int64
}

// begin takes the first look, unless that has been done.
func (w *stateWatch) begin(layout *globals.Layout) {
	if w.layout == nil {
		w.layout = layout
		w.first = w.look()
	}
}

func (w *stateWatch) look() uint64 {
	const looksShare = 20
	rt := &abi.Runtime
	began := rt.RealTime()
	sum, complete := w.layout.Sum(rt.Data(), rt.Object)
	w.differs = w.differs || !complete
	w.due = began + looksShare*(rt.RealTime()-began)
	return sum
}

// changed may be late with its news, unless it must be sure.
func (w *stateWatch) changed(sure bool) bool {
	if !w.differs && (sure || abi.Runtime.RealTime() >= w.due) {
		changed := w.look() != w.first
		w.differs = w.differs || changed
	}
	return w.differs
}
