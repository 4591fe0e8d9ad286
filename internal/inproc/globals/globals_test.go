package globals

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// memory is a program's data in its first 8 words, and then a heap of objects of 2 words.
type memory [16]uintptr

func (m *memory) at(i int) uintptr { return uintptr(unsafe.Pointer(&m[i])) }

func (m *memory) heap(address uintptr) (base, size uintptr, hasPointers bool) {
	if address < m.at(8) || address > m.at(15) {
		return 0, 0, false
	}
	return address - (address-m.at(8))%(2*word), 2 * word, address < m.at(14)
}

// program is a global so that it has a fixed address.
var program memory

func TestSumSeesWhatVariablesLeadTo(t *testing.T) {
	m := &program
	layout := Layout{
		Known:     true,
		Variables: []Span{{Offset: 0, Size: 16, Pointers: true}, {Offset: 17, Size: 1}},
		Unnamed:   []Span{{Offset: 32, Size: 24, Pointers: true}},
	}
	// Variable 0 leads to a cycle of two objects, and variable 1 through unnamed data to one with no pointers.
	*m = memory{0: m.at(9), 8: m.at(10), 10: m.at(8), 1: m.at(5), 6: m.at(14), 15: m.at(12)}
	sum := func() uint64 {
		sum, ok := layout.Sum(m.at(0), m.heap)
		require.True(t, ok)
		return sum
	}
	for index, matters := range map[int]bool{
		2: true, 9: true, 11: true, 5: true, 14: true,
		3: false, 4: false, 7: false, 12: false,
	} {
		before := sum()
		m[index] += 1 << 8
		require.Equal(t, matters, sum() != before, "word %d", index)
		m[index] -= 1 << 8
		require.Equal(t, before, sum())
	}
}

func TestSumFailsIfItCannotSeeAll(t *testing.T) {
	_, ok := (&Layout{}).Sum(program.at(0), program.heap)
	require.False(t, ok)
	_, ok = (&Layout{Known: true, Variables: []Span{{Size: 1 << 30}}}).Sum(program.at(0), program.heap)
	require.False(t, ok)
}
