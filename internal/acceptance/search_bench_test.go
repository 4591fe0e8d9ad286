package acceptance

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/triage"
)

const runsPerSeed = 10_000

// BenchmarkRunsToBug reports, for each bug and strategy, the median number of runs over several seeds
// and how many seeds find it. A median of runsPerSeed+1 means that most did not.
func BenchmarkRunsToBug(b *testing.B) {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("BENCH_SEEDS"), "11"))
	require.NoError(b, err)
	for _, bug := range knownBugs(b, "bugs", "deep") {
		b.Run(filepath.Base(bug.dir), func(b *testing.B) {
			built := compile(b, bug.dir, bug.options())
			for _, strategy := range []string{model.Auto, model.Sites, model.POS, model.PCT, model.Random} {
				b.Run(strategy, func(b *testing.B) {
					var runs []int
					for seed := range uint64(seeds) {
						runs = append(runs, runsToBug(b, built, bug, strategy, seed+1))
					}
					slices.Sort(runs)
					found, _ := slices.BinarySearch(runs, runsPerSeed+1)
					reportOnly(b, map[string]float64{"median-runs": float64(runs[seeds/2]), "seeds-found": float64(found)})
				})
			}
			b.Run("stock", func(b *testing.B) {
				reportOnly(b, map[string]float64{"runs": float64(stockRunsToBug(b, built.Dir))})
			})
		})
	}
}

// runsToBug makes ever longer searches, since a warning does not end one.
func runsToBug(b *testing.B, built *target.Target, bug knownBug, strategy string, seed uint64) int {
	for _, budget := range []int{300, 2000, runsPerSeed} {
		c := config(seed, budget)
		c.Strategy, c.Rough = strategy, true
		found := explore(b, built, "TestBuggy", c)
		if i := slices.IndexFunc(found.Cases, func(f *triage.Case) bool { return f.Kind == bug.kind }); i >= 0 {
			return found.Cases[i].Runs
		}
	}
	return runsPerSeed + 1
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
