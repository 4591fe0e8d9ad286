package engine

// Fetching the memory of a crowd's goroutines before their turns.
//
// Each has its record, its g and its stack on three pages that no cache still holds, and the record says
// where the other two are. So a record is asked for two switches ahead, and the rest one switch ahead.

import "unsafe"

func (r *run) lookAhead() {
	if r.forecaster == nil {
		return
	}
	next, after := r.forecaster.Upcoming()
	if next != nil {
		ofTask(after).fetch()
		rt.Expect(&next.G)
	}
}

// fetch asks for the fields that a plain step uses.
func (g *goroutine) fetch() {
	rt.Fetch(unsafe.Pointer(g), unsafe.Offsetof(g.Link))
	rt.Fetch(unsafe.Pointer(&g.Gate), unsafe.Offsetof(g.spawn)-unsafe.Offsetof(g.Gate))
}
