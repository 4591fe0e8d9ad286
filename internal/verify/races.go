package verify

// Whether the change adds a data race.
//
// A run reports only its first race, so one that the base has too could hide a new one. The detector prints
// them all, and so its output is what is compared. A race is old if each of its two lines, going by their
// text, is in some race at the base.

import (
	"context"
	"fmt"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
)

// checkRaces rejects the row of a test to which the change adds a data race. Its sides are built with -race.
func checkRaces(ctx context.Context, row *report.Result, now side, base func() (side, error)) (note string, err error) {
	verdict, was := report.Regressed, "base: no such data race"
	if row.Base == nil {
		now = now.briefly()
	} else {
		verdict, was = report.NotFixed, "base: "+row.Base.Rate()
		now = now.with(func(o *suite.Options) { o.Thorough, o.Strategy = false, model.Auto })
	}
	added, note, err := addedRace(ctx, now, base, row.Test)
	if added == nil || err != nil {
		return note, err
	}
	row.Findings = slices.Insert(row.Findings, 0, *added)
	row.Exhaustive = false
	row.Lead(*added)
	rejectFor(row, verdict, was+"; now: a new data race, under -race")
	return "", nil
}

// addedRace explores a test under -race, and returns a race that the base lacks, or nil. The note
// says what else the user should know. It builds the base only if there is a race to compare.
func addedRace(ctx context.Context, now side, base func() (side, error), name string) (added *report.Finding, note string, err error) {
	row, err := now.test(ctx, name)
	switch {
	case err != nil || row == nil && name == target.Whole:
		return nil, "", err
	case row == nil || row.Verdict == report.Skip:
		return nil, name + " was not checked for data races: it does not run under -race", nil
	case row.Verdict == report.Fail && row.Kind != finding.Race && row.Findings[0].Severity == finding.Failure:
		note = fmt.Sprintf("%s was not fully checked for data races: under -race it fails with %s", name, row.Message)
	}
	for i := range row.Findings {
		if f := &row.Findings[i]; f.Kind == finding.Race {
			before, err := base()
			if err != nil {
				return nil, "", err
			}
			if added, err = compareRaces(ctx, before, now, name, f); added != nil || err != nil {
				return added, "", err
			}
			note = name + " has a data race under -race, which the base has too"
		}
	}
	return nil, note, nil
}

func compareRaces(ctx context.Context, base, now side, name string, found *report.Finding) (*report.Finding, error) {
	gather := func(s side) ([]race, error) { return s.plainRaces(ctx, name) }
	if found.File != "" {
		r, err := recording.Load(found.File)
		if err != nil {
			return nil, err
		}
		course, err := now.retrace(ctx, r)
		if err != nil {
			return nil, err
		}
		gather = func(s side) ([]race, error) { return s.exploredRaces(ctx, r, course.around(now.Options.DefaultSeed)) }
	}
	if !base.has(name) {
		return found, nil
	}
	old, err := gather(base)
	if err != nil || len(old) == 0 {
		return found, err
	}
	current, err := gather(now)
	added := firstAdded(old, current)
	if err != nil || added == nil {
		return nil, err
	}
	return added.inPlaceOf(*found, now.source()), nil
}

func firstAdded(old, current []race) *race {
	var racing []string
	for _, r := range old {
		racing = append(racing, r.lines...)
	}
	for i, r := range current {
		if slices.ContainsFunc(r.lines, func(line string) bool { return !slices.Contains(racing, line) }) {
			return &current[i]
		}
	}
	return nil
}
