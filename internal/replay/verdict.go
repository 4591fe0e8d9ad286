package replay

// Making the run, and comparing it with what was recorded.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/triage"
)

// inexactAttempts is how often a schedule is tried that was not promised to replay.
const inexactAttempts = 5

// fewPreemptions is the most that a reader can follow.
const fewPreemptions = 5

const noProof = "that is no proof of a fix, which racerepro verify looks for"

// Replay is one run of a recorded schedule.
type Replay struct {
	Result report.Result
	Target *target.Target
	Run    *runner.Run
	// Finding is what went wrong in it, or nil.
	Finding *finding.Finding

	// took is the real time of the run.
	took time.Duration
}

// play sends an expectation through the pipeline. With logs, the result has all that the run logged.
func play(ctx context.Context, through *pipeline.Pipeline, e *expectation, timeout time.Duration, logs bool) (*Replay, error) {
	replay := &Replay{Target: through.Target}
	request := pipeline.Request{Subject: e.subject, Output: pipeline.Output{Strict: true}} // a warning that recurs fails too
	request.Config.Timeout = timeout
	request.Lead = func(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
		return replay.lead(ctx, s, e)
	}
	result, err := through.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	r, run := &result.Row, replay.Run
	r.Diverged, _ = e.divergence(run)
	r.Fingerprint = recording.Fingerprint(run.Fingerprint)
	if r.Verdict == report.Pass {
		r.Message = "the finding did not recur in this one schedule; " + noProof
	}
	if logs {
		r.Logs = append(report.Logs(run.Witness()), run.Output)
	}
	e.label(r)
	replay.Result = *r
	return replay, nil
}

// lead makes the run, a few times if that is not exact, until the finding recurs.
func (replay *Replay) lead(ctx context.Context, s *pipeline.Session, e *expectation) (*pipeline.Outcome, error) {
	attempts := inexactAttempts
	if e.exact {
		attempts = 1
	}
	o, began := &pipeline.Outcome{Input: e.subject.Input}, time.Now()
	for replay.Finding == nil && o.Runs < attempts {
		run, err := s.Replay(ctx, e.schedule, e.epoch)
		if err != nil {
			return nil, err
		}
		o.Runs++
		o.Steps += int64(run.Steps)
		replay.Run, replay.Finding = run, e.recurrence(run, replay.Target.Sources())
	}
	o.Elapsed = time.Since(began)
	replay.took = o.Elapsed / time.Duration(o.Runs)
	o.Observe(replay.Run.Observed)
	replay.compare(o, e)
	return o, replay.diagnose(ctx, s, o, e)
}

// diagnose gives a faithful replay the deciding pair. A file holds that, and for a seed it takes some runs.
func (replay *Replay) diagnose(ctx context.Context, s *pipeline.Session, o *pipeline.Outcome, e *expectation) error {
	if len(o.Cases) == 0 || o.Cases[0].Diverged {
		return nil
	}
	c := o.Cases[0]
	c.Run.Trace.Diagnosis = e.diagnosis
	if e.seed == "" || !e.exact {
		return nil
	}
	if e.schedule.Strategy != model.Script && c.Run.Record.Preemptions > fewPreemptions {
		o.Notes = append(o.Notes, "this seed holds the run before shrinking; the recording that was saved with it has the shrunk one")
	}
	c.Schedule = e.schedule
	return s.Decide(ctx, c)
}

// compare completes the outcome with how the last run stands to the expectation.
func (replay *Replay) compare(o *pipeline.Outcome, e *expectation) {
	run := replay.Run
	if replay.Finding == nil {
		other := slices.IndexFunc(run.Findings, func(f finding.Finding) bool { return !f.Doubtful() })
		if other >= 0 {
			replay.Finding = &run.Findings[other]
			o.Notes = append(o.Notes, "this is not the failure that was recorded")
		}
	}
	step, diverged := e.divergence(run)
	if now := run.Record.Go; diverged && e.built != "" && now != "" && now != e.built {
		o.Notes = append(o.Notes, "it was recorded with "+e.built+", and this is "+now)
	}
	stopped := cmp.Or(run.Uncontrolled, run.Unfinished)
	switch {
	case replay.Finding != nil:
		o.Cases = []*triage.Case{{
			Finding: *replay.Finding, Evidence: e.evidence, Effort: o.Effort, Run: run, Inexact: run.Inexact, Replayed: true, Diverged: diverged,
		}}
		if diverged {
			o.Notes = append(o.Notes, describeDivergence(run, step))
		}
	case stopped.Text != "":
		o.Inconclusive = model.Remark{Text: "the run did not finish: " + stopped.Text, At: stopped.At}
	case diverged || run.Nested:
		o.Inconclusive.Text = describeDivergence(run, step) + ", and the finding did not recur; " + noProof
	}
}

// describeDivergence says what happened at a step, counted from 1. A seed cannot tell the step, which is then 0.
func describeDivergence(run *runner.Run, step int) string {
	if step == 0 {
		return "the run is not the one that the seed was printed for"
	}
	text, trace := fmt.Sprintf("diverged at step %d", step), &run.Trace
	if step > len(trace.Steps) {
		return text
	}
	s := trace.Steps[step-1]
	at := trace.Stacks[s.Stack].Site()
	if at.File == "" {
		return text
	}
	return fmt.Sprintf("%s (%s: %s at %s)", text, report.Names(trace, nil)[s.Goroutine], model.OpName(s.Op), report.Location(at))
}
