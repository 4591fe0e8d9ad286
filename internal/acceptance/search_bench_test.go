package acceptance

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

const runsPerSeed = 10_000

func benchSeeds(t testing.TB) int {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("BENCH_SEEDS"), "11"))
	require.NoError(t, err)
	return seeds
}

// BenchmarkRunsToBug reports, for each bug and strategy, the median number of runs over several seeds
// and how many seeds find it. A median of runsPerSeed+1 means that most did not.
func BenchmarkRunsToBug(b *testing.B) {
	for _, bug := range knownBugs(b, "bugs", "deep") {
		b.Run(filepath.Base(bug.dir), func(b *testing.B) {
			built := compile(b, bug.dir, bug.options())
			for _, strategy := range []string{model.Auto, model.Sites, model.POS, model.PCT, model.Random} {
				b.Run(strategy, func(b *testing.B) {
					median, found := medianRuns(b, built, "TestBuggy", bug.kind, strategy)
					reportOnly(b, map[string]float64{"median-runs": median, "seeds-found": found})
				})
			}
			b.Run("stock", func(b *testing.B) {
				reportOnly(b, map[string]float64{"runs": float64(stockRunsToBug(b, built.Dir))})
			})
		})
	}
}

func stockBinary(b *testing.B, dir string) string {
	binary := filepath.Join(b.TempDir(), "stock.test")
	build := exec.Command("go", "test", "-c", "-o", binary)
	build.Dir = dir
	out, err := build.CombinedOutput()
	require.NoError(b, err, "%s", out)
	return binary
}

// stockRunsToBug counts the runs of go test -count up to a failure or a hang. It returns 0 if there
// is neither in runsPerSeed runs or ten seconds.
func stockRunsToBug(b *testing.B, dir string) int {
	const patience, hang = 10 * time.Second, 2 * time.Second
	progress := filepath.Join(b.TempDir(), "progress")
	out, err := os.Create(progress)
	require.NoError(b, err)
	cmd := exec.Command(stockBinary(b, dir), "-test.run=TestBuggy", "-test.v", "-test.failfast", "-test.count="+strconv.Itoa(runsPerSeed), "-test.timeout="+patience.String())
	cmd.Stdout = out
	began := time.Now()
	passed := cmd.Run() == nil
	info, err := out.Stat()
	require.NoError(b, err)
	require.NoError(b, out.Close())
	text, err := os.ReadFile(progress)
	require.NoError(b, err)
	stillGoing := time.Since(began) >= patience && time.Since(info.ModTime()) < hang
	if passed || stillGoing {
		return 0
	}
	return strings.Count(string(text), "=== RUN")
}

// BenchmarkExplain measures confirming, shrinking and tracing each bug.
func BenchmarkExplain(b *testing.B) {
	for _, bug := range knownBugs(b, "bugs") {
		b.Run(filepath.Base(bug.dir), func(b *testing.B) {
			built := compile(b, bug.dir, bug.options())
			var slowest time.Duration
			var most int
			for seed := range uint64(5) {
				began := time.Now()
				found := explore(b, built, "TestBuggy", config(seed+1, runsPerSeed))
				require.NotEmpty(b, found.Cases)
				slowest, most = max(slowest, time.Since(began)-found.Elapsed), max(most, found.Cases[0].Run.Record.Preemptions)
			}
			reportOnly(b, map[string]float64{"max-seconds": slowest.Seconds(), "max-preemptions": float64(most)})
		})
	}
}
