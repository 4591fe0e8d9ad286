package engine

// What earlier runs have left for the collector.
//
// None of it acts during a later run. Forgotten descriptors are closed between runs. The program's own
// finalizers could block, or wake a frozen goroutine, so they are never called, and its weak pointers stay
// good. Only replacing the process frees what those stand for.

import (
	"slices"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
)

var garbage leftGarbage

type leftGarbage struct {
	// open holds the ties of descriptors, of which reachable were no garbage when last looked at.
	open      []*tie
	reachable int
	pinned    []*tie
	// ties counts the program's own, and runs those that have left any.
	ties, runs int
	// certificates holds the latest that crypto/tls has parsed, and parsed counts them all.
	certificates [256]unsafe.Pointer
	parsed       int
}

// keepCertificate keeps one in its weak cache. To parse it again takes other steps than to find it there,
// so a handshake would depend on when the real collector last came by.
func (l *leftGarbage) keepCertificate(certificate unsafe.Pointer) {
	l.certificates[l.parsed%len(l.certificates)] = certificate
	l.parsed++
}

func (l *leftGarbage) take(left *ties) {
	const mostOpen = 32 // a collection is cheaper than the new process that a few more would cost
	before := l.ties
	for _, t := range left.byID {
		if t.owner != callsite.Program {
			l.open = append(l.open, t)
			continue
		}
		l.ties++
		if t.pinned != nil {
			l.pinned = append(l.pinned, t)
		}
	}
	if l.ties > before {
		l.runs++
	}
	if len(l.open) >= l.reachable+max(mostOpen, l.reachable/2) {
		l.closeDescriptors()
	}
}

func (l *leftGarbage) closeDescriptors() {
	abi.Collector.Collect()
	l.open = slices.DeleteFunc(l.open, func(t *tie) bool {
		due := t.due
		if due {
			t.call()
		}
		return due
	})
	l.reachable = len(l.open)
}

// tooMuch reports whether the process should be replaced.
func (l *leftGarbage) tooMuch() bool {
	const mostRuns, mostTies = 250, 2000
	return l.runs >= mostRuns || l.ties >= mostTies
}
