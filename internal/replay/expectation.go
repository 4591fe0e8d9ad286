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
	// isKey recognises the finding.
	isKey func(key string) bool
	// divergence says whether a run went another way, and at which step if that is known.
	divergence func(*runner.Run) (step int, diverged bool)
}

func fromFile(path string, r *recording.Recording) *expectation {
	known := r.Known(path)
	return &expectation{
		file: path, subject: r.Subject, schedule: known.Schedule, epoch: known.Epoch, exact: r.Exact,
		evidence: finding.Evidence{Recorded: r.Finding.Severity},
		isKey:    func(key string) bool { return key == known.Expected.Key },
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
		isKey: func(key string) bool { return recording.Digest(key) == token.Finding },
		divergence: func(run *runner.Run) (int, bool) {
			return 0, exact && recording.ShortPrint(run.Fingerprint) != token.Print
		},
	}
}

// recurrence returns the expected finding in run, or nil.
func (e *expectation) recurrence(run *runner.Run) *finding.Finding {
	for _, f := range run.Findings {
		if e.isKey(f.Key()) {
			return run.Find(f.Key())
		}
	}
	return nil
}

// label makes a result say what was replayed.
func (e *expectation) label(r *report.Result) {
	r.File, r.Seed = e.file, e.seed
	for i := range r.Findings {
		r.Findings[i].File, r.Findings[i].Seed = e.file, e.seed
	}
}
