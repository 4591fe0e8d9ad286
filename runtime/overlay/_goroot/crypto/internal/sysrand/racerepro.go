package sysrand

import _ "unsafe" // for go:linkname

//go:linkname rrControlled runtime.rrControlled
func rrControlled() bool

//go:linkname rrRand runtime.rrRand
func rrRand() uint64

// rrFill makes keys and nonces repeat with the seed. They are then not secret.
func rrFill(b []byte) bool {
	if !rrControlled() {
		return false
	}
	var bits uint64
	for i := range b {
		if i%8 == 0 {
			bits = rrRand()
		}
		b[i], bits = byte(bits), bits>>8
	}
	return true
}
