package acceptance

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/shrink"
	"github.com/racerepro/racerepro/internal/target"
)

func TestBusyRunsShrinkToAShortStory(t *testing.T) {
	for _, c := range []struct {
		dir, test   string
		preemptions int
		quick       bool
	}{
		{"long/warm-up", "TestShort", 1, true},
		{"long/warm-up", "TestLong", 1, false},
		{"long/costly-run", "TestLostUpdate", 2, false},
		{"modules/rate", "TestBuggy", 4, false},
		{"modules/diskv", "TestReadersShareSmallCache", 5, false},
	} {
		if !c.quick && !thorough {
			continue
		}
		t.Run(c.dir+"/"+c.test, func(t *testing.T) {
			t.Parallel()
			built := compile(t, c.dir, build.Options{})
			for seed := range uint64(effort(2, 5)) {
				found := judge(t, built, c.test, config(1+seed, 1000))
				require.Equal(t, report.Fail, found.Verdict)
				var text strings.Builder
				(&report.Printer{Out: &text}).Result(found)
				file, err := os.Stat(found.File)
				require.NoError(t, err)
				lines := strings.Count(text.String(), "\n")
				t.Logf("seed %d: %d preemptions, %d lines, %d bytes", 1+seed, *found.Preemptions, lines, file.Size())

				require.LessOrEqual(t, *found.Preemptions, c.preemptions, text.String())
				require.LessOrEqual(t, lines, 45, text.String())
				require.Regexp(t, `(?m)^ +\d+  \S+ +\S+\.go:\d+ `, text.String(), "it shows no step")
				require.Less(t, file.Size(), int64(32_000))
				require.True(t, *found.Exact, found.Reason)
				if strings.HasPrefix(c.dir, "long/") {
					require.Regexp(t, `swapped passes:\n +first .*atomic.Load.*\n +then .*atomic.Store`, text.String())
				}
			}
		})
	}
}

// Shrinking starts from the plan of the whole run, so that must do just what the run did.
func TestTheWaitsOfARunRepeatIt(t *testing.T) {
	for _, dir := range []string{"bugs/cond-lost-wakeup", "bugs/stale-afterfunc"} {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			built := compile(t, dir, build.Options{})
			runs := runner.New(runner.Processes(built.Program(built.Subject("TestFixed", target.Selection{}))), nil, search.DefaultTimeout)
			defer runs.Close()
			follow := func(s model.Schedule) *runner.Run {
				run, err := runs.Main().Run(t.Context(), &wire.Job{Schedule: s, Detail: wire.Recorded, Limit: int64(search.DefaultTimeout)}, 0)
				require.NoError(t, err)
				return run
			}
			follow(model.Schedule{Strategy: model.Default}) // a first run fills caches
			preemptions := 0
			for number := range 50 {
				var s model.Schedule
				strategy.Derive(&s, &model.Search{Strategy: model.Random, Seed: 1, Stall: int64(search.DefaultStall)}, number)
				run := follow(s)
				preemptions += run.Record.Preemptions
				require.Equal(t, run.Fingerprint, follow(shrink.PlanOf(&run.Record).Schedule(&s)).Fingerprint, number)
			}
			require.NotZero(t, preemptions)
		})
	}
}
