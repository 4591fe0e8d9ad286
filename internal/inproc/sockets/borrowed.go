package sockets

import "github.com/racerepro/racerepro/internal/inproc/abi"

// Borrowed is told, once in a run, that g uses a socket which another host has opened. Its stack is in abi.Captured.
var Borrowed func(g *abi.G)
