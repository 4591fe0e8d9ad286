package acceptance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/target"
)

// copying starts workers that are asked to make copies of themselves.
type copying struct{ built *target.Target }

func (c copying) start(t *testing.T, test string, env ...string) *proc.Worker {
	program := c.built.Program(c.built.Subject(test, target.Selection{}))
	program.Env = append(program.Env, env...)
	spares := &proc.Spares{Program: program}
	worker, err := spares.Start(t.Context(), proc.NewEpoch(), model.Premises{}, time.Minute, true)
	require.NoError(t, err)
	t.Cleanup(func() {
		worker.Close()
		spares.DropSpares()
	})
	return worker
}

func lastJob(limit time.Duration) *wire.Job {
	return &wire.Job{Schedule: model.Schedule{Strategy: model.Default}, Detail: wire.Recorded, Last: true, Limit: int64(limit)}
}

func (copying) do(t *testing.T, worker *proc.Worker) *wire.Reply {
	reply, output, err := worker.Do(t.Context(), lastJob(time.Minute))
	require.NoError(t, err, output)
	return reply
}

func TestCopiesOfAWorker(t *testing.T) {
	t.Parallel()
	for _, tags := range []string{"", "c"} {
		t.Run("tags="+tags, func(t *testing.T) {
			c := copying{compile(t, "copies", build.Options{Tags: tags})}
			t.Run("are as good as new", c.areAsGoodAsNew)
			t.Run("are not made after a setup that they would share", c.needAContainedSetup)
			t.Run("stay after a run that reaches out", c.stayAfterReachingOut)
			t.Run("die as a process does", c.dieAsAProcessDoes)
			if tags == "c" {
				reply := c.do(t, c.start(t, "TestCallsC"))
				require.True(t, reply.Outcome.Passed, "%+v", reply.Outcome.Facts)
				require.False(t, reply.Renewed, "what C code has done is not known")
			}
		})
	}
}

func (c copying) areAsGoodAsNew(t *testing.T) {
	for _, test := range []string{"TestMemory", "TestTemporaryFiles", "TestCollects", "TestEndsThreads", "TestSignalsItself", "TestDeadlocks"} {
		program := c.built.Program(c.built.Subject(test, target.Selection{}))
		ordinary, err := program.Start(t.Context(), proc.NewEpoch(), model.Premises{}, time.Minute)
		require.NoError(t, err)
		want := c.do(t, ordinary)
		ordinary.Close()
		require.False(t, want.Renewed)
		require.Equal(t, test != "TestDeadlocks", want.Outcome.Passed, test)

		worker := c.start(t, test)
		for range effort(10, 500) {
			got := c.do(t, worker)
			require.True(t, got.Renewed, test)
			require.Equal(t, want.Outcome.Course, got.Outcome.Course, test)
			require.Equal(t, want.Outcome.Findings, got.Outcome.Findings, test)
		}
	}
}

func (c copying) needAContainedSetup(t *testing.T) {
	for _, setup := range []string{"opens a file", "writes a file", "shares memory", "awaits a signal", "starts a child", "locks a thread"} {
		reply := c.do(t, c.start(t, "TestMemory", "SETUP="+setup))
		require.True(t, reply.Outcome.Passed, setup)
		require.False(t, reply.Renewed, setup)
	}
}

func (c copying) stayAfterReachingOut(t *testing.T) {
	notes := t.TempDir()
	for _, test := range []string{"TestLeavesAFile", "TestLeavesAFile", "TestStartsAChild"} {
		worker := c.start(t, test, "NOTES="+notes)
		reply := c.do(t, worker)
		require.True(t, reply.Outcome.Passed, "%s: TestMain should have cleaned up", test)
		require.False(t, reply.Renewed, test)
		worker.Close()
	}
}

func (c copying) dieAsAProcessDoes(t *testing.T) {
	death := func(test string, limit time.Duration) *proc.Death {
		_, _, err := c.start(t, test).Do(t.Context(), lastJob(limit))
		require.NotNil(t, proc.AsDeath(err), "%s: %v", test, err)
		return proc.AsDeath(err)
	}
	exit := death("TestExits", time.Minute)
	require.Equal(t, finding.Crash, exit.Finding().Kind)
	require.Contains(t, exit.Reason, "exit status 7")
	require.Contains(t, exit.Output, "last words")

	require.True(t, death("TestIsKilled", time.Minute).Killed)

	hang := death("TestHangs", time.Millisecond)
	require.True(t, hang.Hung)
	require.Contains(t, hang.Output, "copies.TestHangs", "the copy is the one to print its goroutines")
}
