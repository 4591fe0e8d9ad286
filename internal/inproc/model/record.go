package model

import "slices"

// Course is what a run did. It has a Record and a Trace only if the job asked for them.
type Course struct {
	Steps int
	// Fingerprint hashes the steps and the choices, so that it is equal on every faithful replay.
	Fingerprint uint64
	Record      Record
	Trace       Trace
}

// Witness is a run as a report or a recording needs it.
type Witness struct {
	Course
	// Epoch is the wall-clock time at which its process started, in Unix nanoseconds.
	Epoch int64
	// Output is what the test wrote to standard output and standard error.
	Output string
	// Died says that the process did not survive it, which leaves Course empty.
	Died bool
}

// Record is a run in the forms that replay and shrinking need.
type Record struct {
	Departures          []Departure
	Segments            []Segment
	Preemptions, Stalls int
	// Turns are in the order in which their waits ended.
	Turns []Turn
	// Stalled is the virtual time that the stalls took, in nanoseconds.
	Stalled int64
	// Slow says that the run did what only a slow machine would, be it a stall or a choice.
	Slow bool
	// Go is the release that built the program.
	Go string
	// Trail holds 12 bits of the fingerprint after each Marked step.
	Trail []uint16
	Logs  []string
}

// Choices returns the departures that are not about who runs.
func (r *Record) Choices() []Departure {
	return slices.DeleteFunc(slices.Clone(r.Departures), func(d Departure) bool { return d.Pick == 0 })
}

// Script returns the schedule that repeats r, which is the record of a run of s.
func (r *Record) Script(s *Schedule) Schedule {
	script := Schedule{Premises: s.Premises, Strategy: Script, Seed: s.Seed, Patience: s.Patience, Cutoff: s.Cutoff, Departures: r.Departures}
	if r.Stalls > 0 || r.Slow {
		script.Stall = s.Stall
	}
	return script
}

// Marked reports whether a trail has an entry for a step, counted from 1. Every step of an
// ordinary run has one; a very long run's thin out, to keep its recording small.
func Marked(step int) bool {
	const dense = 4096
	stride := 1
	for span := dense; span < step; span *= 4 {
		stride = span / 64
	}
	return step%stride == 0
}
