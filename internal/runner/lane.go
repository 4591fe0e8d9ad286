package runner

import (
	"context"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
)

// A Lane is a place for one worker, which is replaced as often as need be. Lanes may work at once.
type Lane struct {
	runner *Runner
	worker Worker
	// epoch and premises are those that the worker was started with.
	epoch    int64
	premises model.Premises
	// starts counts its workers since the last that made more than one run, and runs those of the latest.
	starts, runs int
	// renewed says that the worker has put a fresh copy of itself in the place of the one that made runs.
	renewed bool
}

// NewLane returns a lane outside Lanes, which the caller closes.
func (r *Runner) NewLane() *Lane { return &Lane{runner: r} }

// Close lets the worker clean up. The next job starts a new one.
func (l *Lane) Close() {
	if l.worker != nil {
		l.worker.Close()
		l.worker = nil
	}
}

// Warm reports whether the next job goes to a process that has made a run.
func (l *Lane) Warm() bool { return l.worker != nil && !l.renewed }

// StartError says that a worker died before it was ready for jobs.
type StartError struct{ Death *proc.Death }

func (e StartError) Error() string { return e.Death.Reason }

func (e StartError) Unwrap() error { return e.Death }

// Answer is a worker's reply to a job, or its death.
type Answer struct {
	// Reply is nil if Death is set.
	*wire.Reply
	Death *proc.Death
	// Epoch is the wall-clock time at which the worker's clock began.
	Epoch  int64
	Output string
}

// Ready sees to it that the lane has a worker for a job. A new one starts at epoch, or now if that is 0.
func (l *Lane) Ready(ctx context.Context, job *wire.Job, epoch int64) error {
	if !l.premises.Equal(&job.Schedule.Premises) {
		l.Close()
		l.premises = job.Schedule.Premises
	}
	if l.renewed && epoch != 0 && epoch != l.epoch {
		l.Close()
	}
	if l.worker != nil {
		return nil
	}
	return l.start(ctx, epoch)
}

// Do carries out a job, after Ready.
func (l *Lane) Do(ctx context.Context, job *wire.Job, epoch int64) (Answer, error) {
	if err := l.Ready(ctx, job, epoch); err != nil {
		return Answer{}, err
	}
	own := *job
	own.Last = l.runner.isolated != ""
	reply, output, err := l.worker.Do(ctx, &own)
	if err != nil {
		l.worker = nil
		death := proc.AsDeath(err)
		if death == nil {
			return Answer{}, err
		}
		return Answer{Death: death, Epoch: l.epoch, Output: death.Output}, nil
	}
	l.runs += reply.Runs
	l.runner.turnover.count(reply)
	l.renewed = reply.Renewed
	if reply.Renewed {
		l.runs = 0
	} else if reply.Spent || own.Last {
		l.Close()
	}
	return Answer{Reply: reply, Epoch: l.epoch, Output: output}, nil
}

// Run is Do for a job of one run.
func (l *Lane) Run(ctx context.Context, job *wire.Job, epoch int64) (*Run, error) {
	a, err := l.Do(ctx, job, epoch)
	if err != nil {
		return nil, err
	}
	return a.run(), nil
}

func (l *Lane) start(ctx context.Context, epoch int64) error {
	if epoch == 0 {
		epoch = proc.NewEpoch()
	}
	if l.runs > 1 {
		l.starts = 0
	}
	l.starts++
	l.runs, l.renewed = 0, false
	const pattern = 3 // any test takes a process or two for a single run
	worker, err := l.runner.Start(ctx, epoch, l.premises, l.runner.startLimit, l.starts >= pattern)
	if death := proc.AsDeath(err); death != nil {
		return StartError{death}
	}
	l.worker, l.epoch = worker, epoch
	return err
}
