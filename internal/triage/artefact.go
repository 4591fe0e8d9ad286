package triage

// Telling the test's failures from those that control itself brings about.

import (
	"context"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/search"
)

// Artefact returns a reason to withdraw the failure of a search in which no run passed, or the zero
// Remark. A failure comes from racerepro's clock or network, and not from a schedule, if it needs no
// departure from the default policy, no other schedule avoids it, and a plain run does.
func (t *Triage) Artefact(ctx context.Context, c *Case, status search.Status) (model.Remark, error) {
	if !MayBeArtefact(c) {
		return model.Remark{}, nil
	}
	plain, err := t.runner.Plain(ctx, t.patience(status.Slowest, 5*time.Second))
	if err != nil || !plain.Passed {
		return model.Remark{}, err
	}
	passes, err := t.passesSometimes(ctx, status)
	if err != nil || passes {
		return model.Remark{}, err
	}
	headline := finding.Headline(c.Message)
	why := model.Remark{Text: "it passes in a plain run but under none of the schedules tried, so it depends on something that racerepro replaces, such as real time: " + headline}
	if len(c.Parties) > 0 {
		why.At = model.Stack{c.Parties[0].Stack.Site(), c.Parties[0].Nearest}.Site()
	}
	return why, nil
}

// MayBeArtefact reports whether Artefact needs any run to tell.
func MayBeArtefact(c *Case) bool {
	// A plain run is no check on these two: it seldom shows a race, and never a leak.
	unseenPlainly := c.Kind == finding.Race || c.Kind == finding.Leak
	usesWhatIsReplaced := c.Run.ReadClock || c.Run.Syscalls
	return usesWhatIsReplaced && len(c.Schedule.Departures) == 0 && !unseenPlainly
}

func (t *Triage) passesSometimes(ctx context.Context, status search.Status) (bool, error) {
	// A plain run passed, so passing schedules are common if control allows them at all.
	const schedules = 20
	status.Series.Strategy = model.Auto
	began := time.Now()
	for number := 1; number <= schedules && time.Since(began) < search.DefaultTime; number++ {
		run, err := t.cold(ctx, status.Schedule(number), wire.Bare, 0)
		if err != nil || run.Passed {
			return err == nil, err
		}
	}
	return false, nil
}
