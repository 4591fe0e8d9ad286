package callsite

import "github.com/racerepro/racerepro/internal/inproc/abi"

// A Journal lists the sites that were added to one table, so that another of the same program can have them
// ready. It holds no pointers, and can lie in memory that two processes share.
//
// Its first word counts the words in use after it. An entry is a hash, an operation, a depth and that many addresses.
type Journal []uintptr

const entryHead = 3

// write leaves out a site for which there is no room.
func (j Journal) write(hash uint64, pcs []uintptr, op abi.Op) {
	if len(j) == 0 {
		return
	}
	if free := j[1+j[0]:]; len(free) >= entryHead+len(pcs) {
		free[0], free[1], free[2] = uintptr(hash), uintptr(op), uintptr(len(pcs))
		j[0] += uintptr(entryHead + copy(free[entryHead:], pcs))
	}
}

// Learn adds the sites of a journal, and empties it. It must not be the table's own.
func (t *Table) Learn(j Journal) {
	for rest := j[1 : 1+j[0]]; len(rest) > 0; {
		hash, op, end := uint64(rest[0]), abi.Op(rest[1]), entryHead+rest[2]
		if t.Find(hash) == nil {
			t.Add(hash, rest[entryHead:end], op)
		}
		rest = rest[end:]
	}
	j[0] = 0
}
