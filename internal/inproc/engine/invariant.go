package engine

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

type invariant struct {
	name      string
	check     func() error
	declared  model.Stack
	completed bool
}

// invariantFailed is the panic value that leaves an invariant which has failed the test itself.
type invariantFailed struct{}

// borrowed lists the locks that the invariant being checked has taken.
var borrowed []borrowedLock

type borrowedLock struct {
	object unsafe.Pointer
	op     abi.Op
}

func (r *run) checkInvariants() {
	e := &r.ending
	if len(r.invariants) == 0 || r.checkedAt == r.steps || e.failed || e.returned && r.steps > e.returnStep {
		return
	}
	r.checkedAt = r.steps
	for i := range r.invariants {
		inv := &r.invariants[i]
		completed, problem := evaluate(inv.check)
		inv.completed = inv.completed || completed
		if problem != "" {
			r.violate(inv, fmt.Sprintf("invariant %q does not hold: %s", inv.name, problem))
			return
		}
	}
}

func (r *run) violate(inv *invariant, message string) {
	f := finding.Finding{Kind: finding.Assertion, Message: message, Parties: []finding.Party{r.last.party(finding.Fails, r.lastSite.stack)}}
	f.Functions = []string{"invariant " + inv.name}
	if len(r.lastSite.stack) == 0 {
		f.Parties[0].Stack = inv.declared
	}
	r.fail(f)
}

func (r *run) concludeInvariants() {
	for i := range r.invariants {
		if inv := &r.invariants[i]; !inv.completed {
			r.lastSite = nowhere
			r.violate(inv, fmt.Sprintf("invariant %q was never checked: it would have blocked after every step", inv.name))
		}
	}
}

// evaluate calls check on the driver, with the hooks acting but the race detector still blind.
func evaluate(check func() error) (completed bool, problem string) {
	hidden := driver.Off
	driver.Checking, driver.Off, driver.Quiet = true, 0, 0
	defer func() {
		driver.Checking, driver.Off, driver.Quiet = false, hidden, 0
		switch value := recover().(type) {
		case nil, abi.WouldBlock, invariantFailed:
		default:
			problem = fmt.Sprint("panic: ", value)
		}
		giveBack()
	}()
	if err := check(); err != nil {
		return true, err.Error()
	}
	return true, ""
}

func giveBack() {
	for _, b := range slices.Backward(borrowed) {
		switch b.op {
		case abi.OpLock, abi.OpTryLock:
			(*sync.Mutex)(b.object).Unlock()
		case abi.OpWriteLock, abi.OpTryWriteLock:
			(*sync.RWMutex)(b.object).Unlock()
		default:
			(*sync.RWMutex)(b.object).RUnlock()
		}
	}
	borrowed = borrowed[:0]
}

// checkingPoint stands in for a scheduling point inside an invariant. It returns nil if the
// operation would block.
func checkingPoint(g *goroutine) *abi.G {
	switch g.Op {
	case abi.OpLock, abi.OpWriteLock, abi.OpReadLock, abi.OpOnce:
		if !available(g.Op, g.Sync) {
			return nil
		}
		fallthrough
	case abi.OpTryLock, abi.OpTryWriteLock, abi.OpTryReadLock:
		if g.Op != abi.OpOnce && available(g.Op, g.Sync) {
			borrowed = append(borrowed, borrowedLock{g.Sync, g.Op})
		}
	case abi.OpUnlock, abi.OpWriteUnlock, abi.OpReadUnlock:
		if i := slices.IndexFunc(borrowed, func(b borrowedLock) bool { return b.object == g.Sync }); i >= 0 {
			borrowed = slices.Delete(borrowed, i, i+1)
		}
	case abi.OpGroupWait:
		if counter := *(*uint64)(g.Sync) >> 32; counter != 0 {
			return nil
		}
	case abi.OpCondWait, abi.OpSleep, abi.OpSemaphore, abi.OpNet:
		return nil
	}
	return &g.G
}
