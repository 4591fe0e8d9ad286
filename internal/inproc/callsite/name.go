package callsite

// What a site is called. Recordings and seed tokens hold the results, so they must never change.
//
// A site is named after the innermost frame that does more than carry out the operation. Under
//
//	sync.(*Mutex).Lock   mutex.go:46
//	(*Pool).Close.func1  pool.go:71
//	TestClose            pool_test.go:20
//
// its name is "pool.go:(*Pool).Close". Only the nearest abi.SiteDepth physical frames count, so that
// a traced run, which captures more, comes to the same names.

import (
	"path"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// fineDepth is how many frames Site.Fine covers. That tells apart the callers of a small helper.
const fineDepth = 3

// describe returns a site with all that follows from its nearest frames. source is GOROOT/src.
func describe(op abi.Op, near model.Stack, source string) *Site {
	s := &Site{Op: op, Near: near.Site()}
	callers := callersOf(op, near, source)
	s.Fine = fineHash(op, callers)
	if len(callers) == 0 {
		return s
	}
	first := callers[0]
	s.Name = nameOf(first)
	s.Key = model.Hash(s.Name)
	s.Innermost = first.Origin
	s.Owner = ownerOf(first, source)
	_, usersOnly := carriers(op)
	s.Quiet = classify(first, source) != loud && !alwaysLoud(op) || usersOnly && first.Origin == model.Standard
	// In t.Cleanup(wg.Wait), package testing is the caller of what is the program's own operation.
	// Its own lock there is an RWMutex.
	if first.Func == "(*common).Cleanup.func" && op != abi.OpWriteLock && op != abi.OpWriteUnlock && abi.Shared.Rules >= abi.Rules2 {
		s.Quiet = false
	}
	s.Proxy = first.Func == "(*common).Cleanup.func" || first.Func == "Value.call"
	s.Private = s.Quiet && onlyCaches(op, first, source)
	return s
}

func nameOf(f model.Frame) string { return path.Base(f.File) + ":" + model.Enclosing(f.Func) }

// callersOf returns up to fineDepth frames, without those that only carry out op for another.
func callersOf(op abi.Op, stack model.Stack, source string) model.Stack {
	callers := make(model.Stack, 0, fineDepth)
	carrying, usersOnly := carriers(op)
	for _, f := range stack {
		class := classify(f, source)
		carries := class == passThrough && !isLocking(op)
		if usersOnly {
			pkg, _ := standardPackage(f, source)
			carries = slices.Contains(carrying, pkg)
		}
		if class != transparent && (!carries || len(callers) > 0) {
			callers = append(callers, f)
		}
		if len(callers) == fineDepth {
			break
		}
	}
	return callers
}

func fineHash(op abi.Op, frames model.Stack) uint32 {
	h := uint64(op)
	for _, f := range frames {
		h = h*31 + model.Hash(path.Base(f.File)) + uint64(f.Line)
	}
	return uint32(h ^ h>>32)
}
