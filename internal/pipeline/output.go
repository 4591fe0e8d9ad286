package pipeline

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/triage"
)

// Output says what becomes of findings.
type Output struct {
	// Dir, if set, receives every recording. Otherwise Cache keeps them all out of the user's tree.
	Dir   string
	Cache bool
	// File, if set, receives only the gravest finding's. Otherwise Discard saves none.
	File    string
	Discard bool
	// Strict makes warnings fail, unless their kind is in Allow. Commit saves those that fail like failures.
	Strict, Commit bool
	Allow          []finding.Kind
	// OmitKnown leaves known findings out of the row, but for a note.
	OmitKnown bool
	// From is the folder in which printed commands will be typed. If it is empty, their paths are absolute.
	From string
	// Entered is the -C that those commands need to get there, if any.
	Entered string
}

// Fails reports whether c fails its test. That leaves its severity as it is.
func (o Output) Fails(c *triage.Case) bool {
	return isFailure(c) || o.Strict && !slices.Contains(o.Allow, c.Kind)
}

// order returns the cases with one that fails the test first, if any does.
func (o Output) order(cases []*triage.Case) []*triage.Case {
	cases = slices.Clone(cases)
	if i := slices.IndexFunc(cases, o.Fails); i > 0 {
		cases[0], cases[i] = cases[i], cases[0]
	}
	return cases
}
