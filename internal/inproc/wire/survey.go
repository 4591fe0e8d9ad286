package wire

// Survey asks a run to name the subtests of a test, and not to spend long on them. Once they have taken Steps
// steps or Time, the rest are only named. The zero value asks nothing.
type Survey struct {
	// Of is the test's full name.
	Of    string
	Steps int
	// Time is real, in nanoseconds. A zero sets no limit.
	Time int64
}

// Subtests answers a Survey.
type Subtests struct {
	// Names are full ones. A run that did not return may have missed some.
	Names []string
	// Ran counts the first of them, which were not left out.
	Ran int
	// Slow says that the run passed a limit. LeftOut adds that some did not run, so that it proves nothing.
	Slow, LeftOut bool
}
