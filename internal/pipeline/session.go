package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/timeshare"
	"github.com/racerepro/racerepro/internal/triage"
)

// Config describes one search, and how far its findings are worked up.
type Config struct {
	search.Config
	// Rough leaves findings unconfirmed and unshrunk.
	Rough bool
	// Pick, under Count, is shown every finding. The first that it accepts becomes a case, and ends the search.
	Pick func(*search.Sighting, *finding.Finding) bool
	// Ignore, if set, picks findings that are not to become cases. Several goroutines may call it at once.
	Ignore func(*finding.Finding) bool
}

// Lead makes the runs of one request, and returns the outcome that counts. Most make one search.
// Package prop makes one for each input, and a replay makes a single run.
type Lead func(context.Context, *Session) (*Outcome, error)

// Explore is the usual lead: one search, which begins with the saved recordings.
func Explore(ctx context.Context, s *Session) (*Outcome, error) {
	config := s.Config
	config.First = nil
	for _, saved := range s.Saved {
		config.First = append(config.First, saved.Known)
	}
	config.First = append(config.First, s.Config.First...)
	return s.Search(ctx, config)
}

// Session is what a lead works with. Its workers last from one search to the next.
type Session struct {
	// Config is the search that the request asks for.
	Config Config
	Saved  []Saved
	// Fails reports whether a case fails the test.
	Fails func(*triage.Case) bool
	// Known holds the accepted findings of all its searches so far. They are among no outcome's Cases.
	Known []KnownCase

	runner     *runner.Runner
	acceptance acceptance
	// allowed is Output.Allow.
	allowed []finding.Kind
	// inCall says that the subject is a call of package sched, and not a whole test.
	inCall bool
	// sometimes gathers the calls of sched.Sometimes from all searches.
	sometimes []report.Sometimes
}

// Outcome is what a lead found.
type Outcome struct {
	search.Result
	// Input is what the body was given.
	Input []byte
	// Cases holds the distinct findings, the gravest first.
	Cases []*triage.Case
	// Known is Session.Known, once the lead has returned.
	Known    []KnownCase
	Observed []string
	// Undecided says why a checker could not judge some run.
	Undecided string
	sometimes []report.Sometimes
	// Hits counts the runs that had each finding, by key, under Config.Count. There are then no Cases.
	Hits map[string]int
	// Interrupted says that the context ended the search.
	Interrupted bool
	// Isolated says why each run had a process of its own, if it did.
	Isolated string
}

// Probe is Search as if no finding were known, and adds none to Known. It is for a lead that must see a
// finding worked up before it can give it its name.
func (s *Session) Probe(ctx context.Context, config Config) (*Outcome, error) {
	unaware := Session{runner: s.runner, acceptance: acceptance{file: &known.File{}}, inCall: s.inCall}
	return unaware.Search(ctx, config)
}

// Replay makes one traced run in a fresh process, whose clock begins at epoch.
func (s *Session) Replay(ctx context.Context, schedule model.Schedule, epoch int64) (*runner.Run, error) {
	if err := strategy.CheckSeed(schedule.Strategy); err != nil {
		return nil, err
	}
	job := &wire.Job{Schedule: schedule, Detail: wire.Traced, Input: s.Config.Input, Limit: int64(s.Config.RunTimeout())}
	return s.runner.Cold(ctx, job, epoch)
}

// Search explores the subject, and triages each new finding as it comes.
func (s *Session) Search(ctx context.Context, config Config) (*Outcome, error) {
	config.SkipLogs = s.inCall // package sched passes the reason on
	config.Unhurried = s.Config.Time == 0
	for {
		o, err := s.attempt(ctx, config)
		start, neverStarted := errors.AsType[runner.StartError](err)
		switch {
		case timeshare.IsOver(ctx):
			o.runOut(config)
		case o.Interrupted:
		case errors.Is(err, runner.ErrRestart):
			config.Spent = o.Elapsed
			continue
		case neverStarted:
			o.Inconclusive = explainStart(start)
		case err != nil:
			return nil, err
		}
		s.setKnownAside(o)
		return o, nil
	}
}

// runOut makes the outcome that of a search which the end of the budget has stopped. That is no interruption.
func (o *Outcome) runOut(config Config) {
	o.Interrupted = false
	switch {
	case o.Inconclusive.Text != "" || o.Exhaustive:
	case o.Runs == 0:
		o.Inconclusive, o.Starved = model.Remark{Text: report.NoRun}, true
	case config.Strategy == model.Exhaustive:
		o.OutOfBudget, o.Uncovered = true, timeshare.ErrOver.Error()
	}
}

func (s *Session) setKnownAside(o *Outcome) {
	o.Cases = slices.DeleteFunc(o.Cases, func(c *triage.Case) bool {
		if !s.acceptance.acceptsCase(c) {
			return false
		}
		i := slices.IndexFunc(s.Known, func(other KnownCase) bool { return sameCase(c, other.Case) })
		switch {
		case i < 0:
			s.Known = append(s.Known, KnownCase{c, o.Input})
		case isFailure(c) && !isFailure(s.Known[i].Case):
			s.Known[i] = KnownCase{c, o.Input}
		}
		return true
	})
}

// attempt is one search from its first run. Its outcome is good as far as it goes, even with an error.
func (s *Session) attempt(ctx context.Context, config Config) (*Outcome, error) {
	l := newLedger(ctx, triage.New(s.runner, &config.Config), config, s.acceptance)
	l.allowed = s.allowed
	for _, c := range s.Known {
		if isFailure(c.Case) { // a warning may yet turn into one
			l.settled = append(l.settled, c.Case)
		}
	}
	result, err := search.Run(ctx, s.runner, config.Config, l)
	o := &Outcome{
		Result: result, Input: config.Input, Cases: l.distinct(ctx.Err() == nil), Hits: l.hits,
		Isolated: s.runner.WhyUnshared(),
	}
	o.Observe(l.observations())
	s.sometimes = report.JoinSometimes(s.sometimes, sometimesAmong(l.observations()))
	if err == nil && !config.Rough && ctx.Err() == nil {
		err = withdrawSharedVariables(ctx, l.triage, o)
	}
	// A call of package sched has no plain run to compare with.
	if err == nil && !l.passed && !config.Rough && !s.inCall {
		err = s.withdrawArtefact(ctx, l.triage, o, config.Share)
	}
	if !l.passed && o.Runs > 1 && slices.ContainsFunc(o.Cases, isFailure) && !slices.ContainsFunc(o.Cases, l.endsSearch) {
		o.Notes = append(o.Notes, "no run passed, so what the test does after its known failure may not have been explored")
	}
	o.Interrupted = ctx.Err() != nil
	return o, err
}

// withdrawArtefact makes an outcome inconclusive if it is control itself that fails the test.
func (s *Session) withdrawArtefact(ctx context.Context, t *triage.Triage, o *Outcome, share *timeshare.Member) error {
	if len(o.Cases) == 0 || !isFailure(o.Cases[0]) || s.acceptance.lists(&o.Cases[0].Finding, finding.Failure) || !triage.MayBeArtefact(o.Cases[0]) {
		return nil
	}
	limited, cancel := share.Urgently(ctx)
	defer cancel()
	why, err := t.Artefact(limited, o.Cases[0], o.Status)
	switch {
	case why.Text != "":
		o.Cases, o.Inconclusive = nil, why
	case err != nil && timeshare.IsOver(limited):
		if !s.acceptance.file.All { // a later search may find the time, and must not fail on it then
			o.WithdrawUnchecked("whether it passes without racerepro")
		}
		return nil
	}
	return err
}

// WithdrawUnchecked makes an outcome inconclusive whose first case may be no fault of the test's. If it
// fails plainly too, the run of the package as a whole reports that.
func (o *Outcome) WithdrawUnchecked(question string) {
	headline := finding.Headline(o.Cases[0].Message)
	o.Inconclusive = model.Remark{Text: "it failed, and the budget left no time to see " + question + ": " + headline}
	o.Cases = nil
}

func explainStart(e runner.StartError) model.Remark {
	why := model.Remark{Text: "it did not get as far as the test under control: " + e.Error(), At: e.Death.Stack.Site()}
	if e.Death.Clean {
		why.Text = "the test process exited before it got as far as the test"
	}
	return why
}
