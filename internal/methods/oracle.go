package methods

// Whether calls made one at a time explain a history.
//
// An order explains it if each call returns the same there, and no call comes before one that had
// returned when it began. One at a time, a call that waits is left waiting while the next is made, or
// a Send could never meet its Receive.
//
// A result that differs between two runs of one order comes of the clock, of chance or of the type's own
// goroutines. For that order it then matches anything, or all that has the same loose digest if that did not differ.
//
// A call that was left waiting is fine if it waits at the end of such an order too. If it returns there,
// it has missed its wake-up. Only if no order with it last gives the other results may it stand earlier:
// Waiters() returns 1 only after a Pop has begun to wait.

import "slices"

// pattern is all that the runs of one order have shown.
type pattern struct {
	order order
	// calls is nil until a run has made them all.
	calls []leeway
}

// leeway is what one call has done in the runs of one order.
type leeway struct {
	returns, waits bool
	follows        set
	// results holds what those that returned agree on. A part in which they differ is 0.
	results []digest
}

// oracle knows what a scenario's calls do one at a time.
type oracle struct {
	patterns []pattern
	panics   []string
}

func newOracle(s scenario) *oracle {
	o := &oracle{}
	for _, each := range s.orders() {
		o.patterns = append(o.patterns, pattern{order: each})
	}
	return o
}

// learn takes in the history of one order.
func (o *oracle) learn(h *history) {
	p := &o.patterns[h.order]
	switch {
	case h.panic != "":
		o.panics = append(o.panics, h.panic)
		return
	case h.all(notMade) != 0:
		return
	case p.calls == nil:
		p.calls = make([]leeway, len(h.fates))
	}
	for i, f := range h.fates {
		p.calls[i].widen(f)
	}
}

func (l *leeway) widen(f fate) {
	l.follows |= f.follows
	switch {
	case f.state == waiting:
		l.waits = true
	case !l.returns:
		l.returns, l.results = true, slices.Clone(f.results)
	default:
		for i, d := range f.results {
			if d.exact != l.results[i].exact {
				l.results[i].exact = 0
			}
			if d.loose != l.results[i].loose {
				l.results[i].loose = 0
			}
		}
	}
}

func (o *oracle) explains(h *history) bool {
	if h.panic != "" {
		return slices.Contains(o.panics, h.panic)
	}
	left := h.all(waiting)
	var waitsEarlier, returnsAtEnd bool
	for _, p := range o.patterns {
		if !p.gives(h) {
			continue
		}
		waits, atEnd := p.leaves(left), p.endsWith(left)
		if waits && atEnd {
			return true
		}
		waitsEarlier = waitsEarlier || waits
		returnsAtEnd = returnsAtEnd || atEnd
	}
	return waitsEarlier && !returnsAtEnd
}

// gives reports whether the order agrees with h, but for whether the calls left waiting wait.
func (p *pattern) gives(h *history) bool {
	return slices.EqualFunc(p.calls, h.fates, func(l leeway, f fate) bool {
		return l.follows.holds(f.follows) && (f.state == waiting || l.returns && slices.EqualFunc(l.results, f.results, allows))
	})
}

func allows(agreed, d digest) bool {
	switch {
	case d == digest{} || agreed == digest{}:
		return true
	case agreed.exact == 0 || d.exact == 0:
		return agreed.loose == d.loose
	}
	return agreed.exact == d.exact
}

func (p *pattern) leaves(left set) bool {
	return !slices.ContainsFunc(p.order, func(i int) bool { return left.has(i) && !p.calls[i].waits })
}

func (p *pattern) endsWith(last set) bool {
	first := slices.IndexFunc(p.order, last.has)
	return first < 0 || !slices.ContainsFunc(p.order[first:], func(i int) bool { return !last.has(i) })
}

// candidates returns the indexes of the orders that could come to explain h, if they were run more often.
func (o *oracle) candidates(h *history) (indexes []int) {
	for index, p := range o.patterns {
		var made set
		inTime := true
		for _, i := range p.order {
			inTime = inTime && made.holds(h.fates[i].follows)
			made |= only(i)
		}
		if inTime || h.panic != "" {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// varies reports whether some order leaves a result of a call wholly open.
func (o *oracle) varies(call, result int) bool {
	return slices.ContainsFunc(o.patterns, func(p pattern) bool {
		return p.calls != nil && p.calls[call].returns && p.calls[call].results[result] == digest{}
	})
}

// wavers reports whether some order leaves a part of that result open.
func (o *oracle) wavers(call, result int) bool {
	return slices.ContainsFunc(o.patterns, func(p pattern) bool {
		return p.calls != nil && p.calls[call].returns && p.calls[call].results[result].exact == 0
	})
}

// charge returns as little of an unexplained history as stays unexplained. The less it says, the more
// schedules show it, and the simpler the shortest of them is.
func (o *oracle) charge(h *history, s scenario) *history {
	c := h.clone()
	try := func(change func(*history)) {
		less := c.clone()
		change(less)
		if !o.explains(less) {
			c = less
		}
	}
	forget := func(wanted func(call, result int) bool, lessOf func(digest) digest) {
		for i, f := range h.fates {
			for result := range f.results {
				if wanted(i, result) {
					try(func(less *history) { less.fates[i].results[result] = lessOf(less.fates[i].results[result]) })
				}
			}
		}
	}
	nothing := func(digest) digest { return digest{} }
	// What varies must go first, or no other run would show the charge.
	forget(o.varies, nothing)
	forget(o.wavers, func(d digest) digest { return digest{loose: d.loose} })
	for i := range h.fates {
		for j := range h.fates {
			if !s.prior(i).has(j) {
				try(func(less *history) { less.fates[i].follows &^= only(j) })
			}
		}
	}
	forget(func(int, int) bool { return true }, nothing)
	return c
}
