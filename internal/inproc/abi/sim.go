package abi

// The part of the boundary that is about simulated hosts.

// Life is one start of a host. All the goroutines that come of it point to the same one.
type Life struct {
	// Host is the host's name. Key differs between any two lives in a process.
	Host, Key string
	// Skew is how far the host's wall clock is ahead, in nanoseconds.
	Skew int64
	// MidLine says that what it last printed did not end its line.
	MidLine bool
}

// Sim is what packages sim and sched reach through the hooked package testing. Like API it is an alias, made of
// nothing that has a name, so that this package and its copy in the Go distribution mean the same type.
type Sim = struct {
	// Do carries out a command, after a scheduling point. A problem is a misuse, in words for the user.
	Do    func(c Command) (reply Reply, problem string)
	Maybe func(name string) bool
}

// Command is one call of package sim.
type Command = struct {
	Verb string
	// Cluster is the Number in the reply to VerbNew.
	Cluster int
	Hosts   []string
	// Main is for VerbHost, Amount for VerbSkew and VerbCalm, and Threats for VerbChaos.
	Main    func()
	Amount  int64
	Threats []Threat
}

// Threat lets faults of one kind strike some hosts, or all if it names none.
type Threat = struct {
	Kind  uint8
	Hosts []string
}

// Reply answers a Command.
type Reply = struct {
	// Number identifies a new cluster or a new chaos.
	Number int
	// IP answers VerbAddress, and Dir VerbHost.
	IP  [4]byte
	Dir string
}

// The verbs.
const (
	VerbNew       = "New"
	VerbEnd       = "End"
	VerbAddress   = "Addr"
	VerbHost      = "Host"
	VerbKill      = "Kill"
	VerbPowerOff  = "PowerOff"
	VerbRestart   = "Restart"
	VerbPause     = "Pause"
	VerbResume    = "Resume"
	VerbSkew      = "SkewClock"
	VerbPartition = "Partition"
	VerbCut       = "Cut"
	VerbHeal      = "Heal"
	VerbChaos     = "Chaos"
	VerbCalm      = "calm"
)
