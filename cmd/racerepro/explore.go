package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
)

var testCommand = command{
	name: "test", summary: "run each test under many schedules, and save the one that fails",
	usage: []string{"[flags] [packages] [-args ARGUMENTS]"},
	details: `The module needs no change. A failure is saved under testdata/racerepro/, and runs first from then
on; a warning is saved in the user's cache. Examples are explored too; fuzz seeds run once, plainly.
`,
	setup: func(flags *flag.FlagSet) action {
		o, asJSON, h := suiteFlags(flags), jsonFlag(flags), habitFlags(flags)
		gateFlags(flags, o)
		return func(ctx context.Context, c *console, in invocation) (int, error) {
			if err := checkGate(o); err != nil {
				return 0, err
			}
			c.useJSON(*asJSON)
			complete(o, c, in)
			return h.around(ctx, c, o, func() (int, error) { return explore(ctx, c, h, *o) })
		}
	},
}

// gateFlags declares the flags that make a search fit for a required check.
func gateFlags(flags *flag.FlagSet, o *suite.Options) {
	flags.Func("shard", "make only part `I/N` of the runs, with I from 0", o.SetShard)
	flags.Func("budget", "share `D` of real time among all tests, builds aside; it lifts the defaults of -runs and -time", pipeline.PositiveDuration(&o.Budget))
	flags.Func("min-runs", "go on past -time until a test has had `N` runs", pipeline.Positive(&o.MinRuns))
	flags.BoolVar(&o.Accept, "accept", false, "add this search's findings to the known ones, and exit with status 0")
}

func checkGate(o *suite.Options) error {
	switch {
	case o.Strategy == model.Exhaustive && o.Shards > 1:
		return errors.New("-strategy exhaustive cannot be split with -shard")
	case o.Runs > 0 && o.MinRuns > o.Runs:
		return fmt.Errorf("-min-runs %d is more than -runs %d", o.MinRuns, o.Runs)
	}
	return nil
}

func explore(ctx context.Context, c *console, h *habits, o suite.Options) (int, error) {
	s, err := suite.Open(ctx, o)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	r := &results{console: c, summary: c.summary(o.Output.Strict), noted: map[string]bool{}}
	if err := h.explore(ctx, c, s, r.add); err != nil {
		return 0, err
	}
	r.summary.PrintWarnings()
	if ctx.Err() != nil {
		c.Line("interrupted")
	} else if r.problems == 0 && (!h.failFast || r.summary.Failed == 0) {
		for _, note := range s.StaleNotes(r.rows) {
			c.Line("note: %s", note)
		}
	}
	if r.summary.Tests > 0 || r.problems == 0 {
		c.Line("%s (-seed %d)", r.summary.Tally, o.DefaultSeed)
	}
	if o.Accept {
		lines, err := s.AcceptAll(r.rows)
		for _, line := range lines {
			c.Line("%s", line)
		}
		if err != nil {
			return 0, err
		}
	}
	r.summary.PrintNews(fmt.Sprintf("run this command again with -accept -seed %d", o.DefaultSeed))
	status := exitStatus(r.summary)
	switch {
	case r.problems > 0:
		return exitTrouble, nil
	case status != exitFailure && ctx.Err() != nil:
		return exitUnanswered, nil
	case status != exitFailure && o.Accept:
		return exitClean, nil
	}
	return status, nil
}

func exitStatus(s *report.Summary) int {
	switch {
	case s.Failed > 0:
		return exitFailure
	case s.Unanswered > 0 || s.Strict && s.Inconclusive > 0:
		return exitUnanswered
	}
	return exitClean
}

// results prints a suite's events as they come, and keeps what the end needs.
type results struct {
	*console
	summary  *report.Summary
	rows     []*report.Result
	problems int
	noted    map[string]bool
	// These two count for the package in progress.
	inPackage       report.Tally
	packageProblems int
}

func (r *results) add(e suite.Event) {
	if e.Test != nil {
		r.console.add(r.summary, e.Test)
		r.inPackage.Add(e.Test)
		r.rows = append(r.rows, e.Test)
	}
	if e.Err != nil {
		r.problem(e.Err)
		r.problems++
		r.packageProblems++
	}
	if e.Package == nil {
		return
	}
	for _, note := range e.Package.Notes {
		if !r.noted[note] {
			r.noted[note] = true
			r.Line("note: %s", note)
		}
	}
	r.printPackage(e.Package)
	r.inPackage, r.packageProblems = report.Tally{}, 0
}

func (r *results) printPackage(p *suite.PackageEnd) {
	t, word := r.inPackage, "ok  "
	if t.Failed+r.packageProblems > 0 {
		word = "FAIL"
	}
	switch {
	case r.json:
	case r.packageProblems > 0 && t.Tests == 0:
		r.Line("FAIL\t%s [not run]", p.ImportPath)
	case !p.HasTests:
		r.Line("?   \t%s\t[no test files]", p.ImportPath)
	case t.Tests == 0:
		r.Line("ok  \t%s\t[no tests to run]", p.ImportPath)
	default:
		r.Line("%s\t%s\t%.2fs\t%s, %s", word, p.ImportPath, p.Elapsed.Seconds(), report.Count(t.Tests, "test"), report.Count(t.Runs, "run"))
	}
}
