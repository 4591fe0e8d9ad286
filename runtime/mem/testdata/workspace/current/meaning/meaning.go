// Package meaning has tests that must pass both as written and instrumented.
package meaning

import _ "embed"

//go:embed greeting.txt
var greeting string

// Greeting returns the embedded file.
//
//go:noinline
func Greeting() string { return greeting }

// Counter promotes a field through a pointer that other packages cannot name.
type Counter struct{ *state }

type state struct{ N int }

func (s *state) Add() { s.N++ }

// NewCounter returns a Counter at zero.
func NewCounter() *Counter { return &Counter{&state{}} }
