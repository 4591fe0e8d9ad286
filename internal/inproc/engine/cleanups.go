package engine

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// HostsCleanup is given the argument of t.Cleanup. One that a host adds is dropped if the host dies, as a
// deferred call is: it would close descriptors that are another's by then, or wait for dead goroutines.
// Those of package testing itself, such as the one that undoes t.Setenv, always run.
func HostsCleanup(f func()) func() {
	g := enter()
	if g == nil {
		return f
	}
	defer rt.Show()
	h, life := g.host, g.Life
	if h == nil || cleanupsCaller().Origin < model.Dependency {
		return f
	}
	return func() {
		alive := false
		within(func(*goroutine) { alive = h.life == life && h.State == hosts.Up })
		if alive {
			f()
		}
	}
}

func cleanupsCaller() model.Frame {
	stack := ownStack()
	at := slices.IndexFunc(stack, func(f model.Frame) bool { return f.Func == "(*common).Cleanup" })
	return stack[min(at+1, len(stack)-1)]
}
