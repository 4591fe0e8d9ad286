// Package runner makes the runs of one test in worker processes, and decides when each needs its own.
package runner

import (
	"context"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
)

// Program starts the processes of one test. Package runnertest has one that needs no build.
type Program interface {
	// Start returns a worker whose clock begins at epoch. It waits up to limit for init and TestMain.
	// If the process ends first, the error is a *proc.Death. If more is set, it gets a spare ready for the next call.
	Start(ctx context.Context, epoch int64, premises model.Premises, limit time.Duration, more bool) (Worker, error)
	// DropSpares ends the processes that no Start has taken.
	DropSpares()
	// Plain runs the test once, uncontrolled, with additions to its environment.
	Plain(ctx context.Context, limit time.Duration, env ...string) (proc.PlainRun, error)
}

// Worker is a process that makes controlled runs.
type Worker interface {
	// Do returns the reply to a job, and what the test wrote meanwhile. After an error the worker is
	// gone. If it died or hung, the error is a *proc.Death.
	Do(ctx context.Context, job *wire.Job) (reply *wire.Reply, output string, err error)
	Close()
}

// Processes returns the Program that runs a real test binary.
func Processes(p *proc.Program) Program { return processes{&proc.Spares{Program: p}} }

type processes struct{ *proc.Spares }

func (p processes) Plain(ctx context.Context, limit time.Duration, env ...string) (proc.PlainRun, error) {
	return p.Program.Plain(ctx, limit, env...)
}

func (p processes) Start(ctx context.Context, epoch int64, premises model.Premises, limit time.Duration, more bool) (Worker, error) {
	worker, err := p.Spares.Start(ctx, epoch, premises, limit, more)
	if err != nil {
		return nil, err
	}
	return worker, nil
}

// leastStartTime is for init and TestMain, which a short limit on runs must not cut off.
const leastStartTime = time.Minute

// Runner holds the workers of one test, for one search or several. It is all that survives ErrRestart.
type Runner struct {
	Program
	startLimit time.Duration
	// slots lends workers beyond the first, for which the caller holds a slot.
	slots    Slots
	lanes    []*Lane
	borrowed int
	sharing
	turnover turnover
}

// New starts no process yet. The timeout is that of one run.
func New(program Program, slots Slots, timeout time.Duration) *Runner {
	r := &Runner{Program: program, slots: slots, startLimit: max(timeout, leastStartTime)}
	r.lanes = []*Lane{r.NewLane()}
	return r
}

// Main returns the lane that is always there.
func (r *Runner) Main() *Lane { return r.lanes[0] }

// Lanes returns the main lane and the borrowed ones.
func (r *Runner) Lanes() []*Lane { return r.lanes[:1+r.borrowed] }

// Borrow adds a lane if a slot is free, and the test can run beside itself.
func (r *Runner) Borrow() bool {
	if r.alone || !r.slots.tryAcquire() {
		return false
	}
	r.borrowed++
	if len(r.lanes) <= r.borrowed {
		r.lanes = append(r.lanes, r.NewLane())
	}
	return true
}

// GiveBack returns the borrowed slots. Their workers stay, idle, for the next search.
func (r *Runner) GiveBack() {
	for ; r.borrowed > 0; r.borrowed-- {
		r.slots.Release()
	}
}

// Cold makes one run in a process of its own, whose clock begins at epoch, or now if that is 0.
func (r *Runner) Cold(ctx context.Context, job *wire.Job, epoch int64) (*Run, error) {
	lane := r.NewLane()
	defer lane.Close()
	return lane.Run(ctx, job, epoch)
}

// Close ends the workers. A later run starts a new one.
func (r *Runner) Close() {
	for _, lane := range r.lanes {
		lane.Close()
	}
	r.DropSpares()
}
