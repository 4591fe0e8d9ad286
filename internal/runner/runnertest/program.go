// Package runnertest fakes a test binary, so that everything above package runner can be tested with no build.
//
// Only the engine is replaced: jobs are carried out by the worker's own code. A fake test is a function
// that says what one run does:
//
//	&runnertest.Program{Test: func(r *runnertest.Run) {
//		if r.Chance("lost update", 50) {
//			r.Fail(finding.Assertion, "TestCounter")
//		}
//	}}
package runnertest

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/engine"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/inproc/worker"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/runner"
)

// Program implements runner.Program.
type Program struct {
	// Test plays one run. Several workers may call it at once.
	Test func(*Run)
	// Plainly is what a run without control does.
	Plainly proc.PlainRun
	// StartDeath, if set, ends every worker before it is ready.
	StartDeath *proc.Death
	// Copies lets a worker that is told to expect more renew itself.
	Copies bool

	// Started and Alive count workers.
	Started, Alive  atomic.Int64
	Runs, PlainRuns atomic.Int64
	// HasSpare says that the latest Start has asked for one, which has not been dropped.
	HasSpare atomic.Bool
}

// Start implements runner.Program.
func (p *Program) Start(ctx context.Context, _ int64, _ model.Premises, _ time.Duration, more bool) (runner.Worker, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if p.StartDeath != nil {
		return nil, p.StartDeath
	}
	p.HasSpare.Store(more)
	p.Started.Add(1)
	p.Alive.Add(1)
	return &process{program: p, copies: p.Copies && more}, nil
}

// DropSpares implements runner.Program.
func (p *Program) DropSpares() { p.HasSpare.Store(false) }

// Plain implements runner.Program.
func (p *Program) Plain(ctx context.Context, _ time.Duration, _ ...string) (proc.PlainRun, error) {
	p.PlainRuns.Add(1)
	return p.Plainly, ctx.Err()
}

// process is a runner.Worker, and the worker.Machine inside it.
type process struct {
	program *Program
	job     *wire.Job
	runs    int
	death   *proc.Death
	copies  bool
}

func (p *process) Do(ctx context.Context, job *wire.Job) (*wire.Reply, string, error) {
	p.job = job
	reply := worker.Do(p, job)
	switch {
	case ctx.Err() != nil:
		p.Close()
		return nil, "", ctx.Err()
	case p.death != nil:
		p.Close()
		return nil, "", p.death
	case p.copies && job.Last:
		reply.Renewed, p.runs = true, 0
	}
	return reply, "", nil
}

func (p *process) Close() { p.program.Alive.Add(-1) }

func (p *process) Run(s *model.Schedule, detail wire.Detail, wanted engine.Wanted) *wire.Outcome {
	r := &Run{Schedule: s, Input: p.job.Input, Survey: p.job.Survey, Earlier: p.runs, limit: time.Duration(p.job.Limit), wanted: wanted}
	p.runs++
	p.program.Runs.Add(1)
	r.Step("start")
	p.program.Test(r)
	p.death = r.Death
	r.Record.Segments = []model.Segment{{Goroutine: "test", Until: r.Steps}}
	if detail == wire.Traced {
		r.Trace = model.Trace{Goroutines: []model.Goroutine{{Path: "test"}}, Stacks: []model.Stack{nil}, Steps: make([]model.Step, r.Steps)}
	}
	r.Returned = !r.Stopped() && !slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Kind == finding.Livelock })
	r.Passed = r.Returned && !r.failed
	return &r.Outcome
}

func (p *process) Spent() bool { return p.death != nil }

func (p *process) RealTime() int64 { return time.Now().UnixNano() }
