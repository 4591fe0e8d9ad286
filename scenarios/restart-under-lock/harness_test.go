package restartunderlock_test

import (
	"errors"
	"testing"

	"github.com/racerepro/racerepro/checkers"
	scenario "github.com/racerepro/racerepro/scenarios/restart-under-lock"
	"github.com/racerepro/racerepro/sched"
)

// variant is the New of one of the subpackages.
type variant func(scenario.Connect) scenario.Supervisor

// harness is a supervisor whose workers and jobs report to the checkers.
type harness struct {
	t          *testing.T
	supervisor scenario.Supervisor
	settled    *checkers.ExactlyOnce[string]
	// Workers and jobs share running. A Stop that has returned takes it for good.
	running *checkers.Exclusion
}

func newHarness(t *testing.T, newSupervisor variant) *harness {
	h := &harness{
		t:       t,
		settled: checkers.NewExactlyOnce[string](t, "a job is done or refused"),
		running: checkers.NewExclusion(t, "nothing runs after Stop"),
	}
	alive := checkers.NewExclusion(t, "at most one live worker")
	h.supervisor = newSupervisor(func() (disconnect func()) {
		stopRunning := h.running.EnterShared()
		die := alive.Enter()
		return func() {
			die()
			stopRunning()
		}
	})
	return h
}

func (h *harness) submit(name string, crashes bool) {
	err := h.supervisor.Submit(scenario.Job{
		Run: func() bool {
			sched.Name("worker")
			defer h.running.EnterShared()()
			h.settled.Record(name)
			return crashes
		},
		Refuse: func() { h.settled.Record(name) },
	})
	if err == nil {
		h.settled.Expect(name)
	}
}

func (h *harness) restart() {
	if err := h.supervisor.Restart(); err != nil && !errors.Is(err, scenario.ErrStopped) {
		h.t.Errorf("Restart: %v", err)
	}
}

func (h *harness) stop() {
	h.supervisor.Stop()
	h.running.As("Stop").Enter()
}
