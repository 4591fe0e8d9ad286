package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// visit is the work on one built package, and sends its events.
type visit struct {
	*Package
	target *target.Target
	out    *stream
	// listErr is the problem in listing the tests.
	listErr error
	// waiting holds the events of tests that have ended before an earlier one, and sent counts the others.
	waiting map[int]Event
	sent    int
}

func (v *visit) list(ctx context.Context, s *Suite) {
	v.Package, v.listErr = s.List(ctx, v.target)
	v.waiting = map[int]Event{}
}

func interrupted(ctx context.Context) bool { return ctx.Err() != nil && !timeshare.IsOver(ctx) }

// judge deals with the test at this index of Names. No two calls overlap, but for waits for a turn.
func (v *visit) judge(ctx context.Context, index int, share *timeshare.Member) {
	var e Event
	name := v.Names()[index]
	if ctx.Err() == nil {
		e = v.event(v.test(ctx, name, share))
	}
	if timeshare.IsOver(ctx) && (e.Test == nil || errors.Is(e.Err, context.DeadlineExceeded)) {
		e = v.event(cmp.Or(e.Test, report.Unfinished(v.target.ImportPath, name)), nil)
	}
	v.waiting[index] = e
	for next, ready := v.waiting[v.sent]; ready; next, ready = v.waiting[v.sent] {
		if next.Test != nil || next.Err != nil {
			v.out.send(next)
		}
		v.sent++
	}
}

func (v *visit) event(row *report.Result, err error) Event {
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	if o := v.Options; row != nil && o.Shards > 1 {
		row.Shard = fmt.Sprintf("%d/%d", o.Shard, o.Shards)
	}
	return Event{Test: row, Err: err}
}

// end judges the package as a whole, and closes its stream.
func (v *visit) end(ctx context.Context) {
	defer v.out.close()
	defer v.target.Remove()
	var whole WholeResult
	if v.listErr == nil && !interrupted(ctx) {
		var problem error
		if whole, problem = v.Whole(ctx); whole.Row != nil || problem != nil {
			v.out.send(v.event(whole.Row, problem))
		}
	}
	if interrupted(ctx) {
		return
	}
	end := &PackageEnd{ImportPath: v.target.ImportPath, HasTests: true, Elapsed: time.Since(v.began)}
	for _, note := range whole.Notes {
		end.Notes = append(end.Notes, v.target.ImportPath+": "+note)
	}
	for _, reason := range v.target.Uninstrumented {
		end.Notes = append(end.Notes, "-mem left out "+reason)
	}
	v.out.send(Event{Package: end, Err: v.listErr})
}
