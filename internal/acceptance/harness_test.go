package acceptance

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/runtime/mem/load"
)

// thorough makes the tests take the time that the figures in docs/figures.md do.
var thorough = os.Getenv("RACEREPRO_TEST_THOROUGH") != ""

func effort(usually, ifThorough int) int {
	if thorough {
		return ifThorough
	}
	return usually
}

// knownBug is a row of testdata/expected.tsv.
type knownBug struct {
	dir  string
	kind finding.Kind
	// lines are those that its report must name.
	lines []string
}

// runs is enough to find it.
func (b knownBug) runs() int {
	if strings.HasPrefix(b.dir, "deep/") {
		return 100_000
	}
	return 10_000
}

func (b knownBug) options() build.Options {
	return build.Options{Mem: strings.Contains(b.dir, "/plain-")}
}

func readTable(t testing.TB, path string) [][]string {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	require.NoError(t, err)
	return rows
}

// knownBugs returns the bugs in the given modules, each of which has a TestBuggy and a TestFixed.
func knownBugs(t testing.TB, modules ...string) []knownBug {
	rows := readTable(t, "testdata/expected.tsv")
	var bugs []knownBug
	for _, module := range modules {
		for _, row := range rows {
			if strings.HasPrefix(row[0], module+"/") {
				bugs = append(bugs, knownBug{row[0], finding.Kind(row[1]), strings.Fields(row[2])})
			}
		}
	}
	require.NotEmpty(t, bugs)
	return bugs
}

func testdata(t testing.TB, dir string) string {
	path, err := filepath.Abs(filepath.Join("testdata", dir))
	require.NoError(t, err)
	return path
}

// compile builds the package in a folder of testdata, or at an absolute path.
func compile(t testing.TB, dir string, o build.Options) *target.Target {
	t.Helper()
	if !filepath.IsAbs(dir) {
		dir = testdata(t, dir)
	}
	toolchain, err := build.Find(t.Context(), dir, os.Environ())
	require.NoError(t, err)
	o.Instrument = load.Instrument
	packages, err := toolchain.Packages(t.Context(), o, []string{"."})
	require.NoError(t, err)
	built, err := target.Build(t.Context(), toolchain, o, packages[0], t.TempDir())
	require.NoError(t, err)
	return built
}

func config(seed uint64, runs int) pipeline.Config {
	c := pipeline.DefaultConfig(seed)
	c.Runs = runs
	return c
}

func exhaustively(runs int) pipeline.Config {
	c := config(1, runs)
	c.Strategy = model.Exhaustive
	return c
}

// withWorkers returns a pipeline that may use so many at once.
func withWorkers(built *target.Target, workers int) *pipeline.Pipeline {
	return pipeline.New(built, make(runner.Slots, workers-1)) // the first worker needs no slot
}

// run explores a test as racerepro test -strict does.
func run(t testing.TB, through *pipeline.Pipeline, test string, c pipeline.Config) *pipeline.Result {
	t.Helper()
	subject := through.Target.Subject(test, target.Selection{})
	result, err := through.Run(t.Context(), pipeline.Request{Subject: subject, Config: c, Output: pipeline.Output{Dir: t.TempDir(), Strict: true}})
	require.NoError(t, err)
	return result
}

func explore(t testing.TB, built *target.Target, test string, c pipeline.Config) *pipeline.Outcome {
	t.Helper()
	return run(t, withWorkers(built, 1), test, c).Outcome
}

func judge(t testing.TB, built *target.Target, test string, c pipeline.Config) *report.Result {
	t.Helper()
	return &run(t, withWorkers(built, 1), test, c).Row
}

// requirePasses requires that every run of the budget is made, and none finds anything. A test that
// was skipped or could not be explored has no findings either.
func requirePasses(t *testing.T, built *target.Target, test string, c pipeline.Config) *pipeline.Outcome {
	t.Helper()
	result := run(t, withWorkers(built, 1), test, c)
	require.Equal(t, report.Pass, result.Row.Verdict, "%s: %s", test, result.Row.Message)
	require.Equal(t, c.Runs, result.Row.TotalRuns, test)
	require.Greater(t, result.Row.Steps, int64(c.Runs), "%s: its runs met no scheduling point", test)
	return result.Outcome
}

func listTests(t testing.TB, built *target.Target) []string {
	t.Helper()
	tests, _, err := built.List(t.Context(), target.Selection{}, search.DefaultTimeout)
	require.NoError(t, err)
	require.NotEmpty(t, tests)
	return tests
}

// requireExactReplays replays a recording and its seed, each time in a new process.
func requireExactReplays(t *testing.T, built *target.Target, found *report.Result) {
	t.Helper()
	require.True(t, *found.Exact, found.Reason)
	r, err := recording.Load(found.File)
	require.NoError(t, err)
	known := r.Known(found.File)
	replay := func(s model.Schedule, epoch int64, env ...string) *runner.Run {
		program := built.Program(r.Subject)
		program.Env = slices.Concat(program.Env, env)
		job := &wire.Job{Schedule: s, Detail: wire.Recorded, Limit: int64(search.DefaultTimeout)}
		run, err := runner.New(runner.Processes(program), nil, search.DefaultTimeout).Cold(t.Context(), job, epoch)
		require.NoError(t, err)
		require.NotNil(t, run.Find(known.Expected.Key), env)
		return run
	}
	for _, env := range []string{"GOMAXPROCS=1", "GOMAXPROCS=4", "GOGC=1"} {
		for range effort(2, 100) {
			require.Equal(t, found.Fingerprint, recording.Fingerprint(replay(known.Schedule, known.Epoch, env).Fingerprint), env)
		}
	}
	token, err := recording.ParseToken(found.Seed)
	require.NoError(t, err)
	require.Equal(t, token.Print, recording.ShortPrint(replay(token.Schedule, token.Epoch).Fingerprint))
}
