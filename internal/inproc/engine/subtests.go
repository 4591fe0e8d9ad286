package engine

// Which test a goroutine works for, and the survey of a test's subtests.

import "github.com/racerepro/racerepro/internal/inproc/wire"

// Survey is what the next runs are to find out about subtests.
var Survey wire.Survey

// TestBegan is told the full name of the test that the calling goroutine is about to run. The
// goroutines that it starts inherit that.
func TestBegan(name string) { within(func(g *goroutine) { g.test = name }) }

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
	// slowAt is the real time from which the subtests count as slow, or 0.
	slowAt int64
}

func (s *survey) meets(run *run, name string) (leftOut bool) {
	// One subtest may outlast the limit by itself. There is no point in waiting long for that.
	const overrun = 3
	found := &run.outcome.Subtests
	if len(found.Names) == 0 && Survey.Time > 0 {
		now := rt.RealTime()
		s.slowAt = now + Survey.Time
		run.deadline = min(run.deadline, now+overrun*Survey.Time)
	}
	found.Names = append(found.Names, name)
	found.LeftOut = s.slow(run)
	return found.LeftOut
}

func (s *survey) slow(run *run) bool {
	return run.steps >= Survey.Steps || s.slowAt > 0 && rt.RealTime() >= s.slowAt
}

func (s *survey) conclude(run *run) {
	found := &run.outcome.Subtests
	found.Slow = len(found.Names) > 0 && s.slow(run)
}
