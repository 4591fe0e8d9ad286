// Package withc mixes cgo and plain files.
package withc

var total = 1

// Double doubles the total.
func Double() { total = twice(total) }
