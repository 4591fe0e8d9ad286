package suite

// One run of the selection as go test makes it. It shows TestMain's exit status after each test has
// run once, and whatever control hides.
//
// The first run leaves out the tests that have failed, lead searches of their own, or hang. If it
// fails, it is repeated with all of them in, and only what fails every time is blamed. So a TestMain
// that checks "three tests ran" is not blamed for the one that was left out.
//
// Sleeps cost real time here. If there are too many, the run is made in virtual time, with a note.

import (
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// What can fail a run, other than a test. No test has such a name.
const (
	byDeath = "the process"
	byExit  = "its exit status"
)

func (w *whole) runAsGoTest(ctx context.Context) error {
	config := w.Options.Config()
	costly := w.where(slices.Concat(w.ids, w.Others), func(s standing) bool {
		return s.fails() || s.leads && !s.upsetsMain || s.row != nil && s.row.Plain && s.took >= config.RunTimeout()
	})
	selection, limit := w.Options.Without(costly), w.plainLimit()
	// Sleeping may add a quarter to the time that the package has taken.
	virtual := w.sleeps > min(max(leastPatience, time.Since(w.began)/4), limit)
	if virtual {
		w.note("its tests sleep for %s, so they ran as go test runs them only in virtual time", roughly(w.sleeps))
		limit = w.patience()
	}
	run, err := w.runWhole(ctx, selection, virtual, limit)
	if err == nil && run.TimedOut && !virtual {
		w.note("a plain run of its tests was cut short after %s, and made again in virtual time", roughly(limit))
		run, err = w.runWhole(ctx, selection, true, limit)
	}
	switch {
	case err != nil:
		return err
	case run.Refused:
		w.note("the exit status of go test is unknown: %s", abi.Offline)
		return nil
	case run.Passed:
		return nil
	case run.TimedOut:
		w.note("the run in virtual time was cut short after %s, so the exit status of go test is unknown", roughly(limit))
		return nil
	}
	// A failure is worth waiting for.
	virtual = virtual && w.sleeps > config.RunTimeout()
	if stopped := w.where(slices.Concat(w.ids, w.Others), standing.stoppedOffline); len(stopped) > 0 {
		w.note("a run of its tests as go test runs them failed, perhaps for lack of %s, which -offline left out", listed(stopped))
		return nil
	}
	suspects := w.unreported(run)
	if virtual && len(suspects) > 0 {
		// Virtual time is control, which these tests are known not to bear.
		excused := target.Names(w.where(w.ids, standing.passesOnlyPlainly))
		if suspects = slices.DeleteFunc(suspects, func(name string) bool { return slices.Contains(excused, name) }); len(suspects) == 0 {
			return nil
		}
	}
	culprits, err := w.confirm(ctx, suspects, virtual)
	if err != nil {
		return err
	}
	row := w.failedRow(run, culprits)
	if len(culprits) == 0 {
		if len(costly) == 0 { // otherwise it has probably missed one of those
			w.note("a run of its tests as go test runs them failed, but not in the same way when it was repeated: %s", row.Message)
		}
		return nil
	}
	if virtual {
		row.Findings[0].Reason = "it ran in virtual time, with no recording"
		row.Lead(row.Findings[0])
	}
	w.report(row)
	return nil
}

// plainLimit bounds a run in real time.
func (w *whole) plainLimit() time.Duration {
	limit := min(w.patience()+2*min(w.sleeps, goTestTimeout), goTestTimeout)
	if given := w.Options.Timeout; given > 0 {
		return min(limit, given)
	}
	return limit
}

// confirm returns those of the culprits that also fail the whole selection, twice or for a good while.
func (w *whole) confirm(ctx context.Context, culprits []string, virtual bool) ([]string, error) {
	const repeats = 2
	began := time.Now()
	for n := 0; n < repeats && len(culprits) > 0 && time.Since(began) < leastPatience; n++ {
		run, err := w.runWhole(ctx, w.Options.Selection, virtual, w.plainLimit())
		if err != nil {
			return nil, err
		}
		again := w.unreported(run)
		culprits = slices.DeleteFunc(culprits, func(name string) bool { return !slices.Contains(again, name) })
	}
	return culprits, nil
}

// failedTest leaves out subtests, whose names have a slash.
var failedTest = regexp.MustCompile(`--- FAIL: ([\pL\pN_]+) \(`)

// unreported returns what failed a run, but for the tests whose own rows say so.
func (w *whole) unreported(run proc.PlainRun) (culprits []string) {
	switch {
	case run.Passed || run.TimedOut:
		return nil
	case run.Epilogue != "":
		return []string{byExit}
	}
	var reported []string
	for id, s := range w.judged {
		if s.fails() {
			reported = append(reported, target.Name(id))
		}
	}
	failed := failedTest.FindAllStringSubmatch(run.Output, -1)
	for _, match := range failed {
		if name := match[1]; !slices.Contains(reported, name) && !slices.Contains(culprits, name) {
			culprits = append(culprits, name)
		}
	}
	if len(failed) == 0 {
		return []string{byDeath}
	}
	return culprits
}

func (w *whole) failedRow(run proc.PlainRun, culprits []string) *report.Result {
	row := &report.Result{Package: w.Pipeline.Target.ImportPath, Test: target.Whole, Runs: 1, TotalRuns: 1}
	afterTests := run.Epilogue != ""
	if afterTests { // what the tests printed is beside the point
		run.Output, run.Died = run.Epilogue, false
	}
	w.Pipeline.FailPlainly(row, run, 0)
	f := &row.Findings[0]
	switch {
	case afterTests:
		f.Message = "the tests pass, and the package fails after them: " + f.Message
		f.Report = slices.Insert(f.Report, 0, "the tests pass, and the package fails after them:")
	case len(culprits) > 0 && culprits[0] != byDeath:
		f.Message = "go test fails " + listed(culprits) + ": " + f.Message
	}
	row.Lead(*f)
	return row
}
