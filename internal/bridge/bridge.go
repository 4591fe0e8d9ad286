// Package bridge reaches the engine from ordinary packages. In a hooked binary, testing.T has two
// extra methods; in any other, there is no engine.
package bridge

import (
	"testing"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

type hookedT interface {
	RacereproAPI() abi.API
	RacereproServe(n int, body func(t *testing.T, input []byte)) (role, earlier string)
}

// API holds the operations of a run. Call them only if InRun.
var API = func() abi.API {
	if t, ok := testing.TB((*testing.T)(nil)).(hookedT); ok {
		return t.RacereproAPI()
	}
	return abi.API{}
}()

// Hooked says that this binary has the hooks.
var Hooked = API.InRun != nil

// InRun reports whether the calling goroutine belongs to a controlled run.
func InRun() bool { return Hooked && API.InRun() }

// Undecided tells the search why a checker cannot judge this run. Call it only if InRun.
func Undecided(why string) { API.Observe(wire.UndecidedPrefix + why) }

// Serve is the nth call of package sched in t. It returns one of the roles of package wire.
func Serve(t *testing.T, n int, body func(t *testing.T, input []byte)) (role, earlier string) {
	if hooked, ok := testing.TB(t).(hookedT); ok {
		return hooked.RacereproServe(n, body)
	}
	return wire.RoleSearch, ""
}
