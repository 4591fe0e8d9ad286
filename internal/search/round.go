package search

// Sharing numbered runs among lanes. During a round the search itself is only read.

import (
	"slices"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
)

const (
	// A claim is long enough to hide the cost of a message, and short enough to waste little after a finding.
	shortestClaim, longestClaim = 10 * time.Millisecond, 50 * time.Millisecond
	lastClaim                   = time.Millisecond
	// roundTime is how long the progress line and the free slots may go unattended.
	roundTime = time.Second
)

// round is the work that lanes share until something needs attention.
type round struct {
	search *search
	// It ends at this time, or before the run numbered until.
	ends  time.Time
	until int

	mu     sync.Mutex
	claims []*claim
	// next is the number of the first run that nobody has claimed.
	next   int
	pace   time.Duration
	halted bool
}

// claim is a span of runs that one lane has taken on. If it leaves some unmade, no later claim counts.
type claim struct {
	// next is the number of its first unmade run, and left how many of those there are.
	next, left int
	batches    []batch
	err        error
}

// batch is the answer to one job, whose first run has the number first.
type batch struct {
	first int
	runner.Answer
}

// playRound makes runs on every lane, from the one numbered next up to until.
func (s *search) playRound(next, until int) *round {
	r := &round{search: s, next: next, until: until, pace: s.budget.pace, ends: time.Now().Add(roundTime)}
	var lanes sync.WaitGroup
	for _, lane := range s.runner.Lanes() {
		lanes.Go(func() {
			for c := r.claim(); c != nil; c = r.claim() {
				r.fulfil(c, lane)
			}
		})
	}
	lanes.Wait()
	s.budget.pace = r.pace
	return r
}

// claim takes the next runs, or returns nil if the round is over.
func (r *round) claim() *claim {
	r.mu.Lock()
	defer r.mu.Unlock()
	budget, shards := &r.search.budget, r.search.config.Shards
	overdue := len(r.claims) > 0 && (time.Now().After(r.ends) || !budget.allows(r.next))
	if r.halted || overdue || r.next >= r.until {
		return nil
	}
	count := 1
	if r.search.runner.Isolated() == "" {
		// The longer a search has found nothing, the less likely the next claim is to be wasted.
		length := min(max(budget.elapsed()/16, shortestClaim), longestClaim)
		count = max(int(length/max(r.pace, time.Microsecond)), 1)
	}
	if budget.outOfTime() && r.next < budget.minRuns {
		count = min(count, (budget.minRuns-r.next+shards-1)/shards)
	}
	if budget.runs > 0 {
		count = min(count, (budget.runs-r.next+shards-1)/shards)
	}
	left := (r.until-r.next-1)/shards + 1
	// The lanes wait for each other at the end of a generation, so its last claims get ever shorter.
	count = min(count, left, max(left/len(r.search.runner.Lanes()), int(lastClaim/max(r.pace, time.Microsecond)), 1))
	c := &claim{next: r.next, left: count}
	r.claims = append(r.claims, c)
	r.next += count * shards
	return c
}

// fulfil may need several jobs, since a worker ends one early when it is slow, or the process is spent.
func (r *round) fulfil(c *claim, lane *runner.Lane) {
	s := r.search
	for c.left > 0 {
		c.err = s.warmUp(lane)
		if c.err != nil {
			r.halt()
			return
		}
		job := &wire.Job{
			Search: s.result.Series, First: c.next, Stride: s.config.Shards, Count: c.left,
			Input: s.config.Input, Limit: int64(s.budget.runLimit()), Counting: s.config.Count,
		}
		began := time.Now()
		answer, err := lane.Do(s.ctx, job, 0)
		if err != nil {
			c.err = err
			r.halt()
			return
		}
		c.batches = append(c.batches, batch{c.next, answer})
		if answer.Death != nil {
			r.halt()
			return
		}
		c.next += answer.Runs * s.config.Shards
		c.left -= answer.Runs
		r.measured(time.Since(began) / time.Duration(answer.Runs))
		if slices.ContainsFunc(answer.News, s.needsAttention) {
			r.halt()
			return
		}
	}
}

// warmUp makes run 0 in a lane's new process, if the test or a library fills caches. Otherwise the run that
// filled them would take other steps than it does in an older process, and which run that is depends on the
// number of lanes. A search that is limited only by time does not repeat anyway.
func (s *search) warmUp(lane *runner.Lane) error {
	repeats := s.budget.runs > 0 && !s.budget.shared()
	if !repeats || !s.warmsUp || s.startsWarm && !s.keepsState && !s.config.Warm || lane.Warm() || s.runner.Isolated() != "" {
		return nil
	}
	run, err := lane.Run(s.ctx, s.job(s.result.Schedule(0), wire.Bare), 0)
	if err == nil && !run.Passed {
		lane.Close()
	}
	return err
}

func (r *round) halt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.halted = true
}

func (r *round) measured(perRun time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pace = (r.pace + 3*perRun) / 4
}

func (s *search) needsAttention(news wire.News) bool {
	isNews := func(f finding.Finding) bool { return s.listener.IsNews(&f) }
	return news.Foreign || news.Stopped() || slices.ContainsFunc(news.Findings, isNews)
}
