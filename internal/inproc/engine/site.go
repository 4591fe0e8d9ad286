package engine

import (
	"runtime"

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

// siteOf returns the site of the stack that was captured last, which is g's.
func siteOf(g *goroutine, op abi.Op) *site {
	hash := callsite.Hash(abi.Captured.Hash, op)
	if g.site.Hash == hash { // a loop with one operation
		return g.site
	}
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
	return siteOf(g, abi.OpResume).Stack
}

// ownStack is the stack of the calling goroutine. Unlike frame pointers, it is exact across a fault.
func ownStack() model.Stack {
	pcs := make([]uintptr, 2*abi.FullDepth)
	return sites.Symbolize(pcs[:runtime.Callers(1, pcs)])
}
