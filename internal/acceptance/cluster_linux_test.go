package acceptance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// clusterBugs are packages of testdata/cluster. Each TestBuggy in them has a TestFixed, and both call sched.Explore.
var clusterBugs = []string{"rename-unsynced", "torn-record", "bolt-nosync", "retry-twice", "lease-outlived", "split-brain", "harder"}

// searchBody explores the body that a test gives to sched.Explore.
func searchBody(t testing.TB, built *target.Target, test string, c pipeline.Config) *pipeline.Result {
	t.Helper()
	subject := built.Subject(test, target.Selection{})
	subject.N = 1
	request := pipeline.Request{Subject: subject, Config: c, Output: pipeline.Output{Dir: t.TempDir(), Strict: true}}
	result, err := withWorkers(built, 1).Run(t.Context(), request)
	require.NoError(t, err)
	return result
}

func buggyTests(t testing.TB, built *target.Target) []string {
	return slices.DeleteFunc(listTests(t, built), func(name string) bool { return !strings.HasPrefix(name, "TestBuggy") })
}

func TestClusterBugs(t *testing.T) {
	for _, dir := range clusterBugs[:effort(1, len(clusterBugs))] {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			built := compile(t, filepath.Join("cluster", dir), build.Options{})
			for _, test := range buggyTests(t, built) {
				t.Run(test, func(t *testing.T) { checkFaultBug(t, built, test) })
			}
		})
	}
}

func checkFaultBug(t *testing.T, built *target.Target, test string) {
	var found report.Result
	for seed := range uint64(effort(4, 10)) {
		found = searchBody(t, built, test, config(1+seed, 1000)).Row
		require.Equal(t, report.Fail, found.Verdict, found.Message)
		t.Logf("run %d, %d faults, %d preemptions", found.Runs, found.Findings[0].Faults, *found.Preemptions)
		require.Positive(t, found.Findings[0].Faults)
		require.LessOrEqual(t, found.Findings[0].Faults, 3)
		require.LessOrEqual(t, *found.Preemptions, 3)
	}
	requireExactReplays(t, built, &found)

	runs := effort(200, 10_000)
	fixed := searchBody(t, built, strings.Replace(test, "Buggy", "Fixed", 1), config(1, runs)).Row
	require.Equal(t, report.Pass, fixed.Verdict, fixed.Message)
	require.Equal(t, runs, fixed.TotalRuns)
}

func TestWhatHostsShare(t *testing.T) {
	t.Parallel()
	built := compile(t, "cluster/semantics", build.Options{})
	answers := readTable(t, "testdata/cluster/semantics/answers.tsv")
	require.Len(t, listTests(t, built), len(answers))
	for _, answer := range answers {
		test, verdict, message := answer[0], answer[1], answer[2]
		t.Run(test, func(t *testing.T) {
			result := run(t, withWorkers(built, 1), test, config(1, effort(40, 3000)))
			require.Equal(t, verdict, result.Row.Verdict, result.Row.Message)
			require.Contains(t, result.Row.Message, message)
			require.Empty(t, result.Outcome.Inexact.Text)
			if verdict == report.Pass {
				require.Empty(t, result.Outcome.Isolated)
			}
		})
	}
}

func TestDeadHostsLeaveNothingInTheirProcess(t *testing.T) {
	t.Parallel()
	const test = "TestStorm"
	built := compile(t, "cluster/leftovers", build.Options{})
	searched := requirePasses(t, built, test, config(1, 20))
	program := built.Program(built.Subject(test, target.Selection{}))
	lane := runner.New(runner.Processes(program), nil, search.DefaultTimeout).Main()
	defer lane.Close()
	type census struct{ descriptors, mappings, files int }
	number, replaced := 0, 0
	censusAfter := func(runs int) (c census, pages int) {
		var last *runner.Run
		for end := number + runs; number < end; number++ {
			job := &wire.Job{Schedule: searched.Schedule(number % strategy.LearningRuns), Limit: int64(search.DefaultTimeout)}
			job.Schedule.Seed, job.Schedule.Exposure = uint64(number), searched.Series.Profile.Exposure
			if number == end-1 {
				job.Detail = wire.Recorded
			}
			var err error
			last, err = lane.Run(t.Context(), job, 0)
			require.NoError(t, err)
			require.True(t, last.Passed)
			if !lane.Warm() {
				replaced++
			}
		}
		_, logged, _ := strings.Cut(last.Record.Logs[0], ": ")
		_, err := fmt.Sscan(logged, &c.descriptors, &c.mappings, &c.files, &pages)
		require.NoError(t, err, last.Record.Logs)
		t.Logf("after %d runs in %d processes: %+v, %d pages", number, 1+replaced, c, pages)
		return c, pages
	}
	early, earlyPages := censusAfter(effort(100, 1000))
	late, latePages := censusAfter(effort(300, 9000))
	require.Equal(t, early, late)
	require.Zero(t, replaced, "a fresh process would hide what is left")
	require.Less(t, latePages, earlyPages*3/2)
}

// BenchmarkFaults reports how many runs in 1,000 show each bug.
func BenchmarkFaults(b *testing.B) {
	const runs = 2000
	for _, dir := range clusterBugs {
		b.Run(dir, func(b *testing.B) {
			built := compile(b, filepath.Join("cluster", dir), build.Options{})
			for _, test := range buggyTests(b, built) {
				b.Run(test, func(b *testing.B) {
					c := config(1, runs)
					c.Count = true
					hits := 0
					for _, n := range searchBody(b, built, test, c).Outcome.Hits {
						hits = max(hits, n)
					}
					reportOnly(b, map[string]float64{"failures/1000-runs": 1000 * float64(hits) / runs})
				})
			}
		})
	}
}
