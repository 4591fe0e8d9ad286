// Package callsite knows the places in a program at which operations happen: what they are called,
// and whether they are scheduling points.
//
// A hook hashes the return addresses on its stack. That is all that a step pays for: the Table turns
// the hash into a Site, which is worked out only the first time.
package callsite

import (
	"strconv"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// A Site is a call stack at which an operation happens.
type Site struct {
	// Hash is that of its addresses, and means nothing in another build.
	Hash uint64
	// Key hashes Name, and Fine the innermost calls with their lines. Both are the same in every build.
	Key  uint64
	Fine uint32
	// Visits is the engine's count of them in the run VisitedIn. BusyIn is the latest run that had many.
	Visits            uint32
	VisitedIn, BusyIn uint64
	// Next is the site that the engine last saw follow it, and probably will again.
	Next *Site
	// Quiet sites lie in library code whose interleavings are of no interest to a test, and whose
	// steps vary with what the process has cached. They are no scheduling points.
	Quiet bool
	// Private says of a quiet site that its order is known not to matter.
	Private bool
	// Proxy says that its caller may only be calling the program's own method value.
	Proxy bool
	Op    abi.Op
	// Innermost is the origin of the frame that gives it its name, and Nearest is that of Near.
	Innermost, Nearest model.Origin
	// Owner is for a site that sets a finalizer or the like.
	Owner Owner
	// Name has no line number, so that recordings survive edits.
	Name string
	// Near is the most interesting of the innermost frames.
	Near  model.Frame
	Stack model.Stack
	// Statement is set for a site that may start goroutines.
	Statement *GoStatement
	// At 192 bytes a site begins at a cache line, and that one has all that a step reads.
	_ [40]byte
}

// GoStatement is a line that starts goroutines, as reached through one chain of callers. A helper's
// go statement may start a janitor for one caller and a worker for another.
type GoStatement struct {
	// Identity differs between chains, and Line only between lines.
	Identity, Line uint64
	// Alive is the engine's count of its goroutines in Run, the latest run that reached it.
	Alive int
	Run   uint64
}

// Table holds the sites that a process has reached.
type Table struct {
	classifier model.Classifier
	// slots is a hash table with linear probing. Its length is a power of two, and it is at most half full.
	slots      []*Site
	count      int
	statements map[uint64]*GoStatement
	// calls holds what is at each return address so far. scratch is Symbolize's.
	calls   map[uintptr][]call
	scratch []call
	// Journal, if set, is told of each site that is added.
	Journal Journal
}

// NewTable returns an empty table.
func NewTable(c model.Classifier) Table {
	return Table{classifier: c, slots: make([]*Site, 1<<10), statements: map[uint64]*GoStatement{}, calls: map[uintptr][]call{}}
}

// golden is 2^64 divided by the golden ratio. Multiplying by it spreads similar numbers apart.
const golden = 0x9e3779b97f4a7c15

// Hash keeps the operations of one stack apart.
func Hash(stackHash uint64, op abi.Op) uint64 { return stackHash + uint64(op)*golden }

// Find returns the site with this Hash, or nil.
func (t *Table) Find(hash uint64) *Site {
	slots, mask := t.slots, t.mask()
	for i := home(hash); ; i++ {
		s := slots[i&mask]
		if s == nil || s.Hash == hash {
			return s
		}
	}
}

// home is the slot at which the search for a hash begins, before the mask is applied.
func home(hash uint64) uint64 { return hash * golden >> 32 }

func (t *Table) mask() uint64 { return uint64(len(t.slots) - 1) }

func (t *Table) insert(s *Site) {
	i := home(s.Hash)
	for t.slots[i&t.mask()] != nil {
		i++
	}
	t.slots[i&t.mask()] = s
}

// Add makes the site of an operation at these return addresses. Find must have missed it.
func (t *Table) Add(hash uint64, pcs []uintptr, op abi.Op) *Site {
	t.Journal.write(hash, pcs, op)
	stack := t.Symbolize(pcs)
	near := stack
	if len(pcs) > abi.SiteDepth {
		near = t.Symbolize(pcs[:abi.SiteDepth])
	}
	s := describe(op, near, t.classifier.Source)
	if op == abi.OpSyscall {
		s = describeSyscall(stack, t.classifier.Source)
	}
	s.Hash = hash
	s.Stack = stack
	s.Nearest = s.Near.Origin
	if op == abi.OpSpawned || op == abi.OpTimer {
		s.Statement = t.statementAt(stack)
	}
	t.count++
	if 2*t.count > len(t.slots) {
		t.grow()
	}
	t.insert(s)
	return s
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]*Site, 2*len(old))
	for _, s := range old {
		if s != nil {
			t.insert(s)
		}
	}
}

func (t *Table) statementAt(stack model.Stack) *GoStatement {
	// Few enough that recursion makes no new chain at every depth.
	const longestChain = 3
	at := stack.Site()
	chain, length := "", 0
	for _, f := range stack {
		if f.Origin == at.Origin && length < longestChain {
			chain += lineOf(f)
			length++
		}
	}
	identity := model.Hash(chain)
	if t.statements[identity] == nil {
		t.statements[identity] = &GoStatement{Identity: identity, Line: model.Hash(lineOf(at))}
	}
	return t.statements[identity]
}

func lineOf(f model.Frame) string { return f.File + ":" + strconv.Itoa(f.Line) + " " }
