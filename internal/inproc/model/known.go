package model

// Known is a schedule that has failed before, or one close to it.
type Known struct {
	Schedule Schedule
	// Epoch is the wall-clock time at which its process started, in Unix nanoseconds.
	Epoch int64
	// File is its recording, if it has one, and Expected what that expects.
	File     string
	Expected Expected
	// Diagnosis holds for a run that goes as expected.
	Diagnosis Diagnosis
}

// Expected is what a faithful replay sees.
type Expected struct {
	// Key is that of the finding.
	Key   string
	Steps int
	Trail []uint16
}

// Divergence returns the first step, from 1, at which run is seen to differ, or 0.
func (e Expected) Divergence(run *Witness) int {
	if run.Died || e.Steps == 0 { // a process that dies takes its steps with it
		return 0
	}
	common := min(e.Steps, run.Steps)
	marks := min(len(e.Trail), len(run.Record.Trail))
	mark := 0
	for step := 1; step <= common && mark < marks; step++ {
		if !Marked(step) {
			continue
		}
		if e.Trail[mark] != run.Record.Trail[mark] {
			return step
		}
		mark++
	}
	if e.Steps != run.Steps {
		return common + 1
	}
	return 0
}
