package runner

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
)

// Run is one run, as seen from outside the worker.
type Run struct {
	wire.Outcome
	Epoch int64
	// Output is what the test wrote to standard output and standard error.
	Output string
	// Death is set if the worker did not survive it.
	Death *proc.Death
}

func (a Answer) run() *Run {
	r := &Run{Epoch: a.Epoch, Output: a.Output, Death: a.Death}
	switch {
	case a.Death == nil:
		r.Outcome = a.Outcome
	case a.Death.Hung:
		r.Unfinished = model.Remark{Text: a.Death.Reason, At: a.Death.Stack.Site()}
	case a.Death.LostDescriptors():
		r.Uncontrolled.Text = wire.LostDescriptors
	default:
		r.Findings = []finding.Finding{a.Death.Finding()}
	}
	return r
}

// Witness returns what reports and recordings need of the run.
func (r *Run) Witness() *model.Witness {
	return &model.Witness{Course: r.Course, Epoch: r.Epoch, Output: r.Output, Died: r.Death != nil}
}

// Find returns the run's finding with this key, or nil. Of several leaks, it prefers one that is stuck.
func (r *Run) Find(key string) *finding.Finding {
	var found *finding.Finding
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Key() == key && (found == nil || f.Stuck) {
			found = f
		}
	}
	return found
}

// Shows returns the run's counterpart of f, or nil if it has none that is as grave.
func (r *Run) Shows(f *finding.Finding) *finding.Finding {
	var same *finding.Finding
	for i := range r.Findings {
		other := &r.Findings[i]
		if other.Same(f) && other.Spawn == f.Spawn && other.AsGraveAs(f) && (f.Follows || !other.Follows) && (same == nil || other.Stuck) {
			same = other
		}
	}
	return same
}

// HasTwin reports whether the run has another finding with f's key.
func (r *Run) HasTwin(f *finding.Finding) bool {
	return slices.ContainsFunc(r.Findings, func(other finding.Finding) bool { return other.IsTwinOf(f) })
}
