package engine

// What the worker needs of the engine to make runs in copies of its process.

import "github.com/racerepro/racerepro/internal/inproc/callsite"

// lasting is whether init, TestMain or a run has had an effect that may outlast the process.
var lasting lastingEffects

type lastingEffects struct {
	exist bool
	// callsIntoC is how many the runtime had made by itself. What the others did is not known.
	callsIntoC int64
}

func (e *lastingEffects) note(leftFiles bool) {
	usedC := rt.CallsIntoC() != e.callsIntoC
	e.exist = e.exist || leftFiles || usedC || shared.Outside != "" || r.outcome.Inexact.Text != ""
}

// Contained reports whether all that the process has done so far will be gone when it ends.
func Contained() bool { return revised() && !lasting.exist }

// PrepareCopy does once what each copy would do in its first run, and learns the sites that the last one met.
func PrepareCopy(journal callsite.Journal) {
	files.BeginRun(shared.TempDir)
	rt.Threads()
	sites.Learn(journal)
}

// BeginCopy has the sites that this copy meets written down for the next.
func BeginCopy(journal callsite.Journal) { sites.Journal = journal }
