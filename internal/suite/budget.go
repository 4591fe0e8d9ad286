package suite

// Exploring under -budget.
//
// All packages are built first, so that the time can be shared among all their tests. The checks of each
// package as a whole need its tests' rows, so they come last, and a part of the time is kept for them.

import (
	"context"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/timeshare"
)

// testsShare is the part of the budget in which tests are searched alone.
const testsShare = 0.85

func (s *Suite) exploreWithinBudget(ctx context.Context, streams []*stream) {
	var visits []*visit
	for i, p := range s.Packages {
		if v := s.prepare(ctx, p, streams[i]); v != nil {
			visits = append(visits, v)
		}
	}
	began := time.Now()
	ends := began.Add(s.Budget)
	s.eachInSlot(visits, func(v *visit, _ int) { v.list(ctx, s) })

	limited, cancel := context.WithDeadlineCause(ctx, ends.Add(timeshare.Grace(s.Budget)), timeshare.ErrOver)
	defer cancel()
	pool := timeshare.New(began.Add(time.Duration(testsShare*float64(s.Budget))), s.Parallel, s.slots)
	for _, v := range visits {
		var work []timeshare.Work
		for i := range v.Names() {
			work = append(work, func(m *timeshare.Member) { v.judge(limited, i, m) })
		}
		pool.Add(work...)
	}
	pool.Run()

	s.eachInSlot(visits, func(v *visit, left int) {
		rounds := (left + s.Parallel - 1) / s.Parallel
		limited, cancel := context.WithTimeoutCause(ctx, time.Until(ends)/time.Duration(rounds), timeshare.ErrOver)
		defer cancel()
		v.end(limited)
	})
}

// eachInSlot calls do for several packages at a time. Left counts those that have not begun, its own included.
func (s *Suite) eachInSlot(visits []*visit, do func(v *visit, left int)) {
	var work sync.WaitGroup
	for i, v := range visits {
		s.Occupy()
		work.Go(func() {
			defer s.slots.Release()
			do(v, len(visits)-i)
		})
	}
	work.Wait()
}
