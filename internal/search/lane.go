package search

import (
	"context"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
)

// A lane is a place for one worker, which is replaced as often as need be.
type lane struct{ worker *proc.Worker }

// close lets the worker clean up.
func (l *lane) close() {
	if l.worker != nil {
		l.worker.Close()
		l.worker = nil
	}
}

// startError says that a worker died before it was ready for jobs.
type startError struct{ death *proc.Death }

func (e startError) Error() string { return e.death.Reason }

func (e startError) Unwrap() error { return e.death }

// Run is one run, as seen from outside the worker.
type Run struct {
	wire.Outcome
	Epoch int64
	// Output is what the test wrote to standard output and standard error.
	Output string
	// Death is set if the worker did not survive it.
	Death *proc.Death
}

// answer is a worker's reply, or its death.
type answer struct {
	*wire.Reply
	death  *proc.Death
	epoch  int64
	output string
}

// do carries out a job. A new worker starts at epoch, or now if that is 0.
func (l *lane) do(ctx context.Context, p *proc.Program, job *wire.Job, epoch int64, startLimit time.Duration) (answer, error) {
	if l.worker == nil {
		if epoch == 0 {
			epoch = proc.NewEpoch()
		}
		worker, err := p.Start(ctx, epoch, startLimit)
		if death := proc.AsDeath(err); death != nil {
			return answer{}, startError{death}
		} else if err != nil {
			return answer{}, err
		}
		l.worker = worker
	}
	a := answer{epoch: l.worker.Epoch}
	reply, err := l.worker.Do(ctx, job)
	if err != nil {
		l.worker = nil
		if a.death = proc.AsDeath(err); a.death == nil {
			return a, err
		}
		a.output = a.death.Output
		return a, nil
	}
	a.Reply, a.output = reply, l.worker.Output
	if reply.Spent {
		l.close()
	}
	return a, nil
}

// run describes the answer to a job of one run.
func (a answer) run() *Run {
	r := &Run{Epoch: a.epoch, Output: a.output, Death: a.death}
	switch {
	case a.death == nil:
		r.Outcome = a.Outcome
	case a.death.Hung:
		r.Unfinished = model.Remark{Text: a.death.Reason, At: a.death.Stack.Site()}
	default:
		r.Findings = []finding.Finding{a.death.Finding()}
	}
	return r
}

// Cold makes one run in a process of its own.
func Cold(ctx context.Context, p *proc.Program, job *wire.Job, epoch int64) (*Run, error) {
	var l lane
	defer l.close()
	a, err := l.do(ctx, p, job, epoch, max(time.Duration(job.Limit), DefaultTimeout))
	if err != nil {
		return nil, err
	}
	return a.run(), nil
}

// Find returns the run's finding with this key, or nil.
func (r *Run) Find(key string) *finding.Finding {
	var found *finding.Finding
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Key() == key && (found == nil || f.Stuck) {
			found = f
		}
	}
	return found
}

// Expected is what a replay should see.
type Expected struct {
	Key   string
	Steps int
	Trail []uint16
}

// Divergence returns the first step, from 1, at which r is seen to differ, or 0.
func (e Expected) Divergence(r *Run) int {
	if r.Death != nil || e.Steps == 0 {
		return 0
	}
	common, mark := min(e.Steps, r.Steps), 0
	for step := 1; step <= common; step++ {
		if !model.Marked(step) {
			continue
		}
		if mark < len(e.Trail) && mark < len(r.Record.Trail) && e.Trail[mark] != r.Record.Trail[mark] {
			return step
		}
		mark++
	}
	if e.Steps != r.Steps {
		return common + 1
	}
	return 0
}
