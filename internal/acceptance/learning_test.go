package acceptance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/report"
)

func TestSearchLearns(t *testing.T) {
	t.Parallel()
	built := compile(t, "learning", build.Options{})
	t.Run("it climbs from goal to goal", func(t *testing.T) {
		found := run(t, withWorkers(built, 1), "TestCombination", config(1, 2000))
		require.Equal(t, finding.Assertion, found.Row.Kind, found.Row.Message)
		require.NotEmpty(t, found.Outcome.Cases[0].Original.Branches)
		requireExactReplays(t, built, &found.Row)
	})
	t.Run("it closes a lock-order cycle", func(t *testing.T) {
		require.Equal(t, finding.Deadlock, judge(t, built, "TestInversion", config(1, 30)).Kind)
	})
	t.Run("it says how often it failed to", func(t *testing.T) {
		row := judge(t, built, "TestInversionInTurn", config(1, 200))
		require.Equal(t, finding.LockOrder, row.Kind)
		require.Regexp(t, `cycle at learning_test.go:\d+ did not deadlock in \d\d runs`, strings.Join(row.Notes, "\n"))
	})
	t.Run("orders leave out a process's past", func(t *testing.T) {
		row := run(t, withWorkers(built, 2), "TestTwoOrders", config(1, 200)).Row
		require.Equal(t, report.Pass, row.Verdict, row.Message)
		require.Equal(t, 2, row.Orders)
		require.False(t, row.OrdersGrowing)
	})
	t.Run("a busy loop hides no order", func(t *testing.T) {
		require.Equal(t, 2, judge(t, built, "TestOrdersWithABusyLoop", config(1, 1)).Orders)
	})
}

func TestNoiseHidesNoBugWhateverTheWorkers(t *testing.T) {
	if !thorough {
		t.Skip("it is part of make acceptance")
	}
	for _, bug := range compileNoisy(t) {
		for seed := range uint64(2) {
			alone := hunt(t, bug.built, bug.amid, bug.kind, model.Auto, seed+1, 1)
			require.NotNil(t, alone, bug.dir)
			crowd := hunt(t, bug.built, bug.amid, bug.kind, model.Auto, seed+1, 3)
			require.Equal(t, alone.Schedule, crowd.Schedule, bug.dir)
			require.Equal(t, alone.Status.Runs, crowd.Status.Runs, bug.dir)
			require.Equal(t, alone.Status.Series, crowd.Status.Series, bug.dir)
		}
	}
}
