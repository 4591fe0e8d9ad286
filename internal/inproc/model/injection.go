package model

// Faults in a schedule.
//
// A fault that the search injects is one Departure, whose Pick says which fault, on whom and for how long.
// Without that departure there is no fault. What comes of it, such as the sectors that a power cut loses,
// is in further departures at the same place, each of which does less harm when it is taken away.

import (
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// How Place.What begins for those two.
const (
	faultPrefix   = "fault"
	outcomePrefix = "outcome "
)

// AfterStep returns the place of a kill, a power cut, a pause or a partition that follows a step.
func AfterStep(step Place) Place {
	step.What = faultPrefix + " after " + step.What
	return step
}

// AlsoAfterStep returns the place of a fault that strikes a further host at the same moment.
func AlsoAfterStep(step Place, host string) Place {
	step.What = faultPrefix + " on " + host + " after " + step.What
	return step
}

// FollowedStep undoes AfterStep and AlsoAfterStep. It reports false for any other place.
func (p Place) FollowedStep() (step Place, ok bool) {
	rest, isFault := strings.CutPrefix(p.What, faultPrefix)
	if onHost, found := strings.CutPrefix(rest, " on "); found {
		_, rest, _ = strings.Cut(onHost, " ")
	}
	p.What, ok = strings.CutPrefix(strings.TrimPrefix(rest, " "), "after ")
	return p, ok && isFault
}

// FaultWhat is the Place.What of any other fault, which strikes within a step.
func FaultWhat(kind hosts.Fault) string { return faultPrefix + ": " + kind.String() }

// OutcomeOf returns the place of a fault's nth outcome, from 1.
func OutcomeOf(fault Place, n int) Place {
	fault.What = outcomePrefix + strconv.Itoa(n) + " of " + fault.What
	return fault
}

// IsFault reports whether a departure at p injects a fault.
func (p Place) IsFault() bool { return strings.HasPrefix(p.What, faultPrefix) }

// IsOutcome reports whether a departure at p says what comes of a fault.
func (p Place) IsOutcome() bool { return strings.HasPrefix(p.What, outcomePrefix) }

// IsOutcomeOf reports whether p is one of the places that OutcomeOf returns for a fault.
func (p Place) IsOutcomeOf(fault Place) bool {
	isOutcome := p.IsOutcome()
	_, p.What, _ = strings.Cut(p.What, " of ")
	return isOutcome && p == fault
}

// LifePath returns the path of the goroutine that runs a host's main for the nth time, as in "db#2".
func LifePath(host string, n int) string { return host + "#" + strconv.Itoa(n) }

// CutLife splits a path that begins with a LifePath. For any other, n is 0.
func CutLife(path string) (host string, n int, rest string) {
	host, after, _ := strings.Cut(path, "#")
	rest = strings.TrimLeft(after, "0123456789")
	n, _ = strconv.Atoi(after[:len(after)-len(rest)]) // no digits give 0
	return host, n, rest
}

// CountFaults returns how many faults some departures inject.
func CountFaults(departures []Departure) (n int) {
	for _, d := range departures {
		if d.IsFault() {
			n++
		}
	}
	return n
}
