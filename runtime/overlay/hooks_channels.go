package overlay

// channelRewrites spare a worker's channels the atomic instructions that only several Ps need. See racerepro_alone.go.
var channelRewrites = []rewrite{
	{"runtime", "chan.go", `\block\(&c\.lock\)`, lockChannel},
	{"runtime", "select.go", `\block\(&c\.lock\)`, lockChannel},
	{"runtime", "chan.go", `\bunlock\((&c\.lock|\(\*mutex\)\(chanLock\))\)`, unlockChannel},
	{"runtime", "select.go", `\bunlock\((&(?:last)?c\.lock)\)`, unlockChannel},
	{"runtime", "chan.go", `gp\.parkingOnChan\.Store\(true\)`, "if !rrAlone() { $0 }"},
	{"runtime", "chan.go", `gopark\(chanparkcommit, .*`, "if rrParksAlone(gp) { rrPark(gp, reason) } else { $0 }"},
}

// These are rrLockChan and rrUnlockChan written out, since the compiler would not inline those.
const (
	lockChannel   = "if mp := acquirem(); !rrAlone() { $0; releasem(mp) }"
	unlockChannel = "if rrAlone() { releasem(getg().m) } else { $0 }"
)
