package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/triage"
)

// ledger listens to one search. It sends each new finding to triage, gathers the evidence on which
// severity rests, and ends the search at the first failure that is not known.
type ledger struct {
	ctx    context.Context
	triage *triage.Triage
	config Config
	acceptance
	// allowed holds the kinds of warning that the test has said it expects.
	allowed []finding.Kind

	cases []*triage.Case
	// settled holds the known failures that earlier searches have worked up.
	settled []*triage.Case
	// unexamined holds the cases that got less than a failure's work. One gets that if it becomes a failure.
	unexamined map[*triage.Case]suspect
	hits       map[string]int
	// ended holds the go statements whose goroutines have all ended in some run.
	ended map[uint64]bool
	// suspects are stuck leaks from a line that already has a case, reached through other callers.
	// One gets a case of its own only if the evidence makes it a failure.
	suspects []suspect
	observed map[string]bool
	// passed says that some run did.
	passed bool
}

type suspect struct {
	seen    search.Sighting
	finding finding.Finding
}

func newLedger(ctx context.Context, t *triage.Triage, config Config, a acceptance) *ledger {
	return &ledger{
		ctx: ctx, triage: t, config: config, acceptance: a,
		unexamined: map[*triage.Case]suspect{}, hits: map[string]int{}, ended: map[uint64]bool{}, observed: map[string]bool{},
	}
}

// IsNews leaves out what follows another finding, which only its whole run can tell about.
func (l *ledger) IsNews(f *finding.Finding) bool {
	return !l.config.Count && !f.Follows && !l.ignores(f) && !l.has(f)
}

// has reports whether f says no more than the cases so far.
func (l *ledger) has(f *finding.Finding) bool {
	covers := func(c *triage.Case) bool { return c.Line == f.Line && c.AsGraveAs(f) && c.Same(f) }
	return slices.ContainsFunc(l.cases, covers) || slices.ContainsFunc(l.settled, covers)
}

func sameCase(a, b *triage.Case) bool { return a.Line == b.Line && a.Same(&b.Finding) }

func (l *ledger) ignores(f *finding.Finding) bool {
	return l.config.Ignore != nil && l.config.Ignore(f)
}

func (l *ledger) Hear(seen *search.Sighting) (enough bool, err error) {
	l.passed = l.passed || seen.Passed
	for _, statement := range seen.Ended {
		l.ended[statement] = true
	}
	for _, value := range seen.Observed {
		l.observed[value] = true
	}
	findings := slices.DeleteFunc(l.standalone(seen.Findings), l.ignores)
	if l.config.Count {
		return l.count(seen, findings)
	}
	for _, f := range findings {
		if err := l.enter(seen, f); err != nil {
			return false, err
		}
	}
	if err := l.chargeSuspect(); err != nil {
		return false, err
	}
	l.weigh(false)
	if err := l.examinePostponed(); err != nil {
		return false, err
	}
	return slices.ContainsFunc(l.cases, l.endsSearch), nil
}

func (l *ledger) endsSearch(c *triage.Case) bool { return isFailure(c) && !l.acceptsCase(c) }

func isFailure(c *triage.Case) bool { return c.Severity() == finding.Failure }

func (l *ledger) enter(seen *search.Sighting, f *finding.Finding) error {
	switch {
	case !l.has(f):
		return l.open(seen, f)
	case f.Stuck && !l.follows(f.Spawn):
		l.suspects = append(l.suspects, suspect{*seen, *f})
	}
	return nil
}

func (l *ledger) open(seen *search.Sighting, f *finding.Finding) error {
	if l.config.Rough {
		l.cases = append(l.cases, triage.Rough(seen, f))
		return nil
	}
	c, err := l.examine(seen, f)
	if err == nil {
		l.cases = append(l.cases, c)
	}
	return err
}

// examine works a finding up as far as the budget allows, and as anybody will want to read.
func (l *ledger) examine(seen *search.Sighting, f *finding.Finding) (*triage.Case, error) {
	severity := f.Severity(finding.Evidence{EndsElsewhere: l.ended[f.Spawn]})
	listed := l.lists(f, severity)
	allowance := seen.Allow(severity == finding.Failure && !listed)
	if allowance.None {
		c := triage.Rough(seen, f)
		c.Inexact = model.Remark{Text: triage.OverBudget}
		l.unexamined[c] = suspect{*seen, *f}
		return c, nil
	}
	l.triage.Deadline = allowance.Deadline
	care := l.careFor(f, severity)
	c, err := l.triage.Examine(l.ctx, seen, f, care)
	if err == nil && (care == triage.Unshrunk || c.Hurried && severity != finding.Failure) {
		l.unexamined[c] = suspect{*seen, *f}
	}
	return c, err
}

// careFor shrinks nothing that the user has accepted or allowed already.
func (l *ledger) careFor(f *finding.Finding, severity finding.Severity) triage.Care {
	switch {
	case severity == finding.Failure && !l.accepts(f, severity):
		return triage.Grave
	case f.Follows || l.lists(f, severity) || severity == finding.Warning && slices.Contains(l.allowed, f.Kind):
		return triage.Unshrunk
	}
	return triage.Usual
}

func (l *ledger) examinePostponed() error {
	for i, c := range l.cases {
		s, postponed := l.unexamined[c]
		if !postponed || !l.endsSearch(c) {
			continue
		}
		delete(l.unexamined, c)
		l.triage.Deadline = s.seen.Allow(true).Deadline
		examined, err := l.triage.Examine(l.ctx, &s.seen, &s.finding, triage.Grave)
		if err != nil {
			return err
		}
		examined.Evidence = c.Evidence
		// What is left of a budget may do less than the first try did.
		if isFailure(examined) && (examined.Inexact.Text == "" || c.Inexact.Text != "") {
			l.cases[i] = examined
		}
	}
	return nil
}

// follows reports whether the ledger has a stuck leak from this go statement.
func (l *ledger) follows(spawn uint64) bool {
	return slices.ContainsFunc(l.cases, func(c *triage.Case) bool { return c.Stuck && c.Spawn == spawn }) ||
		slices.ContainsFunc(l.suspects, func(s suspect) bool { return s.finding.Spawn == spawn })
}

// chargeSuspect opens a case for the first suspect whose goroutines have ended in another run.
func (l *ledger) chargeSuspect() error {
	i := slices.IndexFunc(l.suspects, func(s suspect) bool { return l.ended[s.finding.Spawn] })
	if i < 0 {
		return nil
	}
	s := l.suspects[i]
	l.suspects = slices.Delete(l.suspects, i, i+1)
	return l.open(&s.seen, &s.finding)
}

// weigh brings each case's evidence up to date. That no run has passed means something only once
// the search is complete.
func (l *ledger) weigh(complete bool) {
	for _, c := range l.cases {
		c.Evidence = finding.Evidence{EndsElsewhere: l.ended[c.Spawn], NeverPasses: complete && !l.passed}
	}
}

// distinct returns the gravest case of each finding, the gravest of all first.
func (l *ledger) distinct(complete bool) []*triage.Case {
	l.weigh(complete)
	cases := slices.Clone(l.cases)
	if slices.ContainsFunc(cases, func(c *triage.Case) bool { return c.Kind == finding.Deadlock && !l.acceptsCase(c) }) {
		// The warning that it could happen has nothing to add.
		cases = slices.DeleteFunc(cases, func(c *triage.Case) bool { return c.Kind == finding.LockOrder })
	}
	slices.SortStableFunc(cases, func(a, b *triage.Case) int {
		return cmp.Or(
			trueFirst(l.endsSearch(a), l.endsSearch(b)),
			trueFirst(isFailure(a), isFailure(b)),
			cmp.Compare(slices.Index(finding.Kinds, a.Kind), slices.Index(finding.Kinds, b.Kind)),
			trueFirst(a.Stuck, b.Stuck),
		)
	})
	var kept []*triage.Case
	for _, c := range cases {
		if !slices.ContainsFunc(kept, func(other *triage.Case) bool { return sameCase(c, other) }) {
			kept = append(kept, c)
		}
	}
	return kept
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (l *ledger) observations() []string { return slices.Sorted(maps.Keys(l.observed)) }
