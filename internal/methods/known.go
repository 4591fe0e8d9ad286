package methods

// Telling one failure from another, so that a known one hides no other.
//
// A panic or a hang has lines of its own, from which it gets its id. A wrong result goes by the gap that causes it
// (gap.go), and if none can be told, by the methods that run concurrently in its fewest calls. Either is part of
// the name of the invariant that its runs violate. So the leader must see a failure once before it can report it.

import (
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/triage"
)

// culprits names the methods that run concurrently, or the last of a sequence.
func (s scenario) culprits() string {
	if s.sequential() {
		return strings.Join(methodsOf(s.calls[max(len(s.calls)-1, 0):]), "")
	}
	return strings.Join(methodsOf(s.concurrentCalls()), ", ")
}

func (s scenario) concurrentCalls() []call {
	return slices.DeleteFunc(slices.Clone(s.calls), func(c call) bool { return !c.lane.together() })
}

// methodsOf returns the names in order, each once.
func methodsOf(calls []call) (names []string) {
	for _, c := range calls {
		names = append(names, c.method)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// blame is what a wrong result goes by.
func (in *input) blame() string {
	if in.gap != "" {
		return in.gap
	}
	return in.culprits()
}

func (f *failure) input() input { return input{scenario: f.scenario, charge: f.charge, gap: f.gap} }

// isWrongResult reports whether all calls return, so that only a comparison shows the failure.
func (f *failure) isWrongResult() bool {
	return f.charge != nil && f.charge.panic == "" && f.charge.all(waiting) == 0
}

// named returns the finding of a wrong result that goes by this.
func named(blame string) *finding.Finding {
	return &finding.Finding{Kind: finding.Assertion, Functions: []string{finding.InvariantPrefix + linearizability + blame}}
}

func (l *leader) gapNames(t *model.Trace) (names []string) {
	const digits = 6
	for _, statement := range gapsIn(t) {
		names = append(names, model.Enclosing(statement.Func)+", gap "+l.statements.Lines(statement)[:digits])
	}
	return names
}

// hasMet reports whether f is among the known findings that this search has come upon.
func (l *leader) hasMet(f *finding.Finding) bool {
	return slices.ContainsFunc(l.Known, func(c pipeline.KnownCase) bool { return c.Same(f) })
}

// novelty is what one run says of whether its failure is known.
type novelty uint8

const (
	novel novelty = iota
	// tainted says that it has the lines or the gap of a known one. Another bug in it must show in another run.
	tainted
	// namesake says that it has no gap, and the methods of a known one.
	namesake
)

// probe returns a run that shows a failure, known or not, or nil.
func (l *leader) probe(f *failure, rough bool) *triage.Case {
	config := l.again(f)
	config.Rough = rough
	if found := l.searchWith(l.Probe, config, f.deadlocks()); len(found.Cases) > 0 {
		return found.Cases[0]
	}
	return nil
}

// noveltyOf takes a quick look at a charge. The pipeline has set aside the known ones among the engine's own findings.
func (l *leader) noveltyOf(f *failure) novelty {
	if len(l.Known) == 0 {
		return novel
	}
	c := l.probe(f, true)
	if c == nil {
		return novel
	}
	if !c.IsInvariant() && l.hasMet(&c.Finding) {
		return tainted
	}
	var gaps []string
	if f.isWrongResult() {
		trace, err := l.Trace(l.ctx, c, new(f.input()).encode())
		if trace == nil || err != nil { // the next search meets the same error
			return novel
		}
		gaps = l.gapNames(trace)
	}
	switch {
	case slices.ContainsFunc(gaps, func(gap string) bool { return l.hasMet(named(gap)) }):
		return tainted
	case len(gaps) == 0 && l.hasMet(&c.Finding):
		return namesake
	}
	return novel
}

// findGap shrinks the schedule of a wrong result, and takes a gap that is left. One that is known comes first,
// so that the answer does not depend on which bug the search met first.
func (l *leader) findGap(f *failure) {
	c := l.probe(f, false)
	if c == nil || !c.IsInvariant() {
		return
	}
	f.seen = c
	gaps := l.gapNames(&c.Run.Trace)
	if len(gaps) > 0 {
		f.gap = gaps[max(0, slices.IndexFunc(gaps, func(gap string) bool { return l.hasMet(named(gap)) || l.Lists(named(gap)) }))]
	}
}

// asListed returns f with its gap, if it is in the file of known findings as it stands. Nobody waits to read
// its fewest calls then.
func (l *leader) asListed(f failure) (listed *failure) {
	switch {
	case f.isWrongResult():
		if l.findGap(&f); f.gap != "" && l.Lists(named(f.gap)) {
			return &f
		}
	case f.charge != nil:
		if c := l.probe(&f, true); c != nil && !c.IsInvariant() && l.Lists(&c.Finding) {
			return &f
		}
	}
	return nil
}
