// Package pipeline is the one way from a built test to its verdict. Commands test, verify and replay,
// and package sched, all come through Run, and differ only in their Request.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/target"
)

// Pipeline runs the tests of one package.
type Pipeline struct {
	Target *target.Target
	// Program returns what runs a subject: the target's binary, or a fake in tests.
	Program func(recording.Subject) runner.Program
	// Slots lends workers beyond the first, for which the caller holds a slot.
	Slots runner.Slots
	// Status, if set, is told what is going on, and "" when that has ended.
	Status func(text string)

	statements known.Statements
}

// New returns the pipeline of a real test binary.
func New(t *target.Target, slots runner.Slots) *Pipeline {
	program := func(s recording.Subject) runner.Program { return runner.Processes(t.Program(s)) }
	return &Pipeline{Target: t, Program: program, Slots: slots}
}

// Request says what to run, and what becomes of the findings.
type Request struct {
	Subject recording.Subject
	Config  Config
	Output  Output
	// Saved runs the subject's recordings before any other schedule. Picks, if set, says which of them.
	Saved bool
	Picks func(*recording.Recording) bool
	// Lead makes the runs. If it is nil, that is Explore.
	Lead Lead
	// OrPlainly runs the test once without control, if it cannot be explored.
	OrPlainly bool
	// Sometimes judges the calls of sched.Sometimes. It is for a test's own search, and not for one that follows up on that.
	Sometimes bool
	// Part says that the row is to be joined with others of the same test.
	Part bool
}

// Result is a verdict, and what it rests on.
type Result struct {
	// Row has no verdict if the outcome is Nested: such a test leads its own searches. If the outcome has
	// Subtests or a Blocker, it covers only the runs up to that.
	Row     report.Result
	Outcome *Outcome
}

// Run takes one test through every stage: saved, search, triage, judge, save. Its error is about
// racerepro or the machine, never about the test. If only saving or the plain run went wrong, it
// returns the result too.
func (p *Pipeline) Run(ctx context.Context, r Request) (*Result, error) {
	defer p.status("")
	saved, notes, err := p.saved(r)
	if err != nil {
		return nil, err
	}
	outcome, err := p.lead(ctx, r, saved)
	if err != nil {
		return nil, err
	}
	if outcome.Nested {
		return &Result{Outcome: outcome}, nil
	}
	outcome.Notes = append(notes, outcome.Notes...)
	r.Subject.Input = outcome.Input
	cases := r.Output.order(outcome.Cases)
	all := slices.Clone(cases)
	for _, c := range outcome.Known {
		all = append(all, c.Case)
	}
	findings, err := p.keep(r, cases, all)
	accepted, knownErr := p.keepKnown(r, outcome.Known, all)
	err = errors.Join(err, knownErr)
	row := p.judge(r, outcome, cases, findings)
	addKnown(&row, accepted, r.Output)
	if r.OrPlainly && outcome.Inconclusive.Text != "" && !outcome.Starved && !outcome.WantsParts() && row.Verdict != report.Fail && !row.StoppedOffline() && ctx.Err() == nil {
		err = errors.Join(err, p.fallBack(ctx, r, outcome, &row))
	}
	if r.Sometimes {
		p.judgeSometimes(r, outcome, &row)
	}
	return &Result{Row: row, Outcome: outcome}, err
}

// lead searches and triages, and leaves no worker behind.
func (p *Pipeline) lead(ctx context.Context, r Request, saved []Saved) (*Outcome, error) {
	s := &Session{Config: r.Config, Saved: saved, Fails: r.Output.Fails, runner: p.Runner(r.Subject, r.Config)}
	s.acceptance, s.allowed = p.acceptance(r.Subject), r.Output.Allow
	defer s.runner.Close()
	s.Config.Input = r.Subject.Input
	s.inCall = r.Subject.N > 0
	if p.Status != nil {
		s.Config.Progress = func(runs int) { p.Status(fmt.Sprintf("%s: %s", r.Subject.Name(), report.Count(runs, "run"))) }
		s.Config.Progress(0)
	}
	if r.Lead == nil {
		r.Lead = Explore
	}
	outcome, err := r.Lead(ctx, s)
	if err == nil {
		outcome.Known, outcome.sometimes = s.Known, s.sometimes
	}
	return outcome, err
}

// Runner returns what makes the subject's runs. It is for runs that need no verdict.
func (p *Pipeline) Runner(s recording.Subject, c Config) *runner.Runner {
	return runner.New(p.Program(s), p.Slots, c.RunTimeout())
}

func (p *Pipeline) status(text string) {
	if p.Status != nil {
		p.Status(text)
	}
}
