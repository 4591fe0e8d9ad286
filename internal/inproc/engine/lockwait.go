package engine

// The waits-for graph: an edge leads from a goroutine that cannot get a lock to each that keeps it out.

import "slices"

// wantedBy returns the lock that g cannot get, or nil.
func (t *lockTable) wantedBy(g *goroutine) *lock {
	switch {
	case g.status == blocked:
		return g.acquiring
	case (g.status == ready || g.status == queued) && !g.CanRun():
		return t.find(g.Sync)
	}
	return nil
}

// blockers returns the goroutines that keep g from its lock. Those are its holders, except that
// readers never keep a reader out: that is done by a writer which waits for them.
func (t *lockTable) blockers(g *goroutine, all goroutines) goroutines {
	l := t.wantedBy(g)
	if l == nil {
		return nil
	}
	if g.acquiring == l && g.acquiringShared && l.heldByReaders() {
		for _, other := range all {
			if other.status == blocked && other.acquiring == l && !other.acquiringShared {
				return goroutines{other}
			}
		}
	}
	return l.holders
}

func (l *lock) heldByReaders() bool {
	return len(l.holders) > 0 && slices.ContainsFunc(l.holders[0].holds, func(h hold) bool { return h.lock == l && h.shared })
}

// waitCycle returns goroutines that each wait for a lock that the next one keeps from them, or nil.
func (t *lockTable) waitCycle(all goroutines) goroutines {
	search := cycleSearch{table: t, all: all}
	for _, g := range all {
		if len(g.holds) == 0 || t.wantedBy(g) == nil {
			continue
		}
		if cycle := search.from(g); cycle != nil {
			return cycle
		}
	}
	return nil
}

// cycleSearch is a depth-first search of the graph.
type cycleSearch struct {
	table *lockTable
	all   goroutines
	path  goroutines
	// cleared holds the goroutines that lead to no cycle.
	cleared map[*goroutine]bool
}

func (s *cycleSearch) from(g *goroutine) goroutines {
	if at := slices.Index(s.path, g); at >= 0 {
		return s.path[at:]
	}
	if s.cleared[g] {
		return nil
	}
	s.path = append(s.path, g)
	for _, next := range s.table.blockers(g, s.all) {
		if cycle := s.from(next); cycle != nil {
			return cycle
		}
	}
	s.path = s.path[:len(s.path)-1]
	if s.cleared == nil {
		s.cleared = map[*goroutine]bool{}
	}
	s.cleared[g] = true
	return nil
}

// rootBlockers returns the goroutines that keep others from a lock, and wait for none themselves.
func (t *lockTable) rootBlockers(all goroutines) goroutines {
	var roots goroutines
	for _, g := range all {
		for _, blocker := range t.blockers(g, all) {
			if t.wantedBy(blocker) == nil && !slices.Contains(roots, blocker) {
				roots = append(roots, blocker)
			}
		}
	}
	return roots
}
