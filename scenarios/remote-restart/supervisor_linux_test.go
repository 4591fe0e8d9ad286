package remoterestart_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/scenarios/internal/expect"
	scenario "github.com/racerepro/racerepro/scenarios/remote-restart"
	"github.com/racerepro/racerepro/scenarios/remote-restart/attempted"
	"github.com/racerepro/racerepro/scenarios/remote-restart/buggy"
	"github.com/racerepro/racerepro/scenarios/remote-restart/fixed"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

func TestInvariants(t *testing.T) {
	sched.Explore(t, restartTwice(fixed.New, sim.Delays(), sim.Partitions(), sim.Resets()))
}

func TestBuggyPassesOnASoundNetwork(t *testing.T) {
	sched.Explore(t, restartTwice(buggy.New), sched.Runs(200))
}

func TestBuggyDeadlocks(t *testing.T) {
	expect.Find(t, restartTwice(buggy.New, sim.Delays()), expect.Failure{
		Kind: "deadlock", Message: "a lock is never released",
		Recording: "remote-restart-buggy",
	})
}

func TestAttemptedStartsTwoWorkers(t *testing.T) {
	expect.Find(t, restartTwice(attempted.New, sim.Partitions()), expect.Failure{
		Kind: "assertion", Message: "at most one live worker",
		Recording: "remote-restart-attempted",
	})
}

// restartTwice starts a worker, leaves it ample time to report, and replaces it.
func restartTwice(newSupervisor func(agent string) scenario.Supervisor, faults ...sim.Fault) func(*testing.T) {
	return func(t *testing.T) {
		c := sim.New(t)
		control, agent := c.Addr("control", 7000), c.Addr("agent", 7000)
		alive := checkers.NewExclusion(t, "at most one live worker")
		c.Host("agent", func(*sim.Host) {
			assert.NoError(t, scenario.Serve(agent, scenario.NewAgent(control, alive.Enter).Handle))
		})
		s, restarted := newSupervisor(agent), make(chan struct{})
		c.Host("control", func(*sim.Host) {
			go func() {
				s.Restart()
				time.Sleep(500 * time.Millisecond)
				s.Restart()
				close(restarted)
			}()
			assert.NoError(t, scenario.Serve(control, func(r scenario.Request) { s.Report(r.Worker) }))
		})
		calm := c.Chaos(faults...)
		<-restarted
		calm()
		time.Sleep(time.Second)
		require.Equal(t, 2, s.Reported())
	}
}
