package testing

import (
	rrabi "internal/racerepro/abi"
	"internal/racerepro/engine"
)

// RacereproSim gives packages sim and sched the hosts and faults of a run.
func (*T) RacereproSim() rrabi.Sim { return engine.Sim }
