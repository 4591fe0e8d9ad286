package bridge

import (
	"testing"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Sim holds the hosts and faults of a run. Call its functions only if InRun. They are nil if an older
// racerepro has built the binary.
var Sim = func() abi.Sim {
	if t, ok := testing.TB((*testing.T)(nil)).(interface{ RacereproSim() abi.Sim }); ok {
		return t.RacereproSim()
	}
	return abi.Sim{}
}()
