package acceptance

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// noisy is a bug in a binary that holds many, each alone and amid unrelated work.
type noisy struct {
	knownBug
	built *target.Target
	// alone and amid are the names of its tests.
	alone, amid string
	// tuned says that it is among the cases by which the search's constants are chosen: every other one, and three more.
	tuned bool
}

func packageOf(source []byte) string {
	return string(regexp.MustCompile(`(?m)^package (\w+)`).FindSubmatch(source)[1])
}

// noiseAround returns a file whose TestNoisy calls a test amid unrelated work.
func noiseAround(t testing.TB, pkg, test string) []byte {
	noise, err := os.ReadFile("testdata/noise.go.txt")
	require.NoError(t, err)
	return []byte(strings.NewReplacer("PACKAGE", pkg, "TestBuggy", test).Replace(string(noise)))
}

// compileNoisy makes one binary of all the bugs that need no flag.
func compileNoisy(t testing.TB) []noisy {
	dir := t.TempDir()
	write := func(name string, content []byte) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	var bugs []noisy
	var imports, tests strings.Builder
	for _, bug := range knownBugs(t, "bugs", "deep") {
		if bug.options().Mem {
			continue
		}
		source, err := os.ReadFile(filepath.Join("testdata", bug.dir, "case_test.go"))
		require.NoError(t, err)
		pkg := packageOf(source)
		write(pkg+"/case.go", source)
		write(pkg+"/noise.go", noiseAround(t, pkg, "TestBuggy"))
		fmt.Fprintf(&imports, "import %q\n", "noisy/"+pkg)
		fmt.Fprintf(&tests, "func TestAlone_%[1]s(t *testing.T) { %[1]s.TestBuggy(t) }\n", pkg)
		fmt.Fprintf(&tests, "func TestAmid_%[1]s(t *testing.T) { %[1]s.TestNoisy(t) }\n", pkg)
		tuned := len(bugs)%2 == 0 || slices.Contains([]string{"ring-wraparound", "lease-renewed-late", "steal-last-task"}, filepath.Base(bug.dir))
		bugs = append(bugs, noisy{knownBug: bug, alone: "TestAlone_" + pkg, amid: "TestAmid_" + pkg, tuned: tuned})
	}
	write("go.mod", []byte("module noisy\n\ngo 1.26\n"))
	write("all_test.go", []byte("package noisy\nimport \"testing\"\n"+imports.String()+tests.String()))
	built := compile(t, dir, build.Options{})
	for i := range bugs {
		bugs[i].built = built
	}
	return bugs
}

// hunter listens to a search until it sees a finding of one kind, which it neither confirms nor shrinks.
type hunter struct {
	kind finding.Kind
	seen *search.Sighting
}

func (h *hunter) IsNews(f *finding.Finding) bool { return f.Kind == h.kind }

func (h *hunter) Hear(seen *search.Sighting) (bool, error) {
	if slices.ContainsFunc(seen.Findings, func(f finding.Finding) bool { return h.IsNews(&f) }) {
		h.seen = seen
	}
	return h.seen != nil, nil
}

// hunt returns the first run that shows a kind of finding, or nil if none of runsPerSeed does.
func hunt(t testing.TB, built *target.Target, test string, kind finding.Kind, strategy string, seed uint64, workers int) *search.Sighting {
	program := built.Program(built.Subject(test, target.Selection{}))
	r := runner.New(runner.Processes(program), make(runner.Slots, workers-1), search.DefaultTimeout)
	defer r.Close()
	for {
		h := &hunter{kind: kind}
		_, err := search.Run(t.Context(), r, search.Config{Runs: runsPerSeed, Seed: seed, Strategy: strategy, Stall: search.DefaultStall}, h)
		if !errors.Is(err, runner.ErrRestart) {
			require.NoError(t, err)
			return h.seen
		}
	}
}

// medianRuns returns the median number of runs to a finding over several seeds, and how many of those find it.
// A median of runsPerSeed+1 means that most did not.
func medianRuns(t testing.TB, built *target.Target, test string, kind finding.Kind, strategy string) (median, found float64) {
	runs := slices.Repeat([]int{runsPerSeed + 1}, benchSeeds(t))
	for i := range runs {
		if seen := hunt(t, built, test, kind, strategy, uint64(i+1), 1); seen != nil {
			runs[i] = seen.Status.Runs
			found++
		}
	}
	slices.Sort(runs)
	return float64(runs[len(runs)/2]), found
}

// measure reports and returns the median runs to the bug.
func (n *noisy) measure(b *testing.B) (alone, amid float64) {
	alone, foundAlone := medianRuns(b, n.built, n.alone, n.kind, model.Auto)
	amid, foundAmid := medianRuns(b, n.built, n.amid, n.kind, model.Auto)
	reportOnly(b, map[string]float64{"alone-runs": alone, "amid-runs": amid, "alone-seeds": foundAlone, "amid-seeds": foundAmid})
	return alone, amid
}

// BenchmarkNoise reports the runs to each bug alone and amid unrelated work, and the geometric means of those.
func BenchmarkNoise(b *testing.B) {
	bugs := compileNoisy(b)
	for _, half := range []string{"tuned", "held-out"} {
		b.Run(half, func(b *testing.B) {
			var logAlone, logAmid, n float64
			for _, bug := range bugs {
				if bug.tuned != (half == "tuned") {
					continue
				}
				b.Run(filepath.Base(bug.dir), func(b *testing.B) {
					alone, amid := bug.measure(b)
					logAlone, logAmid, n = logAlone+math.Log(alone), logAmid+math.Log(amid), n+1
				})
			}
			b.Run("mean", func(b *testing.B) {
				alone, amid := math.Exp(logAlone/n), math.Exp(logAmid/n)
				reportOnly(b, map[string]float64{"alone-runs": alone, "amid-runs": amid, "amid/alone": amid / alone})
			})
		})
	}
}

// BenchmarkModules is BenchmarkNoise for real bugs in released modules. No constant is chosen by these.
func BenchmarkModules(b *testing.B) {
	for _, bug := range []knownBug{
		{dir: "ants", kind: finding.Assertion}, {dir: "diskv", kind: finding.Panic}, {dir: "pond", kind: finding.Deadlock},
		{dir: "puddle", kind: finding.Deadlock}, {dir: "rate", kind: finding.Assertion}, {dir: "tail", kind: finding.Assertion},
	} {
		b.Run(bug.dir, func(b *testing.B) {
			dir := b.TempDir()
			require.NoError(b, os.CopyFS(dir, os.DirFS(testdata(b, "modules/"+bug.dir))))
			source, err := os.ReadFile(filepath.Join(dir, "case_test.go"))
			require.NoError(b, err)
			test := string(regexp.MustCompile(`(?m)^func (Test\w+)`).FindSubmatch(source)[1])
			require.NoError(b, os.WriteFile(filepath.Join(dir, "noise_test.go"), noiseAround(b, packageOf(source), test), 0o600))
			(&noisy{knownBug: bug, built: compile(b, dir, build.Options{}), alone: test, amid: "TestNoisy"}).measure(b)
		})
	}
}
