package finding

// Severity says whether a finding fails its test.
//
// Healthy suites are full of three things: goroutines left behind, lock orders that never deadlock,
// and assertions that fail only if the machine stalls. One run cannot tell those from bugs, so they
// are warnings until other runs give evidence against them. Everything else is a failure.
//
// For example, a sender is left blocked. If no run ever lets it finish, it may be a janitor that is
// meant to stay: a warning. If it finishes in another run, it has lost a race in this one: a failure.
type Severity string

// The severities. Recordings and JSON results hold these words.
const (
	Failure Severity = "failure"
	Warning Severity = "warning"
)

// Evidence is what is known about a finding beyond the run that shows it.
type Evidence struct {
	// EndsElsewhere says that in another run, every goroutine from a leak's go statement ended.
	EndsElsewhere bool
	// NeverPasses says that a whole search had no run that passed.
	NeverPasses bool
	// Recorded is what an earlier search concluded. It stands in for the runs that a replay lacks.
	Recorded Severity
}

// Severity judges f. Nothing else in racerepro does.
func (f *Finding) Severity(e Evidence) Severity {
	var failure bool
	switch f.Kind {
	case Leak:
		failure = f.Stuck && e.EndsElsewhere
	case LockOrder:
		failure = false // had the cycle closed, the finding would be a deadlock
	case Assertion:
		failure = !f.Stalled || e.NeverPasses
	default:
		failure = true
	}
	if failure || e.Recorded == Failure {
		return Failure
	}
	return Warning
}

// Doubtful reports whether f's own run is too little to fail the test, so that a search goes on.
func (f *Finding) Doubtful() bool { return f.Severity(Evidence{}) == Warning }

// AsGraveAs reports whether f fails under all the evidence that would fail other, a finding of its kind.
func (f *Finding) AsGraveAs(other *Finding) bool {
	switch f.Kind {
	case Leak:
		return f.Stuck || !other.Stuck
	case Assertion:
		return !f.Stalled || other.Stalled
	}
	return true
}
