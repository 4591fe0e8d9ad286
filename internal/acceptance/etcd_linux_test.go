package acceptance

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// forEtcd passes over the warnings that the tests allow, each of which takes two long runs to confirm.
func forEtcd(runs int) pipeline.Config {
	c := config(1, runs)
	c.Ignore = func(f *finding.Finding) bool { return f.Kind == finding.LockOrder }
	return c
}

func TestEtcdOnHosts(t *testing.T) {
	if !thorough {
		t.Skip("it downloads and builds etcd: make acceptance runs this")
	}
	t.Parallel()
	built := compile(t, "etcd/hosts", build.Options{})
	for test, runs := range map[string]int{"TestTenMinutes": 10, "TestChaos": 300, "TestBlackout": 100} {
		t.Run(test, func(t *testing.T) {
			t.Parallel()
			result := searchBody(t, built, test, forEtcd(runs))
			require.Equal(t, report.Pass, result.Row.Verdict, result.Row.Message)
			require.Equal(t, runs, result.Row.TotalRuns)
			require.Empty(t, result.Outcome.Inexact.Text)
		})
	}
	t.Run("TestBlackoutWithoutFsync", func(t *testing.T) {
		found := searchBody(t, built, "TestBlackoutWithoutFsync", forEtcd(100)).Row
		require.Equal(t, report.Fail, found.Verdict, found.Message)
		require.Contains(t, found.Message, "not linearizable")
		require.Regexp(t, `power cut on m\d.*; lost: .*\.wal`, strings.Join(found.Findings[0].Report, "\n"))
		requireExactReplays(t, built, &found)
	})
}

// BenchmarkEtcd searches three members and a client on one worker. Under go test, a virtual second would take a real one.
func BenchmarkEtcd(b *testing.B) {
	const test = "TestThreeMembers"
	built := compile(b, "etcd/loopback", build.Options{})
	program := built.Program(built.Subject(test, target.Selection{}))
	c := pipeline.DefaultConfig(1)
	c.Time = 30 * time.Second
	c.Count = true // etcd leaks goroutines and nests locks both ways, and those warnings are not to be shrunk
	found := explore(b, built, test, c)
	for key := range found.Hits {
		require.Regexp(b, "^(leak|lock-order)", key)
	}
	require.Empty(b, found.Inexact.Text)
	job := &wire.Job{Schedule: found.Schedule(0), Limit: int64(search.DefaultTimeout)}
	first, err := runner.New(runner.Processes(program), nil, search.DefaultTimeout).Cold(b.Context(), job, 0)
	require.NoError(b, err)
	lasted := time.Duration(first.Lasted).Seconds()
	reportOnly(b, map[string]float64{
		"virtual-s/s": lasted * rate(found), "virtual-s/run": lasted, "steps/run": float64(found.Steps) / float64(found.Runs),
	})
}
