package triage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func stalled(run *runner.Run) bool { return run.Findings[0].Stalled }

// Shrinking cannot help here: whenever a stall is allowed, a heartbeat takes it.
func TestAStallThatMakesNoDifferenceIsNoExcuse(t *testing.T) {
	for _, function := range []string{"Counter", "Other"} {
		b := newBench(func(r *runnertest.Run) {
			lost := r.Chance("lost update", 5)
			switch {
			case lost && r.Schedule.Stall > 0:
				r.Fail(finding.Assertion, "Counter")
				r.Findings[0].Stalled, r.Record.Slow = true, true
			case lost:
				r.Fail(finding.Assertion, function)
			}
		})
		c := b.examine(t, b.sight(t, stalled))
		require.Equal(t, finding.Failure, c.Severity())
		require.Equal(t, []string{function}, c.Functions)
		b.requireReplays(t, c)
	}
}
