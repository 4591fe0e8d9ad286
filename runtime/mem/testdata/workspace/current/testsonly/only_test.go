package main

import "testing"

var runs int

func TestOnly(*testing.T) { runs++ }
