package suite

// Single runs that answer a question about a subject, and need no verdict.

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
)

const (
	leastPatience = 5 * time.Second
	// goTestTimeout is how long go test waits for a package.
	goTestTimeout = 10 * time.Minute
	// trialTime ends a series of trials.
	trialTime = 3 * time.Second
)

// patience bounds a run of the tests so far. Each has run at least once in the time that they have taken.
func (p *Package) patience() time.Duration {
	return min(leastPatience+time.Since(p.began), goTestTimeout)
}

// try makes the run with this number in a fresh process. Run 0 follows the default policy. If the
// process does not get that far, the run is unfinished: a search of the subject would say why.
func (p *Package) try(ctx context.Context, subject recording.Subject, number int, patience time.Duration) *runner.Run {
	ctx, cancel := proc.WithLimit(ctx, patience)
	defer cancel()
	config := p.Options.Config()
	status := search.Status{Series: model.Search{Strategy: model.Auto, Seed: config.Seed}}
	job := &wire.Job{Schedule: status.Schedule(number), Limit: int64(config.RunTimeout())}
	run, err := p.Pipeline.Runner(subject, config).Cold(ctx, job, 0)
	if err != nil {
		run = &runner.Run{}
		run.Unfinished.Text = err.Error()
		if ctx.Err() != nil {
			run.Unfinished.Text = "a run was still going after " + roughly(patience)
		}
	}
	return run
}

// firstPass returns the number of a run that passes, among a few. So does one whose findings are all excused.
func (p *Package) firstPass(ctx context.Context, subject recording.Subject, patience time.Duration, excused ...pipeline.KnownCase) (number int, passes bool) {
	counts := func(f finding.Finding) bool {
		return f.Kind != finding.Leak && !slices.ContainsFunc(excused, func(c pipeline.KnownCase) bool { return c.Same(&f) })
	}
	began := time.Now()
	for number := 0; number < strategy.LearningRuns && time.Since(began) < trialTime; number++ {
		run := p.try(ctx, subject, number, patience)
		if run.Passed || run.Stopped() {
			return number, run.Passed
		}
		if len(excused) > 0 && len(run.Findings) > 0 && !slices.ContainsFunc(run.Findings, counts) {
			return number, true
		}
	}
	return 0, false
}

// fewest drops from ids, for which suffice is true, as many as it can in a short time. It keeps least.
func fewest(ids []string, least int, suffice func([]string) bool) []string {
	began := time.Now()
	for span := (len(ids) + 1) / 2; span > 0; span /= 2 {
		for from := 0; from < len(ids) && time.Since(began) < trialTime; {
			rest := slices.Concat(ids[:from], ids[min(from+span, len(ids)):])
			if len(rest) >= least && suffice(rest) {
				ids = rest
			} else {
				from += span
			}
		}
	}
	return ids
}

// listed names tests in a sentence.
func listed(ids []string) string {
	const most = 5
	if len(ids) > most {
		return strings.Join(ids[:most-1], ", ") + " and " + report.Count(len(ids)-most+1, "other test")
	}
	if last := len(ids) - 1; last > 0 {
		return strings.Join(ids[:last], ", ") + " and " + ids[last]
	}
	return strings.Join(ids, "")
}

func roughly(d time.Duration) string { return d.Round(time.Second).String() }
