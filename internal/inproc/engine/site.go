package engine

import (
	"runtime"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

type site = callsite.Site

var (
	sites callsite.Table
	// nowhere is the site of a goroutine that has not started.
	nowhere = &site{}
)

// capturedSite returns the site of the stack that was captured last.
func capturedSite(op abi.Op) *site {
	hash := callsite.Hash(abi.Captured.Hash, op)
	if s := sites.Find(hash); s != nil {
		return s
	}
	return sites.Add(hash, abi.Captured.PCs[:abi.Captured.Depth], op)
}

// stackOf returns the whole stack of a goroutine that is not running.
func stackOf(g *goroutine) model.Stack {
	if g.status == ended || g.Op == abi.OpStart {
		return g.site.Stack
	}
	captured := rt.BlockedStack(&g.G)
	if !captured {
		return g.site.Stack
	}
	return capturedSite(abi.OpResume).Stack
}

// ownStack is the stack of the calling goroutine. Unlike frame pointers, it is exact across a fault.
func ownStack() model.Stack {
	pcs := make([]uintptr, 2*abi.FullDepth)
	return sites.Symbolize(pcs[:runtime.Callers(1, pcs)])
}

// fullStackOf is stackOf to the depth of a trace, whatever the run's own. It leaves abi.Captured as it was.
func fullStackOf(g *goroutine) model.Stack {
	captured, depth := abi.Captured, shared.StackDepth
	shared.StackDepth = abi.FullDepth
	stack := stackOf(g)
	abi.Captured, shared.StackDepth = captured, depth
	return stack
}

// placeOf returns the line that a reason about s should point at. A site has only the nearest few frames,
// which may all be a library's. The user's line is then sought further out, in the goroutine that is there.
func placeOf(s *site) model.Frame {
	near := s.Stack.Site()
	if near.Origin == model.User || near.File == "" {
		return near
	}
	if stack := ownStack(); slices.Contains(stack, near) {
		return lineOf(r.last, stack)
	}
	for _, g := range r.all {
		if g.site == s && g.status != ended {
			return lineOf(g, fullStackOf(g))
		}
	}
	return near
}

// lineOf returns the user's line on g's stack, or else the one that has asked for its work.
func lineOf(g *goroutine, stack model.Stack) model.Frame {
	at := stack.Site()
	if g == nil || at.Origin == model.User {
		return at
	}
	return model.Stack{at, sites.Symbolize(g.cleanup).Site(), g.spawn.Stack.Site()}.Site()
}

// busyLine says where an unfinished run is. The test's own goroutine may only be waiting for its subtests.
func (r *run) busyLine() model.Frame {
	var best model.Frame
	for _, g := range slices.Concat(goroutines{r.root, r.last}, r.all) {
		if g != nil && g.status != ended && !g.resident && best.Origin < model.User {
			best = model.Stack{best, fullStackOf(g).Site()}.Site()
		}
	}
	return best
}
