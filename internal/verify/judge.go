package verify

// From the results on both sides to the verdict on one test.

import (
	"context"
	"fmt"

	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// judge deals with a test that failed at the base. If it is gone from the working tree, after is nil.
func (c *comparison) judge(ctx context.Context, base *report.Base, after *report.Result) (*report.Result, error) {
	was := "base: " + base.Rate()
	if after == nil && c.name == target.Whole {
		after = &report.Result{Verdict: report.Pass, Runs: 1, TotalRuns: 1, Plain: true, Findings: []report.Finding{}}
	} else if after == nil {
		after = &report.Result{Verdict: report.Skip, Message: "the test is gone", Findings: []report.Finding{}}
	}
	after.Base = base
	switch {
	case after.Verdict == report.Fail:
		same, err := c.failsAtBase(ctx, after)
		if err != nil {
			return nil, err
		}
		if same {
			reject(after, report.NotFixed, was)
		} else {
			reject(after, report.Regressed, was)
		}
	case after.Verdict == report.Skip || after.Verdict == report.Inconclusive:
		after.Verdict, after.Message = report.Inconclusive, was+"; now: "+after.Message
	case !after.Exhaustive && !after.Plain && !after.Sequential && after.TotalRuns < leastMargin*base.Period():
		accept(after, report.Inconclusive, was)
		after.Message += ", which is too few to tell: raise -time"
	default:
		accept(after, report.Fixed, was)
	}
	return after, nil
}

// challenge takes back the verdict fixed unless all that it promises is true, data races aside.
func (c *comparison) challenge(ctx context.Context, fixed *report.Result) (*report.Result, error) {
	if err := c.surveyBothSides(ctx); err != nil {
		return nil, err
	}
	for _, look := range []func(context.Context, *report.Result) (*report.Result, error){c.hunt, c.repeatPlainly} {
		again, err := look(ctx, fixed)
		if err != nil || again != nil {
			return again, err
		}
	}
	return fixed, c.doubt(ctx, fixed)
}

func leaveOpen(r *report.Result, why string) {
	r.Verdict = report.Inconclusive
	r.Message = "base: " + r.Base.Rate() + "; " + why
	r.Evidence = ""
}

func reject(r *report.Result, verdict, was string) {
	how := "another failure"
	if verdict == report.NotFixed {
		how = "the same failure"
	}
	rejectFor(r, verdict, fmt.Sprintf("%s; now: %s, in run %s", was, how, report.Number(max(r.Runs, 1))))
}

func rejectFor(r *report.Result, verdict, evidence string) {
	r.Verdict = verdict
	r.Evidence = evidence
	r.Message += " (" + evidence + ")"
}

// accept drops what describes a warning, which does not count here, from the result's own fields.
func accept(r *report.Result, verdict, was string) {
	now := "0 in " + report.Number(r.TotalRuns)
	if r.Exhaustive {
		now += ", and every schedule covered"
	} else if r.Plain {
		now = "passed one plain run"
	}
	evidence := was + "; now: " + now
	*r = report.Result{
		Verdict: verdict, Message: evidence, Evidence: evidence, Base: r.Base, Findings: r.Findings, Notes: r.Notes,
		Runs: r.TotalRuns, TotalRuns: r.TotalRuns, Steps: r.Steps, Elapsed: r.Elapsed, Exhaustive: r.Exhaustive, Plain: r.Plain,
	}
}
