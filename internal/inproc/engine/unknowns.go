package engine

// What a run does that a search cannot vary, or cannot list.
//
// Coverage is claimed by an allow-list. Each scheduling point has a footprint, and each choice a number
// of alternatives. Whatever else could make two schedules end differently ends up here, with its line:
//
//   - Unlisted: a search samples the alternatives, but cannot try them all. It then claims no coverage.
//   - Unvaried: it does not even sample them. Any search then says so in a note.
//
// For example, a goroutine's last step and its exit are one step. No schedule lets runtime.NumGoroutine
// come in between, although Go would.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// unknowns holds the events of a run that matter only if something else happens.
type unknowns struct {
	// ifConcurrent is the first that does if the run has several goroutines.
	ifConcurrent model.Remark
	// weigher is the last goroutine in which the user's own code has measured memory.
	weigher *goroutine
}

func remarkAt(text string, s *site) model.Remark { return model.Remark{Text: text, At: placeOf(s)} }

// unlist notes alternatives that cannot be listed. The first reason stands.
func (r *run) unlist(what string, at *site) {
	if r.listing && r.outcome.Unlisted.Text == "" {
		r.outcome.Unlisted = remarkAt(what, at)
	}
}

func (r *run) unvaried(what string, at *site) {
	if r.outcome.Unvaried.Text == "" {
		r.outcome.Unvaried = remarkAt(what, at)
	}
}

func (r *run) inexact(why string, at *site) {
	if r.outcome.Inexact.Text == "" {
		r.outcome.Inexact = remarkAt(why, at)
	}
}

// meets is told of an event by the hook that saw it.
func meets(at *abi.G, kind abi.Unknown) {
	g := of(at)
	// The standard library has pools only for its own ends, and sorts most maps that it walks.
	call, walk := func() *site { return capturedSite(abi.OpPool) }, func() *site { return capturedSite(choiceOps) }
	switch kind {
	case abi.CountsGoroutines:
		r.unknowns.ifShared("how soon a goroutine that is ending drops out of a count or a dump of them", call())
	case abi.SetsProcs:
		r.unknowns.ifShared("the order of a change to GOMAXPROCS and other goroutines' steps", call())
	case abi.TiesInBubble:
		r.unlist("whether a goroutine runs between two tied timers of a synctest bubble", call())
	case abi.ManyPooled:
		r.unlist("which of many pooled items Get returns", g.site)
	case abi.ManyNewKeys:
		r.unlist("which of the keys added to a large map its walk visits", walk())
	case abi.ManyCuts:
		r.unlist("where a long TCP read is split", g.site)
	case abi.SharesPort:
		r.unvaried("which of the sockets that share a port gets a connection or a datagram", call())
	case abi.CountsMemory, abi.CountsAllocations:
		// A library that reads the statistics only passes them on.
		if (kind == abi.CountsAllocations || call().Innermost == model.User) && shared.Rules >= abi.Rules3 {
			r.unknowns.weigher = g
		}
	case abi.WalksRawMap:
		if s := walk(); !s.Private {
			r.inexact("it walks a huge map, or one with a NaN as a key, in an order that is not recorded", s)
		}
	}
}

func (u *unknowns) ifShared(what string, at *site) {
	if u.ifConcurrent.Text == "" {
		u.ifConcurrent = remarkAt(what, at)
	}
}

func (r *run) concludeUnknowns(o *wire.Outcome) {
	if o.Unvaried.Text == "" && r.births > 1 {
		o.Unvaried = r.unknowns.ifConcurrent
	}
	if !r.listing {
		return
	}
	if shared.UsedRandom {
		r.unlist("random numbers", nowhere)
	}
	if o.Returned && r.anyCanRun() {
		r.unlist("what goroutines do that keep running after the test", nowhere)
	}
	switch {
	case o.Inexact.Text != "":
		o.Unlisted = o.Inexact
	case o.Unvaried.Text != "":
		o.Unlisted = o.Unvaried
	}
}
