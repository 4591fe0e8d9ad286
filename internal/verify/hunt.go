package verify

// Looking for the base's failure in disguise: as a warning, under another key, or behind a long sleep.
//
// A change that only waits leaves the failure where it was, one stall away. So the hunt allows a stall
// that outlasts every pause which the change adds. It allows no more, because a correct test fails too
// once its own timeouts expire. If Start now sleeps for 1s, and the test gives up after 5s, the stall is
// 1.1s: enough to find that the server may still not be ready, and too little to give up.
//
// A pause in the program may be one of many tries, of which a run with no stall shows only the first. Longer
// stalls are then allowed in head starts alone, and count only for the very finding that the base has.

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
)

// stalls says how long a hunt lets the machine stall: in any run, and in a head start.
type stalls struct{ usual, longest time.Duration }

// stallsFor widens the stall that the user allows, unless that is none.
func stallsFor(allowed, addedToProgram, addedToTest, timeout time.Duration) stalls {
	if allowed == 0 {
		return stalls{}
	}
	limit := 24 * time.Hour
	if timeout > 0 {
		limit = timeout - timeout/10
	}
	limit = max(limit, allowed)
	usual := min(allowed+addedToProgram+addedToTest, limit)
	return stalls{usual, min(usual+mostRetries*min(addedToProgram, time.Hour), limit)}
}

// likeness is how a finding in the working tree relates to the base's failure.
type likeness uint8

const (
	unrelated likeness = iota
	// successor is what such a failure often turns into. It counts unless the base has it too.
	successor
	same
)

// likenessOf judges a finding. pauses says that the change adds one.
func (f *failure) likenessOf(s source, seen *finding.Finding, pauses bool) likeness {
	leak := seen.Kind == finding.Leak
	switch {
	case f.identities[s.identify(seen)]:
		return same
	case leak && len(seen.Parties) > 0 && f.waits[s.statement(seen.Parties[0].Stack.Site())]:
		return successor
	case !f.sometimes: // the base never gets far enough to show which warnings it has
		return unrelated
	case leak || seen.Kind == finding.LockOrder:
		if f.hangs {
			return successor
		}
	case pauses:
		return successor
	}
	return unrelated
}

// hunt returns the row of a failure that has come back, or nil.
func (c *comparison) hunt(ctx context.Context, fixed *report.Result) (*report.Result, error) {
	f := c.failure
	if f == nil || f.after.runs == 0 {
		return nil, nil
	}
	inProgram, inTest := f.after.pausesAddedTo(f.before)
	if !c.testFix {
		inTest = 0
	}
	pauses := inProgram+inTest > 0
	stalls := stallsFor(f.recording.Stall.Duration(), inProgram, inTest, f.timeout())
	request, err := c.huntRequest(fixed, stalls, pauses)
	if err != nil {
		return nil, err
	}
	source, successors := c.now.source(), map[identity]bool{}
	judge := func(run *search.Sighting, seen *finding.Finding) likeness {
		likeness := f.likenessOf(source, seen, pauses)
		if likeness == successor && run.Schedule.Stall > int64(stalls.usual) {
			return unrelated
		}
		return likeness
	}
	request.Config.Pick = func(run *search.Sighting, seen *finding.Finding) bool {
		likeness := judge(run, seen)
		if likeness == successor {
			successors[source.identify(seen)] = true
		}
		return likeness == same
	}
	if again, err := c.catch(ctx, request, fixed, "the same failure"); again != nil || err != nil || len(successors) == 0 {
		return again, err
	}
	if err := c.dropWhatTheBaseHas(ctx, request.Config, successors); err != nil || len(successors) == 0 {
		return nil, err
	}
	request.Config.Pick = func(run *search.Sighting, seen *finding.Finding) bool {
		return successors[source.identify(seen)] && judge(run, seen) == successor
	}
	return c.catch(ctx, request, fixed, "the failure in another form")
}

func (c *comparison) huntRequest(fixed *report.Result, stalls stalls, pauses bool) (pipeline.Request, error) {
	f := c.failure
	runs := 1 // with no warning so far and no new pause, random runs have nothing to add
	if pauses || len(fixed.Findings) > 0 {
		runs = max(fixed.TotalRuns, search.DefaultRuns)
	}
	request := c.now.counting(f.recording, runs)
	request.Output.Strict = true
	config := &request.Config
	config.Stall = stalls.usual
	config.Time = cmp.Or(c.now.Options.Time, search.DefaultTime)
	// If no run had passed, a warning would be called a failure.
	config.First = []model.Known{{Schedule: model.Schedule{Strategy: model.Default}}}
	for _, warning := range fixed.Findings {
		if warning.File == "" {
			continue
		}
		r, err := recording.Load(warning.File)
		if err != nil {
			return request, err
		}
		if r.Subtest == f.recording.Subtest && r.N == f.recording.N {
			config.First = append(config.First, model.Known{Schedule: r.Known("").Schedule})
		}
	}
	// One of these pays for the retries, and not for a timeout that comes after them.
	const growth = 4
	for stall := stalls.usual; ; stall = min(growth*stall, stalls.longest) {
		config.First = append(config.First, f.headStarts(stall)...)
		if stall == stalls.longest {
			return request, nil
		}
	}
}

// dropWhatTheBaseHas makes the hunt's search at the base.
func (c *comparison) dropWhatTheBaseHas(ctx context.Context, config pipeline.Config, findings map[identity]bool) error {
	source, request := c.base.source(), c.base.request(c.failure.recording, 0)
	request.Config = config
	request.Config.First = slices.DeleteFunc(slices.Clone(config.First), func(k model.Known) bool { return k.Schedule.Stall > int64(config.Stall) })
	request.Config.Pick = func(_ *search.Sighting, seen *finding.Finding) bool {
		delete(findings, source.identify(seen))
		return false
	}
	_, err := c.base.Pipeline.Run(ctx, request)
	return err
}
