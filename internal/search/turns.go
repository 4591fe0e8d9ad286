package search

// A search's side of time that it shares with others, and the time that its findings get.

import (
	"time"

	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// allows reports whether to make the run with this number. It may wait for a turn first.
func (s *search) allows(number int) bool {
	if s.budget.allows(number) {
		return true
	}
	return s.budget.wants(number) && s.await(s.priority(number), s.budget.slowest)
}

// priority spends shared time where goroutines meet, and most of it where runs still show new orders.
func (s *search) priority(number int) timeshare.Priority {
	switch {
	case s.result.Skipped:
		return timeshare.Minor
	case number < s.config.MinRuns || s.growing() || s.result.Orders > 0 && s.result.Runs < strategy.LearningRuns:
		return timeshare.Usual
	case s.result.Orders > 0:
		return timeshare.Settled
	}
	return timeshare.Minor
}

// await ends the search's turn, and reports whether it has got another of at least this length.
func (s *search) await(priority timeshare.Priority, least time.Duration) bool {
	if !s.budget.shared() {
		return true
	}
	if s.ctx.Err() != nil {
		return false
	}
	// Hundreds of searches may be waiting, so none keeps a process.
	s.runner.GiveBack()
	s.runner.Close()
	began := time.Now()
	granted := s.config.Share.Wait(timeshare.Need{Priority: priority, Least: least})
	s.budget.excused += time.Since(began)
	return granted && s.ctx.Err() == nil
}

// Allowance is the time that a listener has for working up one finding.
type Allowance struct {
	// Deadline is zero if there is no limit.
	Deadline time.Time
	// None says that not even the runs to confirm it fit in the budget.
	None bool
}

// runsToWorkUp is how many runs it takes to confirm, trace and repeat a finding, with one to spare.
const runsToWorkUp = 4

// allowance may wait for a turn. Of a time that the user has set, a failure may have all that is left, since it
// ends the search, and is confirmed even if there is none. Anything else leaves most of it to the search.
func (s *search) allowance(failure bool) Allowance {
	const lesserShare = 4
	b, cost := &s.budget, runsToWorkUp*s.budget.slowest
	if b.shared() {
		return s.sharedAllowance(failure, cost)
	}
	if b.time == 0 || s.config.Shrink > 0 || failure && s.config.Unhurried {
		return Allowance{}
	}
	left, grace := b.time-b.elapsed(), timeshare.Grace(b.time)
	if failure {
		return Allowance{Deadline: time.Now().Add(max(left, 0) + grace)}
	}
	return Allowance{Deadline: time.Now().Add(b.spare + left/lesserShare), None: cost > b.spare+left+grace}
}

func (s *search) sharedAllowance(failure bool, cost time.Duration) Allowance {
	share := s.config.Share
	if failure {
		if turn := share.Turn(); turn.First || time.Until(turn.Latest) < cost {
			s.await(timeshare.Urgent, cost)
		}
		return Allowance{Deadline: share.Turn().Latest}
	}
	if turn := share.Turn(); (turn.First || turn.Over()) && !s.await(timeshare.Usual, s.budget.slowest) {
		return Allowance{Deadline: time.Now(), None: true}
	}
	turn := share.Turn()
	left := time.Until(turn.Ends)
	return Allowance{Deadline: time.Now().Add(left / 2), None: cost > 2*left}
}
