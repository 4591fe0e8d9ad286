package suite

// The package as a whole.
//
// Tests that each pass alone can still fail go test: they clash in parallel, one leaves a goroutine
// that panics during the next, or TestMain finds fault afterwards. So when each has had its own search,
// they are explored together, and then run once as go test runs them. Both come last and overlap with
// nothing, since tests may share files and ports.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// WholeResult is what a package shows beyond its tests' own rows.
type WholeResult struct {
	// Row is nil if there is nothing to report.
	Row *report.Result
	// Notes say what could not be checked.
	Notes []string
}

// whole is one call of Whole.
type whole struct {
	*Package
	WholeResult
	// sleeps is the virtual time that the tests take together, and works the real time. Either is 0 if unknown.
	sleeps, works time.Duration
	// overlong holds the tests that were left out for their length.
	overlong []string
	// withoutKnown leaves out those with known failures too.
	withoutKnown bool
	// searched says that the tests have had a run together in a search.
	searched bool
}

// Whole judges the selected tests as go test runs them, once Test has judged each. The caller holds a
// slot. It may return a row as well as an error.
func (p *Package) Whole(ctx context.Context) (WholeResult, error) {
	if p.Broken != nil {
		return WholeResult{}, nil
	}
	defer p.status("")
	w := &whole{Package: p}
	err := w.exploreTogetherInTime(ctx)
	// That run has no schedules to share out.
	ranPlainly := err == nil && ctx.Err() == nil && p.Options.Shard == 0 && !w.failed()
	if ranPlainly {
		p.status(target.Whole + ": plain run")
		err = w.runAsGoTest(ctx)
	}
	if timeshare.IsOver(ctx) && !w.failed() && (err != nil || !ranPlainly) {
		w.Notes, err = []string{"the budget ran out before its tests had run as go test runs them, so the exit status of go test is unknown"}, nil
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", target.Whole, err)
	}
	return w.WholeResult, err
}

// exploreTogetherInTime leaves half of a budget for the run as go test makes it.
func (w *whole) exploreTogetherInTime(ctx context.Context) error {
	ends, budgeted := ctx.Deadline()
	if !budgeted || w.Options.Budget == 0 {
		return w.exploreTogether(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Until(ends)/2, timeshare.ErrOver)
	defer cancel()
	err := w.exploreTogether(ctx)
	if timeshare.IsOver(ctx) && !w.searched && len(w.ids) > 1 {
		w.Notes = []string{"its tests were not explored together: " + timeshare.ErrOver.Error()}
	}
	if timeshare.IsOver(ctx) && errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

func (w *whole) failed() bool { return standing{row: w.Row}.failsAnew() }

// report adds a row's findings to the package's.
func (w *whole) report(row *report.Result) {
	if w.Row != nil {
		row = report.Join(row, w.Row)
	}
	w.Row = row
}

func (w *whole) note(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

func (p *Package) status(text string) {
	if p.Pipeline.Status != nil {
		p.Pipeline.Status(text)
	}
}

func containsAll(ids, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(id string) bool { return !slices.Contains(ids, id) })
}
