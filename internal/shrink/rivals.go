package shrink

// Starting again from another failing run.
//
// A bug can often be reached in several ways, and no edit leads from one to another. A run may lose a record
// by a kill and a power cut in the recovery, where one cut at another line would do. So random runs are
// made, with faults of their own. One that fails alike is simplified, and takes over if it is then simpler.

// tryRivals makes so many random runs, and simplifies one that has failed. That costs as much as
// dozens of runs, so it takes only the simplest.
func (s *shrinker) tryRivals(runs int) {
	var simplest *Start
	for ; runs > 0 && s.task.Another != nil && !s.spent(); runs-- {
		start, steps := s.task.Another()
		s.used.Add(steps)
		if start != nil && (simplest == nil || Simpler(&start.Record, &simplest.Record)) {
			simplest = start
		}
	}
	if simplest == nil {
		return
	}
	rival := s.startingFrom(simplest)
	plan, faithful := rival.narrow(nil)
	if !faithful {
		return
	}
	rival.simplify(plan)
	rival.closeGaps()
	if Simpler(&rival.best.Record, &s.best.Record) {
		s.lineage = rival.lineage
	}
}

// startingFrom returns a shrinker that spends from the same budget.
func (s *shrinker) startingFrom(start *Start) *shrinker {
	rival := *s
	rival.lineage = lineageOf(start)
	return &rival
}
