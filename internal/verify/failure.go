package verify

// What is known of a test's failure at the base.

import (
	"context"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
)

type failure struct {
	recording *recording.Recording
	course
	// identities holds every finding that fails the test there.
	identities map[identity]bool
	// checks holds the text of the test's lines at which it fails.
	checks map[string]bool
	// hangs says that in one of them a goroutine never ends, and waits holds where such goroutines are.
	hangs bool
	waits map[statement]bool
	// sometimes says that it spares some runs.
	sometimes bool
	// before and after describe the test's runs at the base and in the working tree.
	before, after *survey
}

// study counts how often the failure strikes, over schedules other than those that found it.
func (c *comparison) study(ctx context.Context, r *recording.Recording, lead *report.Finding, base *report.Base) (*failure, error) {
	course, err := c.base.retrace(ctx, r)
	if err != nil {
		return nil, err
	}
	f := &failure{recording: r, course: course, identities: map[identity]bool{}, checks: map[string]bool{}, waits: map[statement]bool{}}
	source := c.base.source()
	f.identities[identity(r.Key())] = true // in case the run did not repeat
	for i := range course.Findings {
		if seen := &course.Findings[i]; seen.Key() == r.Key() && !besideTheLead(seen, lead) {
			f.add(source, seen)
		}
	}
	request := c.base.counting(r, max(200, 30*base.Runs))
	bystanders := 0
	request.Config.Pick = func(_ *search.Sighting, seen *finding.Finding) bool {
		if seen.Key() == r.Key() && besideTheLead(seen, lead) {
			bystanders++
		}
		if !seen.Doubtful() || c.base.Options.Output.Strict {
			f.add(source, seen)
		}
		return false
	}
	result, err := c.base.Pipeline.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	counted := result.Outcome
	for key := range counted.Hits {
		c.keys[key] = true
	}
	if hits := counted.Hits[r.Key()] - bystanders; hits > 0 {
		base.Runs, base.Failures = counted.Runs, min(hits, counted.Runs)
	} else {
		base.Runs += counted.Runs
	}
	f.sometimes = base.Failures < base.Runs
	return f, nil
}

// besideTheLead reports whether a leak with the lead's key is of another goroutine, such as a janitor.
func besideTheLead(seen *finding.Finding, lead *report.Finding) bool {
	if seen.Kind != finding.Leak || len(seen.Parties) == 0 {
		return false
	}
	party := seen.Parties[0]
	return party.Stack.Site().Line != lead.Line && party.Spawn.Site().Line != lead.Line
}

func (f *failure) add(s source, seen *finding.Finding) {
	f.identities[s.identify(seen)] = true
	for _, line := range s.testStatements(seen) {
		f.checks[line.text] = true
	}
	if !slices.Contains([]finding.Kind{finding.Deadlock, finding.Livelock, finding.Leak}, seen.Kind) {
		return
	}
	f.hangs = true
	for _, party := range seen.Parties {
		if !party.Bystander {
			f.waits[s.statement(party.Stack.Site())] = true
		}
	}
}

// timeout returns how long the failing run lasted, if that is longer than any which passed, and otherwise 0.
// The failure is then a timeout of the test's own, which a stall of that length sets off in any program.
func (f *failure) timeout() time.Duration {
	if lasted := duration(testSteps(&f.Trace)); lasted > f.before.longest+f.before.longest/10+time.Millisecond {
		return lasted
	}
	return 0
}
