package replay

import (
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
)

// expectation is a schedule, and what it once led to. It comes from a file or from a seed.
type expectation struct {
	file, seed string
	subject    recording.Subject
	schedule   model.Schedule
	epoch      int64
	exact      bool
	// evidence stands in for the runs of the search that found it.
	evidence finding.Evidence
	// is recognises the finding by its key, followed by its statement if it was recorded with one.
	is func(identity string) bool
	// diagnosis is what shrinking found out about the run. A seed does not hold that.
	diagnosis model.Diagnosis
	// built is the release of Go that made the run, if that is known.
	built string
	// divergence says whether a run went another way, and at which step if that is known.
	divergence func(*runner.Run) (step int, diverged bool)
}

func fromFile(path string, r *recording.Recording) *expectation {
	known := r.Known(path)
	return &expectation{
		file: path, subject: r.Subject, schedule: known.Schedule, epoch: known.Epoch, exact: r.Exact,
		evidence: finding.Evidence{Recorded: r.Finding.Severity},
		built:    r.Go, diagnosis: known.Diagnosis,
		is: func(identity string) bool { return identity == known.Expected.Key+r.Finding.Statement },
		divergence: func(run *runner.Run) (int, bool) {
			step := known.Expected.Divergence(run.Witness())
			return step, step > 0
		},
	}
}

func fromSeed(text string, token recording.Token, subject recording.Subject) *expectation {
	subject.Call = token.Call
	exact := token.Print != 0
	return &expectation{
		seed: text, subject: subject, schedule: token.Schedule, epoch: token.Epoch, exact: exact, evidence: token.Evidence(),
		is: func(identity string) bool { return recording.Digest(identity) == token.Finding },
		divergence: func(run *runner.Run) (int, bool) {
			return 0, exact && recording.ShortPrint(run.Fingerprint) != token.Print
		},
	}
}

// recurrence returns the expected finding in run, or nil.
func (e *expectation) recurrence(run *runner.Run, sources *report.Sources) *finding.Finding {
	var found *finding.Finding
	for i := range run.Findings {
		f := &run.Findings[i]
		if (e.is(f.Key()) || e.is(f.Key()+sources.Statement(f))) && (found == nil || f.Stuck) {
			found = f
		}
	}
	return found
}

// label makes a result say what was replayed.
func (e *expectation) label(r *report.Result) {
	r.File, r.Seed = e.file, e.seed
	for i := range r.Findings {
		r.Findings[i].File, r.Findings[i].Seed = e.file, e.seed
	}
}
