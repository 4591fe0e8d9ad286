// Package offspring finds the processes that descend from a test binary, so that none outlives it.
//
// A child can leave its group and its session, clear its environment, close every descriptor and lose its
// parent. But it keeps its resource limits, and Linux has one that has had no effect since 2.4: that on file
// locks. So a test binary sets that limit to its Mark, a random number, and whatever has the same is its own.
// Other systems have no such limit, and find nothing.
package offspring

import (
	"os"
	"strconv"
	"time"
)

// Variable names the environment variable that gives a test binary its Mark.
const Variable = "RACEREPRO_WORKER_MARK"

// A Mark is even. The next odd number is for the processes that runs start, as opposed to TestMain.
type Mark uint64

// NewMark returns one that is far from any limit that a person would set.
func NewMark(random uint64) Mark { return Mark(1<<62 | random>>3<<1) }

func (m Mark) String() string { return strconv.FormatUint(uint64(m), 10) }

// own is this process's mark, or 0.
var own Mark

// Adopt marks this process, given the value of Variable.
func Adopt(value string) {
	m, err := strconv.ParseUint(value, 10, 64)
	if err == nil && setMark(Mark(m)) {
		own = Mark(m)
	}
}

// NextGeneration sets the children to come apart from those so far.
func NextGeneration() {
	if own != 0 && setMark(own|1) {
		own |= 1
	}
}

// AnyLeft reports whether a process of the current generation may still be there, be it a zombie.
func AnyLeft() bool {
	if own == 0 {
		return true
	}
	for _, pid := range others() {
		if markOf(pid) == own {
			return true
		}
	}
	return false
}

// End kills the processes of both generations, given the id of the test binary, and when that was started.
func (m Mark) End(ancestor int, began time.Time) {
	killed := map[int]bool{}
	// One may start another before it dies.
	for more := true; more; {
		more = false
		for _, pid := range mayDescend(ancestor, began) {
			if !killed[pid] && markOf(pid)&^1 == m {
				killed[pid] = true
				more = true
				m.kill(pid)
			}
		}
	}
}

// mayDescend lists the processes that may descend from one. Listing them all costs a tenth as much as a
// short test's whole process. But ids are given out in order, and cannot come round again in a moment.
func mayDescend(ancestor int, began time.Time) []int {
	const moment, few = 100 * time.Millisecond, 200
	latest := latestID()
	if time.Since(began) > moment || latest < ancestor || latest > ancestor+few {
		return others()
	}
	var pids []int
	for pid := ancestor + 1; pid <= latest; pid++ {
		pids = append(pids, pid)
	}
	return pids
}

func (m Mark) kill(pid int) {
	p, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	// From here on, a new process with the same number is safe.
	if markOf(pid)&^1 == m {
		_ = p.Kill() // it may have exited meanwhile
	}
	_ = p.Release()
}
