package engine

// Where goroutines meet with no scheduling point: in C, inside a quiet library, or off Linux in the kernel.
//
// Steps that meet so might not commute, and no footprint shows it. One goroutine alone can do no harm
// there. Two that each call into C can, as far as the engine knows, and so can two that take the
// lock of one text/template.

import (
	"cmp"
	"runtime"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// meetings is the observer that looks for those.
type meetings struct {
	unconcerned
	run     *run
	objects map[uintptr]*objectUsers
	// callerID is that of the first goroutine to have called the kernel or C, or none.
	callerID int
}

// objectUsers is what is known of those that have used one object.
type objectUsers struct {
	// first is the ID of the first, and several says that there has been another.
	first            int
	several, changed bool
	// loud is the site of a use that was a scheduling point, and quiet of one that was not.
	loud, quiet *site
}

func newMeetings(run *run) *meetings {
	shared.WatchesSyscalls, abi.Syscall.Depth = revised(), 0
	return &meetings{run: run, objects: map[uintptr]*objectUsers{}, callerID: none}
}

func (m *meetings) stepping(g *goroutine) {
	if g.Op != abi.OpStart && g.Op != abi.OpResume {
		m.use(g, g.site)
	}
}

func (m *meetings) passed(g *goroutine, at *site) {
	if at.Op < choiceOps {
		m.use(g, at)
	} else if !at.Private {
		m.run.unlist("a choice inside the standard library", at)
	}
}

func (m *meetings) use(g *goroutine, at *site) {
	users := m.objects[g.Object]
	if users == nil {
		if g.Object == 0 || len(m.objects) == mostObjects {
			return
		}
		users = &objectUsers{first: g.ID}
		m.objects[g.Object] = users
	}
	users.several = users.several || users.first != g.ID
	users.changed = users.changed || !onlyLooks[g.Op]
	if !at.Quiet {
		users.loud = at
	} else if users.quiet == nil || !at.Private {
		users.quiet = at
	}
	// A library's private lock is the program's own if the program uses it too, as in t.Cleanup(rw.Unlock).
	if users.several && users.changed && users.quiet != nil && (users.loud != nil && users.quiet.Proxy || !users.quiet.Private) {
		m.run.unvaried("the order in which goroutines use what the standard library guards with its own locks", cmp.Or(users.loud, at))
	}
}

// onlyLooks lists the operations of which any number commute. A Once is done for all but the first.
var onlyLooks = [abi.OpCount]bool{
	abi.OpLoad: true, abi.OpMapLoad: true, abi.OpLen: true, abi.OpReadLock: true, abi.OpReadUnlock: true, abi.OpOnce: true, abi.OpOnceDone: true,
}

func (m *meetings) stepped(g *goroutine) {
	call := &abi.Syscall
	if call.Depth == 0 {
		return
	}
	if m.callerID == none {
		m.callerID = g.ID
	}
	if m.callerID != g.ID {
		what := "the order of calls into C from several goroutines"
		if runtime.GOOS != "linux" {
			what = "the order of system calls, or calls into C, from several goroutines"
		}
		m.run.unvaried(what, &site{Stack: sites.Symbolize(call.PCs[:call.Depth])})
		shared.WatchesSyscalls = false
	}
	call.Depth = 0
}
