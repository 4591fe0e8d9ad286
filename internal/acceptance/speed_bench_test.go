package acceptance

import (
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// Ratios are medians over rounds that measure both sides in turn, so that a machine's changes of pace cancel.
const rounds, roundTime = 9, time.Second

func median(measure func() float64) float64 {
	values := make([]float64, rounds)
	for i := range values {
		values[i] = measure()
	}
	slices.Sort(values)
	return values[rounds/2]
}

func timedSearch(b *testing.B, built *target.Target, test string, workers int, d time.Duration) *pipeline.Outcome {
	c := pipeline.DefaultConfig(1)
	c.Time = d
	found := run(b, withWorkers(built, workers), test, c)
	require.Equal(b, report.Pass, found.Row.Verdict)
	return found.Outcome
}

func rate(found *pipeline.Outcome) float64 { return float64(found.Runs) / found.Elapsed.Seconds() }

func plainRate(b *testing.B, binary, test string, count int) float64 {
	began := time.Now()
	out, err := exec.Command(binary, "-test.run=^"+test+"$", "-test.count="+strconv.Itoa(count)).CombinedOutput()
	require.NoError(b, err, "%s", out)
	return float64(count) / time.Since(began).Seconds()
}

func reportOnly(b *testing.B, metrics map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}

func BenchmarkSpeed(b *testing.B) {
	built := compile(b, "speed", build.Options{})
	stock := stockBinary(b, built.Dir)
	for _, test := range []string{"TestLocks", "TestPingPong", "TestFiles", "TestTCP"} {
		b.Run(test, func(b *testing.B) {
			count := int(plainRate(b, stock, test, 200) * roundTime.Seconds())
			var explored, plain float64
			ratio := median(func() float64 {
				p, e := plainRate(b, stock, test, count), rate(timedSearch(b, built, test, 1, roundTime))
				plain, explored = plain+p/rounds, explored+e/rounds
				return e / p
			})
			reportOnly(b, map[string]float64{"explored-runs/s": explored, "plain-runs/s": plain, "explored/plain": ratio})
		})
	}
	b.Run("StepCost", func(b *testing.B) {
		cost := func(test string) float64 {
			found := timedSearch(b, built, test, 1, 2*roundTime)
			return float64(found.Elapsed) / float64(found.Steps)
		}
		var few, many float64
		ratio := median(func() float64 {
			f, m := cost("TestFew"), cost("TestMany")
			few, many = few+f/rounds, many+m/rounds
			return m / f
		})
		reportOnly(b, map[string]float64{"few-ns/step": few, "many-ns/step": many, "many/few": ratio})
	})
	b.Run("ProcessPerRun", func(b *testing.B) {
		const test = "TestKeepsState"
		var explored, plain float64
		ratio := median(func() float64 {
			found := timedSearch(b, built, test, 1, roundTime)
			require.NotEmpty(b, found.Isolated)
			began := time.Now()
			for range found.Runs {
				plainRate(b, stock, test, 1)
			}
			p := float64(found.Runs) / time.Since(began).Seconds()
			plain, explored = plain+p/rounds, explored+rate(found)/rounds
			return rate(found) / p
		})
		reportOnly(b, map[string]float64{"explored-runs/s": explored, "plain-processes/s": plain, "explored/plain": ratio})
	})
	b.Run("TwoWorkers", func(b *testing.B) {
		reportOnly(b, map[string]float64{"two/one": median(func() float64 {
			return rate(timedSearch(b, built, "TestLocks", 2, 2*roundTime)) / rate(timedSearch(b, built, "TestLocks", 1, 2*roundTime))
		})})
	})
}

// BenchmarkSchedOverhead compares go test on two packages, of which one calls sched.Explore.
func BenchmarkSchedOverhead(b *testing.B) {
	seconds := func(pkg string) float64 {
		began := time.Now()
		out, err := exec.Command("go", "test", "-count=1", "./testdata/overhead/"+pkg).CombinedOutput()
		require.NoError(b, err, "%s", out)
		return time.Since(began).Seconds()
	}
	seconds("with") // to warm the caches
	seconds("without")
	reportOnly(b, map[string]float64{"added-seconds": median(func() float64 { return seconds("with") - seconds("without") })})
}
