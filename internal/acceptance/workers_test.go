package acceptance

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/target"
)

// crowd notes which workers have been given batches of runs.
type crowd struct {
	runner.Program
	workers *sync.Map
}

type member struct {
	runner.Worker
	crowd
}

func (c crowd) Start(ctx context.Context, epoch int64, premises model.Premises, limit time.Duration, more bool) (runner.Worker, error) {
	worker, err := c.Program.Start(ctx, epoch, premises, limit, more)
	if err != nil {
		return nil, err
	}
	return member{worker, c}, nil
}

func (m member) Do(ctx context.Context, job *wire.Job) (*wire.Reply, string, error) {
	if job.Count > 0 {
		m.workers.Store(m.Worker, true)
	}
	return m.Worker.Do(ctx, job)
}

// runInACrowd explores TestBuggy with three workers, and requires that they did share the runs.
func runInACrowd(t *testing.T, built *target.Target, c pipeline.Config) *pipeline.Result {
	through, workers := withWorkers(built, 3), new(sync.Map)
	program := through.Program
	through.Program = func(s recording.Subject) runner.Program { return crowd{program(s), workers} }
	result := run(t, through, "TestBuggy", c)
	used := 0
	for range workers.Range {
		used++
	}
	require.Greater(t, used, 1)
	return result
}

// A failure ends its search. A warning is confirmed half way through one.
func TestWorkersDoNotChangeWhatIsConfirmed(t *testing.T) {
	for dir, severity := range map[string]finding.Severity{"deep/refcount-revived": finding.Failure, "deep/lease-renewed-late": finding.Warning} {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			built, c := compile(t, dir, build.Options{}), config(3, 10_000)
			alone := run(t, withWorkers(built, 1), "TestBuggy", c)
			require.Equal(t, report.Fail, alone.Row.Verdict)
			require.Equal(t, severity, alone.Row.Findings[0].Severity)
			require.Greater(t, alone.Row.Runs, 100, "it is found before the workers have shared much")

			crowded := runInACrowd(t, built, c)
			requireSameFindings(t, alone, crowded)
			requireExactReplays(t, built, &crowded.Row)
		})
	}
}

// requireSameFindings leaves out the shrunk schedules, which depend on how much a machine gets done in its time.
func requireSameFindings(t *testing.T, want, got *pipeline.Result) {
	t.Helper()
	require.Equal(t, want.Row.Verdict, got.Row.Verdict)
	require.Equal(t, want.Outcome.Runs, got.Outcome.Runs)
	require.Equal(t, want.Outcome.Steps, got.Outcome.Steps)
	require.Len(t, got.Outcome.Cases, len(want.Outcome.Cases))
	for i, w := range want.Outcome.Cases {
		g := got.Outcome.Cases[i]
		require.Equal(t, w.Key(), g.Key())
		require.Equal(t, w.Severity(), g.Severity())
		require.Equal(t, w.Runs, g.Runs)
		require.Equal(t, w.Original, g.Original)
		require.NotZero(t, g.OriginalPrint, "it was not confirmed")
		require.Equal(t, w.OriginalPrint, g.OriginalPrint)
	}
}

func TestWorkersAndShardsDoNotChangeTheRuns(t *testing.T) {
	t.Parallel()
	built := compile(t, "deep/reconnect-stale-drop", build.Options{})
	c := config(3, 6000)
	c.Count = true
	whole := explore(t, built, "TestBuggy", c)
	require.Equal(t, c.Runs, whole.Runs)
	require.NotEmpty(t, whole.Hits)

	crowded := runInACrowd(t, built, c)
	require.Equal(t, whole.Hits, crowded.Outcome.Hits)
	require.Equal(t, whole.Steps, crowded.Outcome.Steps)

	c.Strategy = model.Sites // under auto, each shard learns from its own runs
	whole = explore(t, built, "TestBuggy", c)
	sum := pipeline.Outcome{Hits: map[string]int{}}
	for c.Shard, c.Shards = 0, 3; c.Shard < c.Shards; c.Shard++ {
		part := explore(t, built, "TestBuggy", c)
		sum.Runs, sum.Steps = sum.Runs+part.Runs, sum.Steps+part.Steps
		for key, hits := range part.Hits {
			sum.Hits[key] += hits
		}
	}
	require.Equal(t, whole.Runs, sum.Runs)
	require.Equal(t, whole.Steps, sum.Steps)
	require.Equal(t, whole.Hits, sum.Hits)
}

// A search knows objects by their addresses, which a collection gives to others.
func TestCollectionsDoNotChangeWhatASearchLearns(t *testing.T) {
	t.Parallel()
	built := compile(t, "learning", build.Options{})
	learned := func(gogc string) model.Profile {
		through := withWorkers(built, 1)
		through.Program = func(s recording.Subject) runner.Program {
			program := built.Program(s)
			program.Env = append(slices.Clone(program.Env), "GOGC="+gogc)
			return runner.Processes(program)
		}
		return run(t, through, "TestPrivateChannels", config(1, strategy.LearningRuns)).Outcome.Series.Profile
	}
	without := learned("off")
	require.NotEmpty(t, without.Sites)
	for _, gogc := range []string{"1", "5", "20"} {
		require.Equal(t, without, learned(gogc), "GOGC=%s", gogc)
	}
}
