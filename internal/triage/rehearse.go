package triage

// Telling a simulated host's own failure from one that comes of its sharing a process.
//
// A real restart resets package-level variables, and a real host has its own. Here a second http.Handle
// panics. To see whether a failure is of that kind, the run is rehearsed twice in one process, with no host
// dying. Each main then runs a second time on an empty disk, and only package-level variables are left from
// the first. If the second rehearsal fails in the same way and the first does not, those are the cause.
//
// Two hosts may clash within the first rehearsal already. So the one that failed is also rehearsed alone.

import (
	"context"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/search"
)

// SharedVariables returns a reason to withdraw c, or the zero Remark.
func (t *Triage) SharedVariables(ctx context.Context, c *Case, status search.Status) (model.Remark, error) {
	for _, soloist := range casts(c) {
		s := c.Schedule
		s.Rehearsal, s.Soloist = true, soloist
		job := t.job(s, wire.Recorded)
		job.Limit = int64(t.patience(status.Slowest, time.Second))
		first, second, err := t.runner.Twice(ctx, job, c.Run.Epoch)
		if err != nil {
			return model.Remark{}, err
		}
		// A rehearsal may fail in other ways first, as when the test expects a host to be down.
		atAnyPoint := c.Finding
		atAnyPoint.Follows = true
		if first.Shows(&atAnyPoint) == nil && second.Shows(&atAnyPoint) != nil {
			return blameVariables(c), nil
		}
	}
	return model.Remark{}, nil
}

// casts lists the rehearsals that could explain c: "" for that of all hosts, and a name for that of one.
func casts(c *Case) (soloists []string) {
	if c.Kind == finding.Leak || c.Kind == finding.LockOrder || c.Kind == finding.Race {
		return nil // a process reports each of these only once
	}
	if c.Run.Restarted {
		soloists = append(soloists, "")
	}
	goroutines := c.Run.Trace.Goroutines
	if len(c.Parties) == 0 || c.Parties[0].ID < 0 || c.Parties[0].ID >= len(goroutines) {
		return soloists
	}
	host := goroutines[c.Parties[0].ID].Host
	hasCompany := slices.ContainsFunc(goroutines, func(g model.Goroutine) bool { return g.Host != "" && g.Host != host })
	if host != "" && hasCompany {
		soloists = append(soloists, host)
	}
	return soloists
}

func blameVariables(c *Case) model.Remark {
	headline := finding.Headline(c.Message)
	why := model.Remark{Text: "package-level variables are shared by all hosts and outlive a restart, and this failure also comes when main simply runs a second time on an empty disk: " + headline}
	if len(c.Parties) > 0 {
		why.At = c.Parties[0].Stack.Site()
	}
	return why
}
