package report

// Faults in a report: which were injected, what their victims were doing, and what followed.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

const (
	// mostFaults is how many the head of a report lists. Shrinking seldom leaves more.
	mostFaults = 3
	// faultContext is how many lines on each side of a fault are worth showing.
	faultContext = 5
)

// faultsUntil returns the index of the first step whose faults are too late to matter. One that follows a
// failed assertion belongs to that step, but has come after the failure.
func (x *explainer) faultsUntil() int {
	until := stepsUntil(x.finding, x.trace)
	if x.finding.Kind == finding.Assertion && until > 0 && x.trace.Steps[until-1].Op == abi.OpLog {
		return until - 1
	}
	return until
}

// injected words the faults that the search has injected.
func (x *explainer) injected() (lines []string) {
	until := x.faultsUntil()
	for _, f := range x.trace.Faults {
		if f.Injected && f.Step < until {
			lines = append(lines, "fault: "+x.sentence(f))
		}
	}
	return lines
}

func (x *explainer) sentence(f model.Fault) string { return clip(x.Scrub(x.trace.Sentence(f)), 400) }

// latestFaults returns those that a report can have room for, with all recoveries left out.
func (s *story) latestFaults(injected bool) []model.Fault {
	faults := slices.DeleteFunc(slices.Clone(s.trace.Faults), func(f model.Fault) bool {
		return f.Injected != injected || f.Step >= len(s.steps) || f.Kind == model.FaultUp || f.Kind == model.FaultHeal
	})
	return faults[max(len(faults)-mostDepartures, 0):]
}

func (s *story) markFaults() {
	for _, f := range s.latestFaults(true) {
		s.mark(s.trace.Struck(f), decisive)
	}
	for _, f := range s.latestFaults(false) {
		s.mark(s.trace.Struck(f), between)
	}
}

// markAroundFaults marks what each of the latest faults interrupts, and what comes of it and of its recovery.
func (s *story) markAroundFaults() {
	const mostEvents = 2 * mostFaults
	for _, f := range s.trace.Faults[max(len(s.trace.Faults)-mostEvents, 0):] {
		victim := func(i int) bool {
			return len(f.Hosts) == 0 || slices.Contains(slices.Concat(f.Hosts, f.Others), s.trace.Goroutines[s.steps[i].Goroutine].Host)
		}
		if f.Kind == model.FaultUp || f.Kind == model.FaultHeal {
			s.markOwnLines(f.Step+1, 1, func(i int) bool { return victim(i) && s.past[i] })
			continue
		}
		s.markOwnLines(f.Step, -1, victim)
		s.markOwnLines(f.Step+1, 1, func(i int) bool { return s.past[i] })
	}
}

// markOwnLines marks the nearest few wanted steps, from one onwards or backwards, that are at a line of the
// user's or do input or output. Each goroutine's visits to a line count once.
func (s *story) markOwnLines(from, direction int, wanted func(int) bool) {
	type visit struct {
		goroutine int
		at        model.Frame
	}
	seen := map[visit]bool{}
	for i := from; 0 <= i && i < len(s.steps) && len(seen) < faultContext; i += direction {
		step, at := s.steps[i], s.site(i)
		does := at.Origin == model.User || step.Op == abi.OpSyscall || step.Op == abi.OpNet
		if v := (visit{step.Goroutine, at}); does && !seen[v] && s.telling(i) && !s.routine(step) && !isRelease(step.Op) && wanted(i) {
			seen[v] = true
			s.mark(i, between)
		}
	}
}
