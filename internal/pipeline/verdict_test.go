package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/pipeline/pipelinetest"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/timeshare"
)

const budget = 300

func request() pipeline.Request {
	config := pipeline.DefaultConfig(1)
	config.Runs = budget
	return pipeline.Request{Subject: pipelinetest.Subject, Config: config, Saved: true, OrPlainly: true}
}

func fake(t *testing.T, test func(*runnertest.Run)) *pipeline.Pipeline {
	return pipelinetest.New(t, &runnertest.Program{Test: test})
}

func run(t *testing.T, p *pipeline.Pipeline, r pipeline.Request) report.Result {
	t.Helper()
	result, err := p.Run(t.Context(), r)
	require.NoError(t, err)
	return result.Row
}

// summary lists a row's findings as "severity kind function".
func summary(row report.Result) (lines []string) {
	for _, f := range row.Findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", finding.Key(f.Kind, f.Functions)))
	}
	return lines
}

func both(tests ...func(*runnertest.Run)) func(*runnertest.Run) {
	return func(r *runnertest.Run) {
		for _, test := range tests {
			test(r)
		}
	}
}

func inverts(r *runnertest.Run) { r.InvertLocks("Transfer") }

func deadlocks(r *runnertest.Run) {
	if r.Chance("cycle closes", 30) {
		r.Fail(finding.Deadlock, "Transfer")
	}
}

// stuckLater leaks a goroutine that usually still has a timer to wake it, and rarely has none or ends.
func stuckLater(r *runnertest.Run) {
	switch {
	case r.Chance("ends", 40):
		r.End("Send")
	default:
		r.Leak("Send", r.Chance("stuck", 20))
	}
}

func TestFindingsAndTheirSeverity(t *testing.T) {
	for name, c := range map[string]struct {
		test     func(*runnertest.Run)
		verdict  string
		findings []string
	}{
		"healthy":                      {runnertest.Healthy, report.Pass, nil},
		"a lost update":                {runnertest.Flaky(30), report.Fail, []string{"failure assertion Counter"}},
		"a stall":                      {runnertest.Sleepy, report.Warn, []string{"warning assertion Wait"}},
		"a janitor":                    {runnertest.Janitor, report.Warn, []string{"warning leak Sweep"}},
		"stuck in some runs":           {runnertest.Leaky, report.Fail, []string{"failure leak Send"}},
		"evidence that comes later":    {stuckLater, report.Fail, []string{"failure leak Send"}},
		"evidence about another leak":  {both(runnertest.Janitor, func(r *runnertest.Run) { r.End("Send") }), report.Warn, []string{"warning leak Sweep"}},
		"a lock order":                 {inverts, report.Warn, []string{"warning lock-order Transfer"}},
		"a lock order that deadlocks":  {both(inverts, deadlocks), report.Fail, []string{"failure deadlock Transfer"}},
		"warnings, the gravest first":  {both(inverts, runnertest.Janitor, runnertest.Sleepy), report.Warn, []string{"warning assertion Wait", "warning leak Sweep", "warning lock-order Transfer"}},
		"a failure before any warning": {both(inverts, stuckLater), report.Fail, []string{"failure leak Send", "warning lock-order Transfer"}},
	} {
		t.Run(name, func(t *testing.T) {
			row := run(t, fake(t, c.test), request())
			require.Equal(t, c.verdict, row.Verdict, row.Message)
			require.Equal(t, c.findings, summary(row))
			require.Equal(t, c.verdict != report.Fail, row.TotalRuns == budget, "a failure ends the search, and nothing else does")
			if len(row.Findings) > 0 {
				require.Equal(t, row.Findings[0].Run, row.Runs)
				require.True(t, *row.Exact)
			}
		})
	}
}

func alwaysStalls(r *runnertest.Run) {
	r.Fail(finding.Assertion, "Wait")
	r.Findings[0].Stalled = true
}

func TestStallIsNoExcuseForATestThatNeverPasses(t *testing.T) {
	require.Equal(t, []string{"failure assertion Wait"}, summary(run(t, fake(t, alwaysStalls), request())))
}

func TestInterruptedSearchKeepsItsFindingsAndClaimsNoMore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p, r := fake(t, alwaysStalls), request()
	p.Status = func(text string) {
		if text == "TestFake: 5 runs" {
			cancel()
		}
	}
	result, err := p.Run(ctx, r)
	require.NoError(t, err)
	require.Equal(t, report.Inconclusive, result.Row.Verdict)
	require.Equal(t, "interrupted after 5 runs", result.Row.Message)
	require.Equal(t, []string{"warning assertion Wait"}, summary(result.Row))
}

func TestStrictFailsOnAWarningAndLeavesItsSeverity(t *testing.T) {
	p, r := fake(t, both(runnertest.Janitor, runnertest.Sleepy)), request()
	r.Output.Strict = true
	row := run(t, p, r)
	require.Equal(t, report.Fail, row.Verdict)
	require.Equal(t, []string{"warning assertion Wait", "warning leak Sweep"}, summary(row))
	require.Equal(t, budget, row.TotalRuns, "the search is the same")

	r.Output.Allow = []finding.Kind{finding.Assertion}
	row = run(t, p, r)
	require.Equal(t, report.Fail, row.Verdict)
	require.Equal(t, finding.Leak, row.Kind, "what fails the test leads")

	r.Output.Allow = []finding.Kind{finding.Assertion, finding.Leak}
	require.Equal(t, report.Warn, run(t, p, r).Verdict)
	require.Equal(t, report.Fail, run(t, fake(t, runnertest.Leaky), r).Verdict, "Allow is for warnings only")
}

func TestRestartForgetsWhatASharedProcessShowed(t *testing.T) {
	row := run(t, fake(t, func(r *runnertest.Run) {
		if r.Earlier == 100 {
			r.Fail(finding.Assertion, "Full")
		}
	}), request())
	require.Equal(t, report.Pass, row.Verdict)
	require.Equal(t, "no failure found in 300 runs, each in a process of its own because a finding depended on earlier runs in its process", row.Message)
}

func TestPassSaysHowMuchItKnows(t *testing.T) {
	exhaustive := request()
	exhaustive.Config.Strategy = model.Exhaustive
	row := run(t, fake(t, runnertest.Healthy), exhaustive)
	require.True(t, row.Exhaustive)
	require.Equal(t, "every schedule covered in 2 runs, assuming sequential consistency and no data race", row.Message)

	row = run(t, fake(t, func(r *runnertest.Run) { r.Unlisted.Text = "random numbers" }), exhaustive)
	require.False(t, row.Exhaustive)
	require.Equal(t, "no failure found in 1 run, which is too few to say much; not enumerated: random numbers", row.Message)

	row = run(t, fake(t, func(r *runnertest.Run) { r.Inexact.Text = "it waits for a pipe" }), request())
	require.Equal(t, "no failure found in 300 runs; it waits for a pipe", row.Message)

	exhaustive.Config.Runs = 1
	row = run(t, fake(t, runnertest.Healthy), exhaustive)
	require.Equal(t, report.Inconclusive, row.Verdict)
	require.True(t, row.Unanswered)

	require.Equal(t, report.Skip, run(t, fake(t, func(r *runnertest.Run) { r.Skipped = true }), request()).Verdict)
}

func TestCountingGoesOnPastFailures(t *testing.T) {
	r := request()
	r.Config.Count, r.Config.Runs = true, 3000
	result, err := fake(t, runnertest.Flaky(10)).Run(t.Context(), r)
	require.NoError(t, err)
	require.Equal(t, 3000, result.Outcome.Runs)
	require.InDelta(t, 300, result.Outcome.Hits["assertion Counter"], 50)
	require.Empty(t, result.Outcome.Cases)
}

func TestTestThatCallsSchedGetsNoVerdictHere(t *testing.T) {
	result, err := fake(t, func(r *runnertest.Run) { r.Nested = true }).Run(t.Context(), request())
	require.NoError(t, err)
	require.True(t, result.Outcome.Nested)
	require.Empty(t, result.Row.Verdict)
}

func TestLeadsErrorIsNoVerdict(t *testing.T) {
	r, trouble := request(), errors.New("no space left")
	r.Lead = func(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
		_, err := pipeline.Explore(ctx, s)
		return nil, errors.Join(err, trouble)
	}
	result, err := fake(t, runnertest.Healthy).Run(t.Context(), r)
	require.ErrorIs(t, err, trouble)
	require.Nil(t, result)
}

func TestUnexploredTestNeverPasses(t *testing.T) {
	uncontrolled := func(r *runnertest.Run) { r.Uncontrolled.Text = "it takes a descriptor" }
	slow := func(r *runnertest.Run) { r.Unfinished.Text = "it was still running" }
	loops := func(r *runnertest.Run) { r.Death = &proc.Death{Hung: true, Reason: proc.NoPoint} }
	needsRealTime := func(r *runnertest.Run) {
		r.ReadClock = true
		r.Fail(finding.Assertion, "Elapsed")
	}
	passed, timedOut := proc.PlainRun{Passed: true}, proc.PlainRun{TimedOut: true}
	for name, c := range map[string]struct {
		program          *runnertest.Program
		timeoutGiven     time.Duration
		verdict, message string
	}{
		"it passes plainly":  {&runnertest.Program{Test: uncontrolled, Plainly: passed}, 0, report.Inconclusive, "it takes a descriptor"},
		"it skips plainly":   {&runnertest.Program{Test: uncontrolled, Plainly: proc.PlainRun{Passed: true, Skipped: true}}, 0, report.Skip, "skipped"},
		"it fails plainly":   {&runnertest.Program{Test: uncontrolled, Plainly: proc.PlainRun{Output: "--- FAIL: TestFake\n    a_test.go:3: wrong\n"}}, 0, report.Fail, "a_test.go:3: wrong"},
		"it is only slow":    {&runnertest.Program{Test: slow, Plainly: timedOut}, 0, report.Inconclusive, "raise -timeout"},
		"slower than asked":  {&runnertest.Program{Test: slow, Plainly: timedOut}, time.Second, report.Fail, "a plain run was still going"},
		"it loops for ever":  {&runnertest.Program{Test: loops, Plainly: timedOut}, 0, report.Fail, "a plain run was still going"},
		"control fails it":   {&runnertest.Program{Test: needsRealTime, Plainly: passed}, 0, report.Inconclusive, "it passes in a plain run but under none"},
		"init dies":          {&runnertest.Program{StartDeath: &proc.Death{Reason: "panic: init"}, Plainly: passed}, 0, report.Inconclusive, "under control: panic: init"},
		"TestMain exits now": {&runnertest.Program{StartDeath: &proc.Death{Clean: true}, Plainly: passed}, 0, report.Inconclusive, "exited before it got as far"},
	} {
		p := pipelinetest.New(t, c.program)
		p.Target.Deadline = c.timeoutGiven
		row := run(t, p, request())
		assert.Equal(t, c.verdict, row.Verdict, name)
		assert.Contains(t, row.Message, c.message, name)
		assert.True(t, row.Plain, name)
		assert.Equal(t, c.verdict == report.Fail, len(row.Findings) > 0, name)
	}
}

func TestPlainFailureIsNamedByItsOutput(t *testing.T) {
	for kind, plain := range map[finding.Kind]proc.PlainRun{
		finding.Assertion: {Output: "--- FAIL: Example\ngot: 1\n"},
		finding.Panic:     {Output: "--- FAIL: Example\npanic: boom\n"},
		finding.Race:      {Output: "WARNING: DATA RACE\n--- FAIL: Example\n"},
		finding.Crash:     {Output: "bye\n", Died: true},
		finding.Livelock:  {TimedOut: true},
	} {
		row, err := pipelinetest.New(t, &runnertest.Program{Plainly: plain}).Plainly(t.Context(), pipelinetest.Subject, pipeline.DefaultConfig(1))
		require.NoError(t, err)
		assert.Equal(t, report.Fail, row.Verdict)
		assert.Equal(t, kind, row.Kind)
		assert.Equal(t, finding.Failure, row.Findings[0].Severity)
	}
}

func TestOfLeaksInOneFunctionTheGravestIsReported(t *testing.T) {
	const janitor, sender = 1, 2 // two go statements
	rough := request()
	rough.Config.Rough = true // triage goes by the key alone, and may swap one for the other
	row := run(t, fake(t, func(r *runnertest.Run) {
		leak := finding.Finding{Kind: finding.Leak, Functions: []string{"Start"}, Stuck: true, Spawn: janitor}
		if r.Chance("timeout wins", 10) {
			leak.Spawn = sender
		} else {
			r.Ended = []uint64{sender}
		}
		r.Findings = []finding.Finding{leak}
	}), rough)
	require.Equal(t, []string{"failure leak Start"}, summary(row))

	row = run(t, fake(t, func(r *runnertest.Run) { r.Leak("Send", r.Chance("stuck", 20)) }), request())
	require.Equal(t, []string{"warning leak Send"}, summary(row))
	require.Greater(t, row.Runs, 1, "the leak that is stuck says more than the first run's")
}

func TestFailureIsWithdrawnOnlyIfControlCouldBeItsCause(t *testing.T) {
	failsFirst := func(r *runnertest.Run) {
		r.ReadClock = true
		if r.Schedule.Strategy != model.Random {
			r.Fail(finding.Assertion, "Elapsed")
		}
	}
	for name, change := range map[string]func(*pipeline.Request){
		"a run has passed": func(r *pipeline.Request) {
			r.Config.First = []model.Known{{Schedule: model.Schedule{Strategy: model.Random}}}
		},
		"a call of sched": func(r *pipeline.Request) { r.Subject.N = 1 },
	} {
		program, r := &runnertest.Program{Test: failsFirst, Plainly: proc.PlainRun{Passed: true}}, request()
		change(&r)
		assert.Equal(t, report.Fail, run(t, pipelinetest.New(t, program), r).Verdict, name)
		assert.Zero(t, program.PlainRuns.Load(), name)
	}
}

func TestPlainRunCannotUndoAFailure(t *testing.T) {
	r := request()
	r.Output.Strict = true
	row := run(t, pipelinetest.New(t, &runnertest.Program{Plainly: proc.PlainRun{Passed: true, Skipped: true}, Test: func(r *runnertest.Run) {
		runnertest.Janitor(r)
		if r.Schedule.Strategy == model.PCT {
			r.Uncontrolled.Text = "it takes a descriptor"
		}
	}}), r)
	require.Equal(t, report.Fail, row.Verdict)
	require.False(t, row.Plain)
}

func TestFailureThatControlMayCauseIsNoneUntilThatIsChecked(t *testing.T) {
	for _, c := range []struct {
		passesPlainly, accepting bool
		verdict                  string
	}{
		{passesPlainly: true, verdict: report.Inconclusive},
		{passesPlainly: true, accepting: true, verdict: report.Warn},
		{verdict: report.Fail},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, timeshare.ErrOver)
			defer cancel()
			program := &runnertest.Program{Plainly: proc.PlainRun{Passed: c.passesPlainly}}
			program.Test = func(r *runnertest.Run) {
				if program.PlainRuns.Load() > 0 {
					<-ctx.Done()
				}
				r.ReadClock = true
				r.Fail(finding.Assertion, "Elapsed")
			}
			p := pipelinetest.New(t, program)
			p.Target.Known.All = c.accepting
			result, err := p.Run(ctx, request())
			require.NoError(t, err)
			assert.Equal(t, c.verdict, result.Row.Verdict)
			assert.Equal(t, c.verdict == report.Inconclusive, strings.Contains(result.Row.Message, "no time to see whether it passes without racerepro"), result.Row.Message)
		})
	}
}
