package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/triage"
)

// ledger listens to one search. It sends each new finding to triage, gathers the evidence on which
// severity rests, and ends the search at the first failure.
type ledger struct {
	ctx    context.Context
	triage *triage.Triage
	config Config

	cases []*triage.Case
	hits  map[string]int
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
	seen search.Sighting
	leak finding.Finding
}

func newLedger(ctx context.Context, t *triage.Triage, config Config) *ledger {
	return &ledger{ctx: ctx, triage: t, config: config, hits: map[string]int{}, ended: map[uint64]bool{}, observed: map[string]bool{}}
}

// IsNews reports whether f says more than the cases so far.
func (l *ledger) IsNews(f *finding.Finding) bool {
	key := f.Key()
	return !l.config.Count && !f.Follows && !l.ignores(f) && !slices.ContainsFunc(l.cases, func(c *triage.Case) bool {
		return c.Line == f.Line && c.AsGraveAs(f) && c.Key() == key
	})
}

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
	for i := range seen.Findings {
		if err := l.enter(seen, &seen.Findings[i]); err != nil {
			return false, err
		}
	}
	if l.config.Pick != nil {
		return l.pick(seen)
	}
	if err := l.chargeSuspect(); err != nil {
		return false, err
	}
	l.weigh(false)
	return slices.ContainsFunc(l.cases, isFailure), nil
}

func isFailure(c *triage.Case) bool { return c.Severity() == finding.Failure }

func (l *ledger) enter(seen *search.Sighting, f *finding.Finding) error {
	switch {
	case l.ignores(f), f.Follows:
	case l.config.Count:
		l.hits[f.Key()]++
	case l.IsNews(f):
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
	c, err := l.triage.Examine(l.ctx, seen, f)
	if err == nil {
		l.cases = append(l.cases, c)
	}
	return err
}

// follows reports whether the ledger has a stuck leak from this go statement.
func (l *ledger) follows(spawn uint64) bool {
	return slices.ContainsFunc(l.cases, func(c *triage.Case) bool { return c.Stuck && c.Spawn == spawn }) ||
		slices.ContainsFunc(l.suspects, func(s suspect) bool { return s.leak.Spawn == spawn })
}

// chargeSuspect opens a case for the first suspect whose goroutines have ended in another run.
func (l *ledger) chargeSuspect() error {
	i := slices.IndexFunc(l.suspects, func(s suspect) bool { return l.ended[s.leak.Spawn] })
	if i < 0 {
		return nil
	}
	s := l.suspects[i]
	l.suspects = slices.Delete(l.suspects, i, i+1)
	return l.open(&s.seen, &s.leak)
}

// weigh brings each case's evidence up to date. That no run has passed means something only once
// the search is complete.
func (l *ledger) weigh(complete bool) {
	for _, c := range l.cases {
		c.Evidence = finding.Evidence{EndsElsewhere: l.ended[c.Spawn], NeverPasses: complete && !l.passed}
	}
}

// distinct returns the gravest case of each key and go statement, the gravest of all first.
func (l *ledger) distinct(complete bool) []*triage.Case {
	l.weigh(complete)
	cases := slices.Clone(l.cases)
	if slices.ContainsFunc(cases, func(c *triage.Case) bool { return c.Kind == finding.Deadlock }) {
		// The warning that it could happen has nothing to add.
		cases = slices.DeleteFunc(cases, func(c *triage.Case) bool { return c.Kind == finding.LockOrder })
	}
	slices.SortStableFunc(cases, func(a, b *triage.Case) int {
		return cmp.Or(
			trueFirst(isFailure(a), isFailure(b)),
			cmp.Compare(slices.Index(finding.Kinds, a.Kind), slices.Index(finding.Kinds, b.Kind)),
			trueFirst(a.Stuck, b.Stuck),
		)
	})
	type identity struct {
		key  string
		line uint64
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(cases, func(c *triage.Case) bool {
		id := identity{c.Key(), c.Line}
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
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
