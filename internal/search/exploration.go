package search

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
)

// exploration is one search in progress.
type exploration struct {
	*Session
	Config
	ctx       context.Context
	defaulted bool
	began     time.Time
	// explaining is the time spent on findings, which the budget leaves out.
	explaining time.Duration
	series     model.Search
	// slowest is the longest that a single run has taken, and pace how long one takes of late.
	slowest, pace time.Duration
	borrowed      int
	kills         int
	tally
	result Result
	// done says that no further run is needed.
	done bool
}

func (x *exploration) elapsed() time.Duration { return time.Since(x.began) - x.explaining }

func (x *exploration) outOfTime() bool { return x.Time > 0 && x.elapsed() >= x.Time }

func (x *exploration) note(format string, args ...any) {
	x.result.Notes = append(x.result.Notes, fmt.Sprintf(format, args...))
}

// limit bounds the next run. The first must fit in the budget. A later one may overrun it, since a
// run that is cut off is taken for one that would never end.
func (x *exploration) limit() time.Duration {
	switch {
	case x.Time == 0:
		return x.Timeout
	case x.slowest == 0:
		return min(x.Timeout, max(x.Time, time.Second))
	}
	return min(x.Timeout, max(x.Time-x.elapsed(), 5*x.slowest+2*time.Second))
}

func (x *exploration) job(s model.Schedule, detail wire.Detail) *wire.Job {
	return &wire.Job{Schedule: s, Detail: detail, Input: x.Input, Limit: int64(x.limit())}
}

// do carries out a job on a lane, in a fresh process if the test needs that.
func (x *exploration) do(l *lane, job *wire.Job, epoch int64) (answer, error) {
	if x.isolated != "" {
		defer l.close()
	}
	return l.do(x.ctx, x.program, job, epoch, max(x.Timeout, DefaultTimeout))
}

// once makes one run on the first lane.
func (x *exploration) once(s model.Schedule, detail wire.Detail) (*Run, error) {
	for {
		began := time.Now()
		a, err := x.do(x.lanes[0], x.job(s, detail), 0)
		if err != nil {
			return nil, err
		}
		if !x.replaced(a) {
			x.pace = time.Since(began)
			x.slowest = max(x.slowest, x.pace)
			return a.run(), nil
		}
	}
}

// replaced reports whether the answer is only that of a worker killed from outside. One that is
// killed again and again has probably used up the machine's memory, which is the test's doing.
func (x *exploration) replaced(a answer) bool {
	const mostKills = 3
	if a.death == nil || !a.death.Killed || x.kills == mostKills {
		return false
	}
	x.kills++
	x.note("a worker process was killed, and has been replaced")
	return true
}

func (x *exploration) run() error {
	x.series = model.Search{Strategy: x.Strategy, Seed: x.Seed, Stall: int64(x.Stall)}
	x.result.Hits = map[string]int{}
	err := x.runKnown()
	if err == nil && !x.done {
		if x.Strategy == model.Exhaustive {
			err = x.enumerate()
		} else if err = x.learn(); err == nil {
			err = x.runSeries()
		}
	}
	if err == nil {
		err = x.doubtEnvironment()
	}
	if failed, ok := errors.AsType[startError](err); ok {
		x.result.Inconclusive = model.Remark{Text: "it did not get as far as the test under control: " + failed.Error(), At: failed.death.Stack.Site()}
		if failed.death.Clean {
			x.result.Inconclusive.Text = "the test process exited before it got as far as the test"
		}
		return nil
	}
	return err
}

// runKnown runs the schedules that have failed before.
func (x *exploration) runKnown() error {
	for _, known := range x.First {
		if x.done || x.outOfTime() && known.File == "" {
			return nil
		}
		var run *Run
		var err error
		if known.File == "" {
			run, err = x.once(known.Schedule, wire.Bare)
		} else {
			run, err = Cold(x.ctx, x.program, x.job(known.Schedule, wire.Recorded), known.Epoch)
		}
		if err != nil {
			return err
		}
		if step := known.Expected.Divergence(run); step > 0 && run.Find(known.Expected.Key) == nil && !run.Nested && !run.Skipped {
			x.note("%s no longer fits the code: it diverged at step %d, which does not show that its bug is fixed", known.File, step)
		}
		if known.File != "" && len(run.Findings) == 0 {
			continue // the budget is for exploring
		}
		if err := x.account(source{schedule: known.Schedule, epoch: run.Epoch, known: &known, output: run.Output}, run); err != nil {
			return err
		}
	}
	return nil
}

func (x *exploration) derive(number int) model.Schedule {
	var s model.Schedule
	strategy.Derive(&s, &x.series, number)
	return s
}

func (x *exploration) owns(number int) bool { return number%x.Shards == x.Shard }

// learn makes the first runs, one by one. Every shard makes them all, so that the later runs do
// not depend on how they are shared out, but counts only its own.
func (x *exploration) learn() error {
	for number := 0; number < strategy.LearningRuns && !x.done && (x.Runs == 0 || number < x.Runs) && (number == 0 || !x.outOfTime()); number++ {
		schedule := x.derive(number)
		run, err := x.once(schedule, wire.Profiled)
		if err != nil {
			return err
		}
		if run.Passed || len(run.Findings) == 0 || run.Findings[0].Kind != finding.Livelock {
			x.series.Profile.Merge(run.Profile)
		}
		if number == 0 {
			if err := x.examineFirst(schedule, run); err != nil || x.done {
				return err
			}
		}
		if x.owns(number) {
			err = x.account(source{schedule: schedule, epoch: run.Epoch, output: run.Output}, run)
		} else if err = x.heed(&run.Facts); !run.Passed && x.isolated == "" {
			x.lanes[0].close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// examineFirst decides whether runs can share a process: the same schedule must do the same again.
func (x *exploration) examineFirst(schedule model.Schedule, first *Run) error {
	if first.Skipped && len(first.Findings) == 0 {
		x.result.Skipped, x.done = true, true
		x.Logs = x.Logs || x.program.Setup.Call.N > 0 // package sched passes the reason on
	}
	if !first.Passed || x.probed && !x.Logs {
		return nil
	}
	detail := wire.Profiled
	if x.Logs {
		detail = wire.Recorded
	} else if x.done || x.outOfTime() {
		return nil
	}
	again, err := x.once(schedule, detail)
	if err != nil {
		return err
	}
	x.probed, x.result.Logs = true, again.Record.Logs
	if !again.Passed || again.Foreign || again.UserPrint != first.UserPrint && first.Inexact.Text == "" {
		if x.isolated == "" && !x.done {
			x.isolate("it keeps state from one run to the next")
		}
	}
	return nil
}

func (x *exploration) isolate(why string) {
	x.isolated = why
	x.Close()
}

// heed acts on what a run says about the test as a whole.
func (x *exploration) heed(facts *wire.Facts) error {
	warm := x.isolated == "" && (x.result.Runs > 0 || x.probed)
	switch {
	case facts.Nested:
		x.result.Nested, x.done = true, true
	case facts.Foreign && x.isolated == "":
		x.isolate("it uses a goroutine that an earlier run started")
		return errRestart
	case facts.Uncontrolled.Text != "":
		x.result.Inconclusive, x.done = facts.Uncontrolled, true
	case facts.Unfinished.Text != "" && warm && x.leftovers:
		x.isolate("a run did not finish after earlier ones in its process")
		return errRestart
	case facts.Unfinished.Text != "":
		why := facts.Unfinished
		why.Text = fmt.Sprintf("run %d did not finish in time: %s", x.result.Runs+1, why.Text)
		x.result.Inconclusive, x.result.Slow, x.done = why, facts.Unfinished.Text != proc.NoPoint, true
	}
	if x.result.Inexact.Text == "" {
		x.result.Inexact = facts.Inexact
	}
	return nil
}

// account adds one run to the result.
func (x *exploration) account(from source, run *Run) error {
	if err := x.heed(&run.Facts); err != nil || x.done {
		return err
	}
	x.advance(1, int64(run.Steps))
	return x.consider(from, &run.Facts)
}

func (x *exploration) advance(runs int, steps int64) {
	x.result.Runs += runs
	x.result.Steps += steps
	if x.Progress != nil {
		x.Progress(x.result.Runs)
	}
}
