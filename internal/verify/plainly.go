package verify

// Runs without control. They show the names of subtests, and what the real world does to a test.

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/racerepro/racerepro/internal/handover"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// plainTime bounds a plain run, which may hang at the base, or sleep for hours of real time.
const plainTime = 10 * time.Second

// runPlainly runs a test as go test -v would, but cuts each search of package sched down to one run.
func (s side) runPlainly(ctx context.Context, name string) (proc.PlainRun, error) {
	t := s.Pipeline.Target
	terms := &handover.Terms{
		Target: t, Overrides: pipeline.Overrides{Runs: 1}, DefaultSeed: s.Options.DefaultSeed,
		Output: pipeline.Output{Dir: filepath.Join(t.Scratch, "recordings")}, Parallel: 1, SkipFind: true,
	}
	env, err := terms.Offer()
	if err != nil {
		return proc.PlainRun{}, err
	}
	return s.Pipeline.Program(s.subject(name)).Plain(ctx, plainTime, env)
}

// repeatPlainly returns the row of a failure that has come back in a plain run, or nil. It is for a test
// whose result the search may not decide, since a race can move into files, or anything else that is real.
func (c *comparison) repeatPlainly(ctx context.Context, fixed *report.Result) (*report.Result, error) {
	// With one thread, a goroutine is hardly ever interrupted between two system calls.
	const mostRuns, leastThreads = 1000, 4
	f := c.failure
	touchesTheWorld := fixed.Plain || f != nil && f.after.syscalls && f.recording.N == 0
	if !touchesTheWorld || c.name == target.Whole {
		return nil, nil
	}
	threads := "GOMAXPROCS=" + strconv.Itoa(max(runtime.NumCPU(), leastThreads))
	program := c.now.Pipeline.Program(c.now.subject(c.name))
	for runs, began := 1, time.Now(); runs <= mostRuns && time.Since(began) < countingTime; runs++ {
		run, err := program.Plain(ctx, plainTime, threads)
		if err != nil || run.TimedOut {
			return nil, err
		}
		if run.Passed {
			continue
		}
		row := &report.Result{Base: fixed.Base, Notes: fixed.Notes, Runs: fixed.TotalRuns + runs, TotalRuns: fixed.TotalRuns + runs}
		c.now.Pipeline.FailPlainly(row, run, plainTime)
		if row.Kind == fixed.Base.Kind && (row.Kind != finding.Assertion || f == nil || c.namesAFailedCheck(run.Output)) {
			rejectFor(row, report.NotFixed, "base: "+row.Base.Rate()+"; now: the same failure, in plain run "+report.Number(runs))
			return row, nil
		}
	}
	return nil, nil
}

// namesAFailedCheck reports whether a test's output comes from a line at which the base fails. Any other
// may be a timeout that a busy machine has set off.
func (c *comparison) namesAFailedCheck(output string) bool {
	source := c.now.source()
	return slices.ContainsFunc(source.loggers(output), func(at model.Frame) bool { return c.failure.checks[source.statement(at).text] })
}
