// Package globals tells whether a run has changed what the program's package-level variables hold.
//
// It sums up their memory and all that they lead to. It knows no types, and takes any word for a pointer
// that could be one. So it may see a change where none matters, which only costs speed.
//
// In `var ids = map[string]int{}`, the variable itself never changes. A new entry shows in the memory of
// the map, two pointers further on.
package globals

import (
	"slices"
	"unsafe"
)

// Layout says where the variables are, relative to the start of the program's data.
type Layout struct {
	// Known is false if the binary does not say.
	Known bool
	// Variables are those of packages outside the standard library.
	Variables []Span
	// Unnamed lists, in order, the memory that no symbol names. It holds the values of declarations such as
	// `var s = &T{}`, and counts only where a pointer leads into it.
	Unnamed []Span
}

// Span is a stretch of memory.
type Span struct {
	Offset, Size int64
	// Pointers says that it may hold some.
	Pointers bool
}

// Heap returns the allocation that contains an address, or a size of 0.
type Heap func(address uintptr) (base, size uintptr, hasPointers bool)

// mostWords bounds a sum to about a millisecond.
const mostWords = 1 << 18

const word = unsafe.Sizeof(uintptr(0))

type block struct {
	start, size uintptr
	pointers    bool
}

type walk struct {
	layout *Layout
	data   uintptr
	heap   Heap
	seen   map[uintptr]bool
	todo   []block
}

// Sum hashes the variables of a program whose data starts at that address. It fails if it cannot see them all.
func (l *Layout) Sum(data uintptr, heap Heap) (sum uint64, ok bool) {
	w := walk{layout: l, data: data, heap: heap, seen: map[uintptr]bool{}}
	for _, v := range l.Variables {
		w.todo = append(w.todo, block{data + uintptr(v.Offset), uintptr(v.Size), v.Pointers})
	}
	left := mostWords
	for len(w.todo) > 0 {
		b := w.todo[len(w.todo)-1]
		w.todo = w.todo[:len(w.todo)-1]
		left -= 1 + int(b.size/word)
		if left < 0 {
			return 0, false
		}
		sum = w.add(sum, b)
	}
	return sum, l.Known
}

//go:nocheckptr
func (w *walk) add(sum uint64, b block) uint64 {
	for at, end := b.start, b.start+b.size; at < end; {
		value, size := uintptr(*(*byte)(unsafe.Add(nil, at))), uintptr(1)
		if at%word == 0 && at+word <= end {
			value, size = *(*uintptr)(unsafe.Add(nil, at)), word
		}
		if b.pointers && size == word {
			w.follow(value)
		}
		sum = (sum ^ uint64(value)) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
		at += size
	}
	return sum
}

func (w *walk) follow(address uintptr) {
	var b block
	b.start, b.size, b.pointers = w.heap(address)
	if b.size == 0 {
		b = w.unnamed(address)
	}
	if b.size > 0 && !w.seen[b.start] {
		w.seen[b.start] = true
		w.todo = append(w.todo, b)
	}
}

// unnamed returns the memory from an address up to the next symbol, since nothing says where its value ends.
func (w *walk) unnamed(address uintptr) block {
	offset := int64(address - w.data)
	i, inside := slices.BinarySearchFunc(w.layout.Unnamed, offset, func(s Span, offset int64) int {
		switch {
		case s.Offset > offset:
			return 1
		case s.Offset+s.Size <= offset:
			return -1
		}
		return 0
	})
	if !inside {
		return block{}
	}
	s := w.layout.Unnamed[i]
	return block{address, uintptr(s.Offset + s.Size - offset), s.Pointers}
}
