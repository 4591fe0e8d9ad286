package hosts

// Fault is a kind of fault.
type Fault uint8

// The kinds. Recordings and package sim hold these numbers, so new ones go at the end.
const (
	Kill Fault = iota
	PowerCut
	Pause
	Partition
	Delay
	Reset
	Split
	Drop
	DiskError
	Maybe // sched.Maybe
	Skew  // only a test itself brings it about
	FaultCount
)

// faultNames are in recordings and JSON results, so they never change.
var faultNames = [FaultCount]string{
	Kill: "kill", PowerCut: "power cut", Pause: "pause", Partition: "partition", Delay: "delay", Reset: "reset",
	Split: "split", Drop: "drop", DiskError: "disk error", Maybe: "maybe", Skew: "clock skew",
}

func (f Fault) String() string { return faultNames[f] }

// Lengths are how long a fault may last, in nanoseconds: from 1 ms to 10 s.
var Lengths = [...]int64{1e6, 2e6, 5e6, 10e6, 20e6, 50e6, 100e6, 200e6, 500e6, 1e9, 2e9, 5e9, 10e9}
