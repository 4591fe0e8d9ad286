package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/racerepro/racerepro/internal/inproc/model"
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
		flags.Func("shard", "make only part `I/N` of the runs, with I from 0", o.SetShard)
		return func(ctx context.Context, c *console, in invocation) (int, error) {
			if o.Strategy == model.Exhaustive && o.Shards > 1 {
				return 0, errors.New("-strategy exhaustive cannot be split with -shard")
			}
			c.useJSON(*asJSON)
			complete(o, c, in)
			return h.around(ctx, c, o, func() (int, error) { return explore(ctx, c, h, *o) })
		}
	},
}

func explore(ctx context.Context, c *console, h *habits, o suite.Options) (int, error) {
	s, err := suite.Open(ctx, o)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	var all, inPackage tally
	noted := map[string]bool{}
	err = h.explore(ctx, c, s, func(e suite.Event) {
		if e.Test != nil {
			c.result(e.Test)
		}
		if e.Err != nil {
			c.problem(e.Err)
		}
		all.add(e)
		if inPackage.add(e); e.Package != nil {
			for _, note := range e.Package.Notes {
				if !noted[note] {
					noted[note] = true
					c.Line("note: %s", note)
				}
			}
			printPackage(c, e.Package, inPackage)
			inPackage = tally{}
		}
	})
	if err != nil {
		return 0, err
	}
	if ctx.Err() != nil {
		c.Line("interrupted")
	}
	if all.tests > 0 || all.problems == 0 {
		c.Line("%s (-seed %d)", all, o.DefaultSeed)
	}
	switch {
	case all.problems > 0:
		return exitTrouble, nil
	case all.failed > 0:
		return exitFailure, nil
	case ctx.Err() != nil || all.unanswered > 0 || o.Output.Strict && all.inconclusive > 0:
		return exitUnanswered, nil
	}
	return exitClean, nil
}

func printPackage(c *console, p *suite.PackageEnd, t tally) {
	word := "ok  "
	if t.failed+t.problems > 0 {
		word = "FAIL"
	}
	switch {
	case c.json:
	case t.problems > 0 && t.tests == 0:
		c.Line("FAIL\t%s [not run]", p.ImportPath)
	case !p.HasTests:
		c.Line("?   \t%s\t[no test files]", p.ImportPath)
	case t.tests == 0:
		c.Line("ok  \t%s\t[no tests to run]", p.ImportPath)
	default:
		c.Line("%s\t%s\t%.2fs\t%s, %s", word, p.ImportPath, p.Elapsed.Seconds(), report.Count(t.tests, "test"), report.Count(t.runs, "run"))
	}
}

// tally counts tests by outcome.
type tally struct {
	tests, runs, explored, plain                      int
	failed, warned, inconclusive, skipped, unanswered int
	problems                                          int
}

func (t *tally) add(e suite.Event) {
	if e.Err != nil {
		t.problems++
	}
	r := e.Test
	if r == nil {
		return
	}
	t.tests, t.runs = t.tests+1, t.runs+r.TotalRuns
	switch {
	case r.Verdict == report.Inconclusive:
		t.inconclusive++
	case r.Verdict == report.Skip:
		t.skipped++
	case r.Plain:
		t.plain++
	default:
		t.explored++
	}
	switch {
	case r.Verdict == report.Fail:
		t.failed++
	case r.Verdict == report.Warn:
		t.warned++
	case r.Unanswered:
		t.unanswered++
	}
}

func (t tally) String() string {
	text := fmt.Sprintf("%d explored in %s, %d failed, %d warned, %d inconclusive, %d skipped",
		t.explored, report.Count(t.runs, "run"), t.failed, t.warned, t.inconclusive, t.skipped)
	if t.plain > 0 {
		text += fmt.Sprintf(", %d run plainly", t.plain)
	}
	return text
}
