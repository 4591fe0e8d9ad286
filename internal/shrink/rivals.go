package shrink

// Starting again from another failing run.
//
// A bug can often be reached in several ways, and no edit leads from one to another. A run may lose a record
// by a kill and a power cut in the recovery, where one cut at another line would do. So the search that found
// the failure goes on. Each further run that fails alike is simplified, and takes over if it is then simpler.

// tryRivals makes about so many attempts, until one is the best yet.
func (s *shrinker) tryRivals(attempts int) {
	for end := s.used.Attempts + attempts; s.task.Another != nil && s.used.Attempts < end && !s.spent(); {
		start, steps := s.task.Another()
		s.used.Add(steps)
		if start == nil {
			continue
		}
		rival := s.startingFrom(start)
		plan, faithful := rival.narrow(nil)
		if !faithful {
			continue
		}
		rival.simplify(plan)
		rival.closeGaps()
		if Simpler(&rival.best.Record, &s.best.Record) {
			s.lineage = rival.lineage
			return
		}
	}
}

// startingFrom returns a shrinker that spends from the same budget.
func (s *shrinker) startingFrom(start *Start) *shrinker {
	rival := *s
	rival.lineage = lineageOf(start)
	return &rival
}
