package pipeline_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// Most failures in a large test first come with a stall that they do not need.
func TestAFailureThatFirstLooksLikeAWarningIsShrunkInFull(t *testing.T) {
	p := fake(t, func(r *runnertest.Run) {
		r.Take(150 * time.Millisecond)
		stalled := r.Stall(1)
		searched := !slices.Contains([]string{model.Script, model.Plan, model.Waiting}, r.Schedule.Strategy)
		for n := range 40 {
			r.Chance(strconv.Itoa(n), 2)
		}
		if r.Chance("lost update", 1) && (stalled || !searched) {
			r.Fail(finding.Assertion, "Counter")
		}
	})
	r := request()
	r.Config, r.Output.Dir = pipeline.DefaultConfig(1), t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		found := run(t, p, r).Findings[0]
		require.Equal(t, finding.Failure, found.Severity)
		require.NotContains(t, strings.Join(found.Report, "\n"), "cut short")
	})
}
