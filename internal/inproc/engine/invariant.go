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

// invariants are those that a run has declared.
type invariants struct {
	list []invariant
	// checkedAt is the last step that they have seen.
	checkedAt int
}

func (all *invariants) end() {
	clear(all.list)
	*all = invariants{list: all.list[:0]}
}

// check evaluates each, once after every step up to the test's last.
func (all *invariants) check(run *run) {
	j := &run.judge
	if all.checkedAt == run.steps || j.failed || j.returned && run.steps > j.returnedAt.steps {
		return
	}
	all.checkedAt = run.steps
	for i := range all.list {
		inv := &all.list[i]
		completed, problem := evaluate(inv.check)
		inv.completed = inv.completed || completed
		if problem != "" {
			j.violation(inv, run.lastSite.Stack, "does not hold: "+problem)
			return
		}
	}
}

func (all *invariants) conclude(run *run) {
	for i := range all.list {
		inv := &all.list[i]
		if !inv.completed {
			run.judge.violation(inv, nil, "was never checked: it would have blocked after every step")
		}
	}
}

// violation blames the step with this stack, or else the invariant's declaration.
func (j *judge) violation(inv *invariant, stack model.Stack, problem string) {
	if len(stack) == 0 {
		stack = inv.declared
	}
	j.fail(finding.Finding{
		Kind: finding.Assertion, Message: fmt.Sprintf("invariant %q %s", inv.name, problem),
		Functions: []string{finding.InvariantPrefix + inv.name}, Parties: []finding.Party{j.party(j.run.last, finding.Fails, stack)},
	})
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
