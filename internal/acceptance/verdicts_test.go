package acceptance

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/testenv"
)

// verdictOf explores a test as racerepro test does.
func verdictOf(t *testing.T, built *target.Target, test string, c pipeline.Config) *report.Result {
	t.Helper()
	request := pipeline.Request{Subject: built.Subject(test, target.Selection{}), Config: c, Output: pipeline.Output{Dir: t.TempDir()}}
	result, err := withWorkers(built, 1).Run(t.Context(), request)
	require.NoError(t, err)
	return &result.Row
}

// requireAnswers checks each row of a module's answers.tsv. testdata/README.md says what they mean.
func requireAnswers(t *testing.T, module string) {
	byCase := map[string][][]string{}
	for _, row := range readTable(t, "testdata/"+module+"/answers.tsv")[1:] {
		byCase[row[0]] = append(byCase[row[0]], row[1:])
	}
	for name, rows := range byCase {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "a C compiler", name != "c-thread" || testenv.Cgo())
			built := compile(t, module+"/"+name, build.Options{})
			for _, row := range rows {
				t.Run(row[0], func(t *testing.T) { requireAnswer(t, built, row[0], row[1]) })
			}
		})
	}
}

func requireAnswer(t *testing.T, built *target.Target, test, want string) {
	runs := 1000
	if want != report.Fail && want != report.Warn {
		runs = effort(100, 1000)
	}
	found := verdictOf(t, built, test, config(1, runs))
	switch want {
	case report.Fail, report.Warn:
		require.Equal(t, want, found.Verdict, found.Message)
		requireExactReplays(t, built, found)
	default:
		require.Equal(t, report.Pass, found.Verdict, found.Message)
		require.Equal(t, runs, found.TotalRuns)
		require.Equal(t, want == "noted", len(found.Notes) > 0, found.Notes)
	}
	if want != report.Pass {
		listed := verdictOf(t, built, test, exhaustively(effort(30, 1000)))
		require.Equal(t, want == "covered", listed.Exhaustive, listed.Message)
	}
}

func TestVerdictsOnGosOwnSemantics(t *testing.T) { requireAnswers(t, "verdicts") }

func TestEndlessRunsAreFindings(t *testing.T) {
	t.Parallel()
	built := compile(t, "verdicts/endless", build.Options{})
	c := config(1, 1000)
	c.Timeout = 2 * time.Second
	for _, test := range []string{"TestCountsItsTries", "TestKeepsChangingACounter", "TestOnlyTheFirstScheduleLoops"} {
		found := verdictOf(t, built, test, c)
		require.Equal(t, finding.Livelock, found.Kind, "%s: %s", test, found.Message)
		require.True(t, *found.Exact, found.Reason)
	}
	require.Equal(t, report.Pass, verdictOf(t, built, "TestAnotherGoroutineEndsTheLoop", config(1, 2)).Verdict)
}

func TestRecordingsReplayInAnotherEnvironment(t *testing.T) {
	_, err := time.LoadLocation("Asia/Tokyo")
	testenv.Need(t, "a database of time zones", err == nil)
	t.Setenv("TZ", "Asia/Tokyo")
	t.Setenv("AMBIENT_TOKEN", "hunter2")
	built := compile(t, "verdicts/ambient", build.Options{})
	elsewhere := *built
	elsewhere.Env = append(slices.Clone(built.Env), "TZ=UTC", "AMBIENT_MODE=fast")
	requireExactReplays(t, &elsewhere, verdictOf(t, built, "TestUnset", config(1, 10)))
	requireExactReplays(t, &elsewhere, verdictOf(t, built, "TestZone", config(1, 10)))

	secret := verdictOf(t, built, "TestSecret", config(1, 10))
	require.False(t, *secret.Exact)
	require.Contains(t, secret.Reason, "AMBIENT_TOKEN")
	content, err := os.ReadFile(secret.File)
	require.NoError(t, err)
	require.NotContains(t, string(content), "hunter2")
}

func TestRacereprosOwnMemoryFailsNoTest(t *testing.T) {
	t.Parallel()
	built := compile(t, "verdicts/memory", build.Options{})
	for test, want := range map[string]string{
		"TestTimersAreCollected": report.Inconclusive, "TestAllocates": report.Fail,
		"TestMemoryIsKept": report.Fail, "TestAnotherGoroutineRaces": report.Fail,
	} {
		request := pipeline.Request{Subject: built.Subject(test, target.Selection{}), Config: config(1, 100), Output: pipeline.Output{Dir: t.TempDir()}, OrPlainly: true}
		result, err := withWorkers(built, 1).Run(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, want, result.Row.Verdict, "%s: %s", test, result.Row.Message)
		require.Equal(t, test != "TestAnotherGoroutineRaces", result.Row.Plain, test)
	}
}

func TestACrowdThatTakesTurnsIsNoLivelock(t *testing.T) {
	t.Parallel()
	built := compile(t, "verdicts/endless", build.Options{})
	steps := func(test string, cutoff int) int {
		schedule := model.Schedule{Strategy: model.PCT, Seed: 1, Cutoff: model.Cutoff{Steps: cutoff}}
		job := &wire.Job{Schedule: schedule, Limit: int64(time.Minute)}
		program := built.Program(built.Subject(test, target.Selection{}))
		run, err := runner.New(runner.Processes(program), nil, time.Minute).Cold(t.Context(), job, 0)
		require.NoError(t, err)
		require.True(t, run.Passed, "%s: %+v", test, run.Facts)
		return run.Steps
	}
	const cutoff = 4_000_000
	require.Less(t, steps("TestTurnsByValue", cutoff), cutoff/2, "an attempt in vain is a spin")
	require.Less(t, steps("TestTurnsByMap", cutoff), cutoff/2, "an attempt in vain is a spin")
	require.Greater(t, steps("TestTurnsThatAreCounted", cutoff), cutoff/2, "only the fair half lets it end")
}
