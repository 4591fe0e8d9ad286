package engine

// Which test a goroutine works for, and the survey of a test's subtests.

import "github.com/racerepro/racerepro/internal/inproc/wire"

// Survey is what the next runs are to find out about subtests.
var Survey wire.Survey

// TestBegan is told the full name of the test that the calling goroutine is about to run. The
// goroutines that it starts inherit that.
func TestBegan(name string) {
	within(func(g *goroutine) {
		g.test = name
		if name == Survey.Of && name != "" && r.survey.began == 0 {
			r.survey.began = rt.RealTime()
		}
	})
}

// TestFailing is told of each test that a failure passes on its way to the root, the innermost first.
func TestFailing(name string) {
	within(func(g *goroutine) {
		if g.failing == "" {
			g.failing = name
		}
	})
}

// LeavesOut is asked before each selected subtest, and reports whether the run goes on without it.
func LeavesOut(parent, name string) (leftOut bool) {
	if parent != Survey.Of || parent == "" {
		return false
	}
	within(func(*goroutine) { leftOut = r.survey.meets(&r, name) })
	return leftOut
}

// survey is a run's progress with Survey.
type survey struct {
	// began is the real time at which the test did.
	began int64
	// The subtests count as slow from the step slowStep, or from the real time slowAt unless that is 0.
	slowStep int
	slowAt   int64
}

// limit is called at the first subtest. What the test has done by then would be repeated for each one
// that is searched apart, so they count as slow only if they take several times as long as that.
func (s *survey) limit(run *run) {
	const several = 3
	if Survey.Steps == 0 {
		return
	}
	s.slowStep = run.steps + max(Survey.Steps, several*run.steps)
	if Survey.Time == 0 {
		return
	}
	now := rt.RealTime()
	allowed := max(Survey.Time, several*(now-s.began))
	s.slowAt = now + allowed
	// One subtest may outlast that by itself, and there is no point in waiting long for it.
	run.deadline = min(run.deadline, now+several*allowed)
}

func (s *survey) meets(run *run, name string) (leftOut bool) {
	found := &run.outcome.Subtests
	if len(found.Names) == 0 {
		s.limit(run)
	}
	found.Names = append(found.Names, name)
	found.LeftOut = s.slow(run)
	if !found.LeftOut {
		found.Ran++
	}
	return found.LeftOut
}

func (s *survey) slow(run *run) bool {
	return run.steps >= s.slowStep || s.slowAt > 0 && rt.RealTime() >= s.slowAt
}

func (s *survey) conclude(run *run) {
	found := &run.outcome.Subtests
	found.Slow = len(found.Names) > 0 && s.slow(run)
}
