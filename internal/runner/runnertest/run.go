package runnertest

import (
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/engine"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
)

// Run is one run of a fake test. It passes unless the test says otherwise, through a method or a field.
type Run struct {
	wire.Outcome
	Schedule *model.Schedule
	Input    []byte
	Survey   wire.Survey
	// Earlier counts the runs that its process has made before.
	Earlier int
	// Death, if set, ends the process.
	Death *proc.Death

	limit           time.Duration
	wanted          engine.Wanted
	failed, stalled bool
}

// Step takes one step, which the fingerprint and the trail then show.
func (r *Run) Step(name string) {
	r.Steps++
	r.Fingerprint = strategy.Mix(r.Fingerprint + model.Hash(name))
	r.Record.Trail = append(r.Record.Trail, uint16(r.Fingerprint>>52))
}

// Chance is a choice, recorded and replayed like any other. It is false under the default policy, and
// true under one in oneIn of the schedules that a search draws. Each in a run needs a name of its own.
func (r *Run) Chance(name string, oneIn int) bool {
	departure := model.Departure{Place: model.Place{Goroutine: "test", What: name, Nth: 1}, Pick: 1}
	var happens bool
	switch s := r.Schedule; s.Strategy {
	case model.Default:
	case model.Script, model.Plan, model.Delay, model.Waiting:
		happens = slices.Contains(s.Departures, departure)
	case model.Guide:
		decision := model.Decision{Alternatives: 2}
		if at := len(r.Log.Decisions); at < len(s.Prefix) {
			decision.Pick = s.Prefix[at]
		}
		r.Log.Decisions = append(r.Log.Decisions, decision)
		happens = decision.Pick == 1
	default:
		happens = strategy.Mix(s.Seed+model.Hash(name))%uint64(oneIn) == 0
	}
	r.Profile.Chooses = true
	if happens {
		r.Record.Departures = append(r.Record.Departures, departure)
		name += " happens"
	}
	r.Step(name)
	return happens
}

// Stall is a Chance that time passes while a goroutine could run, if the schedule allows that.
func (r *Run) Stall(oneIn int) bool {
	if r.Schedule.Stall == 0 { // as in the engine, a budget that is not used changes no step
		r.Profile.Chooses = true
		r.Step("stall")
		return false
	}
	r.stalled = r.Chance("stall", oneIn)
	if r.stalled {
		r.Record.Stalls++
		r.Record.Stalled += r.Schedule.Stall
		r.Record.Slow = true
	}
	return r.stalled
}

// Take lets real time pass, up to the limit of the run. Use it inside a testing/synctest bubble.
func (r *Run) Take(d time.Duration) {
	time.Sleep(min(d, r.limit))
	if d > r.limit {
		r.Unfinished.Text = "it was still running"
	}
}

// Fail fails the run in the named function.
func (r *Run) Fail(kind finding.Kind, function string) {
	r.failed = true
	r.add(finding.Finding{Kind: kind}, function)
}

// Leak leaves behind a goroutine that the named function started.
func (r *Run) Leak(function string, stuck bool) {
	name := "leak " + function
	if stuck {
		name += ", stuck"
	}
	if r.wanted(model.Hash(name)) {
		r.add(finding.Finding{Kind: finding.Leak, Stuck: stuck, Spawn: model.Hash(function), Line: model.Hash(function)}, function)
	}
}

// End says that the goroutines which the named function started have all ended.
func (r *Run) End(function string) {
	if r.wanted(model.Hash(function)) {
		r.Ended = append(r.Ended, model.Hash(function))
	}
}

// InvertLocks takes locks in an order that could deadlock, in the named function.
func (r *Run) InvertLocks(function string) {
	if r.wanted(model.Hash("cycle " + function)) {
		r.add(finding.Finding{Kind: finding.LockOrder}, function)
	}
}

func (r *Run) add(f finding.Finding, function string) {
	f.Message, f.Functions = string(f.Kind)+" in "+function, []string{function}
	f.Step, f.Stalled = r.Steps, r.stalled
	r.Findings = append(r.Findings, f)
}
