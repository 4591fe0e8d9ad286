package worker

// A job of many runs reports only those that add something, so that its reply stays small.
//
// Of 5,000 runs that pass and leak the same janitor, only the first is news. A run that fails is news
// too, and ends the job, since the search must look at it before it asks for more.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/engine"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Machine makes the runs of one process. It is the engine, or a fake in tests.
type Machine interface {
	// Run returns an outcome that is valid until the next.
	Run(s *model.Schedule, detail wire.Detail, wanted engine.Wanted) *wire.Outcome
	// Spent reports whether the process should be replaced before another run.
	Spent() bool
	// RealTime reads a monotonic clock, in nanoseconds.
	RealTime() int64
}

// longestJob keeps a search informed when runs turn out slower than it expected.
const longestJob = 500e6

// Do carries out a job.
func Do(m Machine, job *wire.Job) *wire.Reply {
	told := &told{identities: map[uint64]bool{}}
	if job.Count == 0 {
		o := m.Run(&job.Schedule, job.Detail, told.wants)
		return &wire.Reply{Outcome: *o, Runs: 1, Steps: int64(o.Steps), Spent: m.Spent()}
	}
	var schedule model.Schedule
	reply, wants, began := &wire.Reply{}, told.wants, m.RealTime()
	for reply.Runs < job.Count {
		if job.Counting {
			told.forgetFindings()
		}
		strategy.Derive(&schedule, &job.Search, job.First+reply.Runs*job.Stride)
		o := m.Run(&schedule, wire.Bare, wants)
		reply.Runs++
		reply.Steps += int64(o.Steps)
		urgent := isUrgent(&o.Facts)
		told.dropRepeats(&o.Facts)
		if urgent || told.lacks(&o.Facts) {
			reply.News = append(reply.News, wire.News{Runs: reply.Runs, Steps: reply.Steps, Facts: told.add(o.Facts)})
		}
		if !o.Lesson.Empty() && !o.Stopped() { // how far a stopped run got is a matter of timing
			reply.Lessons = append(reply.Lessons, wire.Lesson{Runs: reply.Runs, Lesson: o.Lesson})
		}
		// The goroutines of a run that was cut short may hold locks that the next one needs.
		reply.Spent = urgent && !o.Returned || m.Spent()
		if urgent || reply.Spent || m.RealTime()-began > longestJob {
			break
		}
	}
	return reply
}

func isUrgent(facts *wire.Facts) bool {
	return facts.Foreign || facts.Stopped() || slices.ContainsFunc(facts.Findings, func(f finding.Finding) bool { return !f.Doubtful() })
}

// told is what the current job has already reported.
type told struct {
	// identities are those that the engine has asked about, and stalled holds the assertions that needed a stall.
	identities                map[uint64]bool
	stalled                   []finding.Finding
	passed, inexact, unvaried bool
	// ran says that the test did not skip itself in some run.
	ran bool
}

func (t *told) wants(identity uint64) bool {
	if t.identities[identity] {
		return false
	}
	t.identities[identity] = true
	return true
}

func (t *told) forgetFindings() {
	clear(t.identities)
	t.stalled = nil
}

// dropRepeats deals with the one kind of warning that the engine describes without asking.
func (t *told) dropRepeats(facts *wire.Facts) {
	facts.Findings = slices.DeleteFunc(facts.Findings, func(f finding.Finding) bool {
		if f.Kind != finding.Assertion || !f.Doubtful() {
			return false
		}
		repeated := slices.ContainsFunc(t.stalled, func(earlier finding.Finding) bool { return earlier.Follows == f.Follows && earlier.Same(&f) })
		if !repeated {
			t.stalled = append(t.stalled, f)
		}
		return repeated
	})
}

func (t *told) lacks(facts *wire.Facts) bool {
	return len(facts.Findings)+len(facts.Ended)+len(facts.Observed) > 0 ||
		!facts.Skipped && !t.ran ||
		facts.Passed && !t.passed || facts.Inexact.Text != "" && !t.inexact || facts.Unvaried.Text != "" && !t.unvaried
}

// add returns a copy of facts that outlasts the next run.
func (t *told) add(facts wire.Facts) wire.Facts {
	t.passed = t.passed || facts.Passed
	t.ran = t.ran || !facts.Skipped
	t.inexact = t.inexact || facts.Inexact.Text != ""
	t.unvaried = t.unvaried || facts.Unvaried.Text != ""
	facts.Ended, facts.Observed = slices.Clone(facts.Ended), slices.Clone(facts.Observed)
	return facts
}
