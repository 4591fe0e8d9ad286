package search

// The bulk of a search: numbered runs, shared among workers and accounted for in order, so that the
// result does not depend on how many workers there are.

import (
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

const (
	// A batch is long enough to hide the cost of a message, and short enough to waste little after a finding.
	shortestBatch, longestBatch = 10 * time.Millisecond, 50 * time.Millisecond
	roundTime                   = time.Second
)

// batch is the answer to a job of count runs, the first of which has the number first.
type batch struct {
	first int
	answer
}

// claim is a span of runs, and the batches that it took to make them.
type claim struct {
	batches []batch
	err     error
	// complete is false if the lane stopped early. No later claim then counts.
	complete bool
}

// round is the work that lanes share until something needs attention.
type round struct {
	sync.Mutex
	claims []*claim
	next   int
	pace   time.Duration
	halted bool
	ends   time.Time
}

func (x *exploration) runSeries() error {
	next := strategy.LearningRuns
	for !x.owns(next) {
		next++
	}
	for !x.done && (x.Runs == 0 || next < x.Runs) && !x.outOfTime() && !x.pointless(next) {
		x.borrowSlots(next)
		r := &round{next: next, pace: x.pace, ends: time.Now().Add(roundTime)}
		var lanes sync.WaitGroup
		for _, l := range x.lanes[:1+x.borrowed] {
			lanes.Go(func() { x.work(r, l) })
		}
		lanes.Wait()
		x.pace = r.pace
		var err error
		if next, err = x.settle(r, next); err != nil {
			return err
		}
	}
	return nil
}

// pointless reports whether the default budget would go on repeating a slow test that has only one schedule.
func (x *exploration) pointless(next int) bool {
	p := &x.series.Profile
	if !x.defaulted || p.Steps > 0 || p.Chooses || x.remaining(next) < time.Second {
		return false
	}
	x.note("stopped early: no run offered any choice")
	return true
}

func (x *exploration) remaining(next int) time.Duration {
	if x.Runs == 0 {
		return x.Time - x.elapsed()
	}
	return time.Duration(min((x.Runs-next)/x.Shards, 1<<24)) * x.pace
}

// borrowSlots adds lanes while there is enough work to pay for starting their workers.
func (x *exploration) borrowSlots(next int) {
	const worthwhile = 30 * time.Millisecond
	for !x.alone && x.remaining(next) > worthwhile*time.Duration(1+x.borrowed) && x.slots.tryAcquire() {
		if x.borrowed++; len(x.lanes) <= x.borrowed {
			x.lanes = append(x.lanes, &lane{})
		}
	}
}

func (x *exploration) returnSlots() {
	for ; x.borrowed > 0; x.borrowed-- {
		x.slots.Release()
	}
}

// take claims the next runs, or returns nil.
func (x *exploration) take(r *round) (c *claim, first, count int) {
	r.Lock()
	defer r.Unlock()
	if r.halted || x.Runs > 0 && r.next >= x.Runs || x.outOfTime() || len(r.claims) > 0 && time.Now().After(r.ends) {
		return nil, 0, 0
	}
	if count = 1; x.isolated == "" {
		batchTime := min(max(x.elapsed()/16, shortestBatch), longestBatch)
		count = max(int(batchTime/max(r.pace, time.Microsecond)), 1)
	}
	if x.Runs > 0 {
		count = min(count, (x.Runs-r.next+x.Shards-1)/x.Shards)
	}
	c, first = &claim{}, r.next
	r.claims, r.next = append(r.claims, c), r.next+count*x.Shards
	return c, first, count
}

func (x *exploration) work(r *round, l *lane) {
	for c, first, count := x.take(r); c != nil; c, first, count = x.take(r) {
		for urgent := false; count > 0 && !urgent; {
			job := &wire.Job{Search: x.series, First: first, Stride: x.Shards, Count: count, Input: x.Input, Limit: int64(x.limit()), Counting: x.Count}
			began := time.Now()
			a, err := x.do(l, job, 0)
			c.err, urgent = err, err != nil || a.death != nil
			if err == nil {
				c.batches = append(c.batches, batch{first, a})
			}
			r.Lock()
			if !urgent {
				first, count = first+a.Runs*x.Shards, count-a.Runs
				r.pace = (r.pace + 3*time.Since(began)/time.Duration(a.Runs)) / 4
				urgent = x.needsAttention(a.News)
			}
			r.halted = r.halted || urgent
			r.Unlock()
		}
		c.complete = count == 0
	}
}

// settle accounts for a round, and returns the number of the first run that it did not make.
func (x *exploration) settle(r *round, next int) (int, error) {
	for _, c := range r.claims {
		for _, b := range c.batches {
			if b.death != nil {
				return x.afterDeath(b, r.next)
			}
			if err := x.accountBatch(b); err != nil || x.done {
				return 0, err
			}
			next = b.first + b.Runs*x.Shards
		}
		if c.err != nil || !c.complete {
			return next, c.err
		}
	}
	return next, nil
}

func (x *exploration) accountBatch(b batch) error {
	runs, steps := 0, int64(0)
	for i := range b.News {
		news := &b.News[i]
		x.advance(news.Runs-1-runs, 0)
		if err := x.heed(&news.Facts); err != nil || x.done {
			return err
		}
		x.advance(1, news.Steps-steps)
		runs, steps = news.Runs, news.Steps
		from := source{schedule: x.derive(b.first + (news.Runs-1)*x.Shards), epoch: b.epoch}
		if b.Runs == 1 {
			from.output = b.output
		}
		if err := x.consider(from, &news.Facts); err != nil || x.done {
			return err
		}
	}
	x.advance(b.Runs-runs, b.Steps-steps)
	return nil
}

// afterDeath makes the runs of a lost batch one at a time, to learn which of them is to blame.
func (x *exploration) afterDeath(b batch, end int) (int, error) {
	if x.replaced(b.answer) {
		return b.first, nil
	}
	number := b.first
	for ; number < end && !x.done; number += x.Shards {
		schedule := x.derive(number)
		run, err := x.once(schedule, wire.Bare)
		if err != nil {
			return 0, err
		}
		if err := x.account(source{schedule: schedule, epoch: run.Epoch, output: run.Output}, run); err != nil || run.Death != nil {
			return number + x.Shards, err
		}
	}
	if x.done {
		return number, nil
	}
	if x.isolated == "" {
		x.isolate("a process that had made several runs ended: " + b.death.Reason)
		return 0, errRestart
	}
	x.result.Inconclusive = model.Remark{Text: "a run ended its process, but not when it was repeated: " + b.death.Reason, At: b.death.Stack.Site()}
	x.done = true
	return number, nil
}
