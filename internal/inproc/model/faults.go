package model

// FaultKind says what a fault does to hosts or to the links between them.
type FaultKind uint8

// The kinds of fault, and of recovery from one.
const (
	FaultOther FaultKind = iota // over at once, as a failed write is
	FaultDown                   // Hosts are killed, or lose power
	FaultPause                  // Hosts stand still
	FaultUp                     // Hosts restart or resume
	FaultCut                    // Hosts cannot reach Others, or any other host if that is empty
	FaultHeal                   // the cut with these Hosts and Others is mended, or every cut if both are empty
)

// Fault is something that befalls a run, or the recovery from that.
type Fault struct {
	// Step is the step in or after which it happened.
	Step          int
	Kind          FaultKind
	Hosts, Others []string
	// What says it in the user's words, as in "power cut on db". Detail may add "lost: the last 512 bytes of log".
	What, Detail string
	// At is the line that asked for it, if that makes no step.
	At Frame
	// Injected says that the search chose it. Otherwise the test called for it, or it had run its course.
	Injected bool
}

// Message is data that went from one host to another.
type Message struct {
	Sent, Received int
	Text           string
}
