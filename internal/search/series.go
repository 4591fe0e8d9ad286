package search

// The bulk of a search: numbered runs, shared among workers.
//
// Workers make runs in rounds, in whatever order they get to them. The search then accounts for a round
// in the order of the runs' numbers, and drops what lies beyond a gap. So the result does not depend on
// how many workers there are.
//
// For example, one worker claims runs 10-59 and another 60-109. The second fails at 61, and the first
// at 40. The listener hears of 40, has had enough, and never hears of 61.

import (
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/runner"
)

func (s *search) runSeries() error {
	next := strategy.LearningRuns
	for !s.owns(next) {
		next++
	}
	burst := &fresh{search: s}
	for !s.done && s.allows(next) {
		burst.number = next
		err := s.drain(burst)
		if err == nil && burst.number == next {
			s.reach(next)
			s.borrowLanes(next)
			burst.number, err = s.settle(s.playRound(next, min(burst.sharedUntil(next), s.generation.end)), next)
		}
		next = burst.number
		if err != nil {
			return err
		}
	}
	if !s.done {
		s.countUpTo(next)
		s.noteCycles()
	}
	return nil
}

// borrowLanes adds lanes while there is enough work to pay for starting their workers.
func (s *search) borrowLanes(next int) {
	const worthwhile = 30 * time.Millisecond
	for s.budget.remaining(next, s.config.Shards) > worthwhile*time.Duration(len(s.runner.Lanes())) {
		if !s.runner.Borrow() {
			return
		}
	}
}

// settle accounts for a round that began at next, and returns the number of the first run still to make.
func (s *search) settle(r *round, next int) (int, error) {
	for _, c := range r.claims {
		for _, b := range c.batches {
			if b.Death != nil {
				return s.afterDeath(b, r.next)
			}
			if err := s.accountBatch(b); err != nil || s.done {
				return 0, err
			}
			next = b.first + b.Runs*s.config.Shards
		}
		if c.err != nil || c.left > 0 {
			return next, c.err
		}
	}
	return next, nil
}

func (s *search) accountBatch(b batch) error {
	runs, steps := 0, int64(0) // of the batch, so far
	lessons := b.Lessons
	learnUpTo := func(runs int) {
		for ; len(lessons) > 0 && lessons[0].Runs <= runs; lessons = lessons[1:] {
			s.learn(b.first+(lessons[0].Runs-1)*s.config.Shards, &lessons[0].Lesson)
		}
	}
	for _, news := range b.News {
		learnUpTo(news.Runs)
		s.noteDeadlock(&news.Facts)
		s.count(news.Runs-1-runs, 0)
		number := b.first + (news.Runs-1)*s.config.Shards
		seen := &Sighting{Facts: news.Facts, Schedule: s.result.Schedule(number), Epoch: b.Epoch}
		if b.Runs == 1 {
			seen.Output = b.Output
		}
		if err := s.account(seen, news.Steps-steps); err != nil || s.done {
			return err
		}
		runs, steps = news.Runs, news.Steps
	}
	learnUpTo(b.Runs)
	s.count(b.Runs-runs, b.Steps-steps)
	return nil
}

// afterDeath finds out which run of a lost batch is to blame. It returns the number to go on from.
func (s *search) afterDeath(b batch, end int) (int, error) {
	if s.blamesMachine(b.Death) {
		s.noteKill()
		return b.first, nil
	}
	again := &retrial{search: s, number: b.first, end: end}
	if err := s.drain(again); err != nil || again.died || s.done {
		return again.number, err
	}
	if err := s.runner.Isolate("a process that had made several runs ended: " + b.Death.Reason); err != nil {
		return 0, err
	}
	s.result.Inconclusive = model.Remark{Text: "a run ended its process, but not when it was repeated: " + b.Death.Reason, At: b.Death.Stack.Site()}
	s.done = true
	return again.number, nil
}

// retrial is the source of the runs from number up to end, one at a time, until one kills its worker.
type retrial struct {
	*search
	number, end int
	died        bool
}

func (r *retrial) Next() (trial, bool) {
	return trial{schedule: r.result.Schedule(r.number)}, r.number < r.end && !r.died
}

func (r *retrial) Learn(run *runner.Run) error {
	r.learnFrom(r.number, run)
	r.number += r.config.Shards
	r.died = run.Death != nil || run.Unfinished.Text != ""
	return nil
}
