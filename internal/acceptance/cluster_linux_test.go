package acceptance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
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
		require.Contains(t, []int{1, 2, 3}, found.Findings[0].Faults)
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
