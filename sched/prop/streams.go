package prop

// Rapid can draw from given bytes, which is how an input reaches a worker, but does not say which bytes
// a draw came from, and takes its seed only from a global flag. So this file reaches into its fields.

import (
	"encoding/binary"
	"errors"
	"flag"
	"math/rand/v2"
	"reflect"

	"pgregory.net/rapid"
)

var errLayout = errors.New("this version of pgregory.net/rapid is not one that package prop can read; v1.3.0 is")

// streams follows the bit streams of one rapid.Check.
type streams struct {
	seed uint64
	// numbers counts the inputs by rapid's own generator state, which it returns to for a failure.
	numbers map[[4]uint64]uint64
}

// field returns a struct's field as a value that can be set, or the zero Value.
func field(parent reflect.Value, name string, kind reflect.Kind) reflect.Value {
	if parent.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	f := parent.FieldByName(name)
	if f.Kind() != kind {
		return reflect.Value{}
	}
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

func words(parent reflect.Value, name string) *[]uint64 {
	if f := field(parent, name, reflect.Slice); f.IsValid() {
		list, _ := reflect.TypeAssert[*[]uint64](f.Addr()) // nil for another type
		return list
	}
	return nil
}

// watch is called before any draw from t. The function that it returns gives the bytes drawn since.
func (s *streams) watch(t *rapid.T) (drawn func() []byte, err error) {
	holder := field(reflect.ValueOf(t).Elem(), "s", reflect.Interface)
	if !holder.IsValid() || holder.Elem().Kind() != reflect.Pointer {
		return nil, errLayout
	}
	stream := holder.Elem().Elem()
	if left := words(stream, "buf"); left != nil {
		all := *left
		return func() []byte { return encode(all[:len(all)-len(*left)]) }, nil
	}
	data, groups, keep := words(stream, "data"), field(stream, "groups", reflect.Slice), field(stream, "persist", reflect.Bool)
	if data == nil || !groups.IsValid() || !keep.IsValid() {
		return nil, errLayout
	}
	*data = nil
	groups.SetZero()
	keep.SetBool(true)
	return func() []byte { return encode(*data) }, s.reseed(field(stream, "ctx", reflect.Struct))
}

// reseed makes the inputs follow from the search's seed, unless -rapid.seed is given.
func (s *streams) reseed(generator reflect.Value) error {
	if f := flag.Lookup("rapid.seed"); f != nil && f.Value.String() != "0" {
		return nil
	}
	var state [4]uint64
	var parts [4]reflect.Value
	for i, name := range []string{"a", "b", "c", "d"} {
		if parts[i] = field(generator, name, reflect.Uint64); !parts[i].IsValid() {
			return errLayout
		}
		state[i] = parts[i].Uint()
	}
	if s.numbers == nil {
		s.numbers = map[[4]uint64]uint64{}
	}
	if s.numbers[state] == 0 {
		s.numbers[state] = uint64(len(s.numbers)) + 1
	}
	source := rand.NewPCG(s.seed, s.numbers[state])
	for _, part := range parts {
		part.SetUint(source.Uint64())
	}
	return nil
}

func encode(words []uint64) []byte {
	input := []byte{}
	for _, word := range words {
		input = binary.LittleEndian.AppendUint64(input, word)
	}
	return input
}
