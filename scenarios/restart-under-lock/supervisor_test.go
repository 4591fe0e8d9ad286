package restartunderlock_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/scenarios/internal/cast"
	"github.com/racerepro/racerepro/scenarios/internal/expect"
	scenario "github.com/racerepro/racerepro/scenarios/restart-under-lock"
	"github.com/racerepro/racerepro/scenarios/restart-under-lock/attempted"
	"github.com/racerepro/racerepro/scenarios/restart-under-lock/buggy"
	"github.com/racerepro/racerepro/scenarios/restart-under-lock/fixed"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
)

func TestInvariants(t *testing.T) {
	t.Run("restart during a job", func(t *testing.T) { sched.Explore(t, restartDuringJob(fixed.New)) })
	t.Run("two restarts", func(t *testing.T) { sched.Explore(t, twoRestarts(fixed.New)) })
	t.Run("stop during a restart", func(t *testing.T) { sched.Explore(t, stopDuringRestart(fixed.New)) })
	t.Run("stop during jobs", func(t *testing.T) { sched.Explore(t, stopDuringJobs(fixed.New)) })
	t.Run("job after a crash", func(t *testing.T) { sched.Explore(t, jobAfterCrash(fixed.New)) })
}

func TestBuggyDeadlocks(t *testing.T) {
	expect.Find(t, restartDuringJob(buggy.New), expect.Failure{
		Kind: "deadlock", Message: "a lock is never released: restart at supervisor.go",
		Recording: "restart-under-lock-buggy",
	})
}

func TestAttemptedStartsTwoWorkers(t *testing.T) {
	expect.Find(t, twoRestarts(attempted.New), expect.Failure{
		Kind: "assertion", Message: "at most one live worker: restart-. enters .* while restart-. is inside",
		Recording: "restart-under-lock-attempted-two-workers",
	})
}

func TestAttemptedUndoesStop(t *testing.T) {
	expect.Find(t, stopDuringRestart(attempted.New), expect.Failure{
		Kind: "assertion", Message: "nothing runs after Stop",
		Recording: "restart-under-lock-attempted-stop-undone",
	})
}

// restartDuringJob needs no checker: that Restart and Stop return is checked in every run.
func restartDuringJob(newSupervisor variant) func(*testing.T) {
	return func(t *testing.T) {
		sched.Name("restart")
		s := newSupervisor(func() func() { return func() {} })
		defer s.Stop()
		require.NoError(t, s.Submit(scenario.Job{
			Run:    func() bool { sched.Name("worker"); return false },
			Refuse: func() {},
		}))
		require.NoError(t, s.Restart())
	}
}

func twoRestarts(newSupervisor variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newSupervisor)
		var c cast.Cast
		c.Go("restart-1", h.restart)
		c.Go("restart-2", h.restart)
		c.Wait()
		h.stop()
	}
}

func stopDuringRestart(newSupervisor variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newSupervisor)
		var c cast.Cast
		c.Go("restart", h.restart)
		c.Go("stop", h.stop)
		c.Wait()
	}
}

func stopDuringJobs(newSupervisor variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newSupervisor)
		var c cast.Cast
		c.Go("client", func() {
			h.submit("crashing job", true)
			h.submit("sound job", false)
		})
		c.Go("stop", h.stop)
		c.Wait()
	}
}

// jobAfterCrash would deadlock if no new worker took the second job.
func jobAfterCrash(newSupervisor variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newSupervisor)
		h.submit("crashing job", true)
		ran := make(chan struct{})
		require.NoError(t, h.supervisor.Submit(scenario.Job{Run: func() bool { close(ran); return false }}))
		<-ran
		h.stop()
		require.Equal(t, 2, h.supervisor.Finished())
	}
}

func TestAnySequenceOfRequests(t *testing.T) {
	request := rapid.SampledFrom([]string{"submit", "restart", "crash", "stop"})
	prop.Check(t, func(draws *rapid.T) func(*testing.T) {
		clients := rapid.SliceOfN(rapid.SliceOfN(request, 1, 4), 1, 3).Draw(draws, "clients")
		return func(t *testing.T) {
			h := newHarness(t, fixed.New)
			var c cast.Cast
			for i, requests := range clients {
				c.Go(fmt.Sprint("client-", i+1), func() {
					for n, request := range requests {
						switch request {
						case "submit", "crash":
							h.submit(fmt.Sprintf("job %d.%d", i+1, n+1), request == "crash")
						case "restart":
							h.restart()
						case "stop":
							h.stop()
						}
					}
				})
			}
			c.Wait()
			h.stop()
		}
	}, sched.Seed(1), sched.Runs(30))
}
