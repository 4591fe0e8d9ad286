package shrink

// A stand-in for the engine, which runs toy programs under the real strategies. It has no clock.
// Each goroutine is there from the start, and the program's check follows the last step.

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// toy returns the goroutines of a new run, and what then says whether it has failed.
type toy func() (goroutines []func(*actor), failed func() bool)

type operation struct {
	site   string
	op     abi.Op
	object int
}

// actor is one goroutine of a toy.
type actor struct {
	strategy.Task
	run     *toyRun
	yield   func(operation) bool
	resume  func() (operation, bool)
	pending operation
	// awaited is set while it is blocked.
	awaited func() bool
	visits  map[string]int
	turn    model.Turn
	// contests is the run's count when its wait began.
	contests int
}

// do is a scheduling point before an operation. An object of 0 is nobody else's.
func (a *actor) do(site string, op abi.Op, object int) { a.yield(operation{site, op, object}) }

// await blocks until a condition holds.
func (a *actor) await(condition func() bool) {
	for !condition() {
		a.awaited = condition
		a.do("", abi.OpResume, a.pending.object)
	}
}

func (a *actor) visit(site, what string) model.Place {
	a.visits[site]++
	return model.Place{Goroutine: a.Path, Site: site, What: what, Nth: a.visits[site]}
}

// choose picks one of n. What is as in model.Place.
func (a *actor) choose(what string, n int) int {
	at := a.visit(what, what)
	pick := a.run.chooser.Choose(strategy.Question{At: at, N: n})
	if pick > 0 {
		a.run.Record.Departures = append(a.run.Record.Departures, model.Departure{Place: at, Pick: pick})
	}
	return pick
}

type toyRun struct {
	model.Course
	chooser  strategy.Strategy
	usual    strategy.RoundRobin
	moment   strategy.Moment
	contests int
	actors   []*actor
}

// play makes a traced run.
func (program toy) play(chooser strategy.Strategy) (_ *model.Course, failed bool) {
	run := &toyRun{chooser: chooser, moment: strategy.Moment{Slot: -1}}
	run.Trace.Stacks = []model.Stack{nil, {{File: "toy.go", Origin: model.User}}}
	bodies, check := program()
	for i, body := range bodies {
		a := &actor{Task: strategy.Task{ID: i, Slot: i, Path: strconv.Itoa(i)}, run: run, visits: map[string]int{}}
		a.After.Goroutine, a.pending = a.Path, operation{site: "start", op: abi.OpStart}
		a.resume, _ = iter.Pull(func(yield func(operation) bool) { // it always runs to its end
			a.yield = yield
			body(a)
		})
		run.actors = append(run.actors, a)
		run.Trace.Goroutines = append(run.Trace.Goroutines, model.Goroutine{Path: a.Path})
		run.ready(a)
	}
	for next := chooser.Next(&run.moment); next != nil; next = chooser.Next(&run.moment) {
		run.step(run.actors[next.ID], run.actors[run.usual.Next(&run.moment).ID])
	}
	return &run.Course, check()
}

func (run *toyRun) ready(a *actor) {
	a.awaited, a.turn, a.contests = nil, model.Turn{Last: a.turn.Last}, run.contests
	run.chooser.Ready(&a.Task)
	run.usual.Ready(&a.Task)
}

// step records as the engine does, and lets a run on to its next operation.
func (run *toyRun) step(a, usual *actor) {
	m, record := &run.moment, &run.Record
	run.Steps++
	if a.contests != run.contests {
		a.turn.After, a.turn.Next, a.turn.Patience = a.After, run.Steps, 1<<20
		record.Turns = append(record.Turns, a.turn)
	}
	if a != usual {
		record.Departures = append(record.Departures, model.Departure{Place: m.Place, Run: a.Path})
		if usual.turn.Due == 0 {
			usual.turn.Due = run.Steps
		}
	}
	if m.Continues() && a != usual {
		usual.turn.Preempted = true
		record.Preemptions++
	}
	if m.Current != &a.Task {
		run.contests++
	}
	a.turn, a.contests = model.Turn{Last: run.Steps}, run.contests
	a.Steps++
	place := a.visit(a.pending.site, model.OpName(a.pending.op))
	if a.pending.op == abi.OpResume {
		a.After.Resumes++
	} else {
		a.After = model.Position{Place: place}
	}
	run.Fingerprint = strategy.Mix(run.Fingerprint + uint64(a.ID) + 1)
	if model.Marked(run.Steps) {
		record.Trail = append(record.Trail, uint16(run.Fingerprint>>52))
	}
	run.Trace.Steps = append(run.Trace.Steps, model.Step{Goroutine: a.ID, Op: a.pending.op, Object: a.pending.object, Stack: 1, Cause: -1})
	*m = strategy.Moment{Current: &a.Task, Slot: a.Slot, Streak: 1, Place: place, Steps: run.Steps}
	var goesOn bool
	a.pending, goesOn = a.resume()
	a.Op = a.pending.op
	if !goesOn || a.awaited != nil {
		m.Current = nil
		run.chooser.Unready(&a.Task)
		run.usual.Unready(&a.Task)
	}
	for _, other := range run.actors {
		if other.awaited != nil && other.awaited() {
			run.ready(other)
		}
	}
}

func (program toy) follow(p Plan) (_ *model.Course, failed bool) {
	return program.under(p.Schedule(&model.Schedule{}))
}

func (program toy) under(schedule model.Schedule) (_ *model.Course, failed bool) {
	chooser, _ := new(strategy.Set).For(&schedule)
	return program.play(chooser)
}

// task returns a failure that a random scheduler has found.
func (program toy) task(seed uint64) Task {
	failure := func(course *model.Course, failed bool) *Failure {
		if !failed {
			return nil
		}
		f := &Failure{Course: course}
		for g := range course.Trace.Goroutines {
			f.Parties = append(f.Parties, g)
		}
		return f
	}
	dice := rand.New(rand.NewPCG(seed, 0))
	for {
		f := failure(program.play(&careless{dice: dice, stickiness: 1 + dice.IntN(6)}))
		if f != nil {
			return taskOf(f, 1000, func(p Plan) *Failure { return failure(program.follow(p)) })
		}
	}
}

// taskOf counts every run as long as f.
func taskOf(f *Failure, attempts int, try func(Plan) *Failure) Task {
	return Task{Start: *startOf(f, try), Budget: Budget{Attempts: attempts, Steps: 1e9}}
}

func startOf(f *Failure, try func(Plan) *Failure) *Start {
	return &Start{Failure: *f, Try: func(p Plan) (*Failure, int) { return try(p), f.Steps }}
}

// careless is a strategy that switches at one step in stickiness.
type careless struct {
	dice       *rand.Rand
	stickiness int
	ready      []*strategy.Task
}

func (*careless) Reset(*model.Schedule) {}

func (c *careless) Ready(t *strategy.Task) { c.ready = append(c.ready, t) }

func (c *careless) Unready(t *strategy.Task) {
	c.ready = slices.DeleteFunc(c.ready, func(other *strategy.Task) bool { return other == t })
}

func (c *careless) Next(m *strategy.Moment) *strategy.Task {
	if len(c.ready) == 0 || m.Current != nil && c.dice.IntN(c.stickiness) > 0 {
		return m.Current
	}
	return c.ready[c.dice.IntN(len(c.ready))]
}

func (c *careless) Choose(q strategy.Question) int { return c.dice.IntN(q.N) }
