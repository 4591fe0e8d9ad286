package engine

// What the program has read from its environment, which a recording must then hold, and what it has left changed there.

import (
	"slices"
	"strings"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// variables lasts as long as the process, since what init has read counts for every run.
type variables struct {
	read []model.Variable
	// known holds the names that have been read or set.
	known map[string]bool
	// before is the whole environment as this run found it, once it has changed something.
	before  []string
	changed bool
}

var environment = variables{known: map[string]bool{}}

func usesEnv(op abi.Op, name string, stepped bool) {
	const mostVariables = 256
	v := &environment
	if op == abi.OpSetenv && !v.changed && !booting() {
		v.before, v.changed = syscall.Environ(), true
	}
	matters := stepped || op == abi.OpSetenv || name == model.ZoneVariable
	if name == "" || !matters || v.known[name] || len(v.known) == mostVariables {
		return
	}
	name = strings.Clone(name) // it may lie on the caller's stack
	v.known[name] = true
	if op == abi.OpGetenv {
		_, set := syscall.Getenv(name)
		v.read = append(v.read, model.Variable{Name: name, Set: set})
	}
}

func (v *variables) conclude(o *wire.Outcome, recorded bool) {
	if recorded {
		o.Variables = v.read
	}
	if !v.changed {
		return
	}
	after := syscall.Environ()
	slices.Sort(after)
	slices.Sort(v.before)
	o.KeepsState = o.KeepsState || !slices.Equal(after, v.before)
	v.before, v.changed = nil, false
}
