// Package worker turns a hooked test binary into a process that makes runs for a search.
//
// It is inert unless the environment holds wire.PipesVariable, and the binary then behaves like
// any other test binary.
package worker

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/engine"
	"github.com/racerepro/racerepro/internal/inproc/offspring"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

var (
	conn   *wire.Conn
	setup  *wire.Setup
	copies copier
)

func init() { abi.Engine.Boot = boot }

func boot() {
	if mark, ok := takeEnv(offspring.Variable); ok {
		offspring.Adopt(mark)
	}
	if pipes, ok := takeEnv(wire.PipesVariable); ok {
		var in, out uintptr
		_, err := fmt.Sscanf(pipes, "%d,%d", &in, &out)
		must(err)
		conn = wire.NewConn(os.NewFile(wire.OutOfTheWay(in), "jobs"), os.NewFile(wire.OutOfTheWay(out), "replies"))
	} else if path, ok := takeEnv(wire.JobVariable); ok {
		messages, err := os.ReadFile(path)
		must(err)
		conn = wire.NewConn(bytes.NewReader(messages), io.Discard)
	} else {
		return
	}
	runtime.GOMAXPROCS(1) // threads would only add to the cost of passing the turn
	// A timer makes the runtime open its poller, as go test's alarm does. Opened later, that could take
	// a descriptor which one run has closed, and the next will close again.
	time.AfterFunc(time.Hour, func() {}).Stop()
	// A process that was started ahead waits here, where none of the user's code has run.
	var err error
	setup, err = wire.Receive[wire.Setup](conn)
	must(err)
	if setup.Copies {
		copies.noteStart()
	}
	engine.Boot(setup)
}

// takeEnv removes a variable, so that a test which runs its own binary again gets an ordinary process.
func takeEnv(name string) (string, bool) {
	value, ok := os.LookupEnv(name)
	must(os.Unsetenv(name))
	return value, ok
}

// must ends a worker that has lost its search.
func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "racerepro worker:", err)
		os.Exit(2)
	}
}

// Setup returns what this process is to run, or nil if it is no worker.
func Setup() *wire.Setup { return setup }

// List is told which tests match the flags, and passes that on if the search asked for it.
func List(tests, others []string) {
	if setup.Test == "" {
		engine.API.Unobserved(func() { must(wire.Send(conn, &wire.Hello{Tests: tests, Others: others})) })
	}
}

// Role says what the nth call of package sched in a test is to do, and whether it is to call Serve.
func Role(test string, n int) (role, earlier string, serve bool) {
	switch {
	case setup == nil:
		return wire.RoleSearch, "", false
	case engine.InRun():
		engine.Nested()
	case test == setup.Call.Test && n == setup.Call.N:
		return wire.RoleServed, "", true
	}
	for _, call := range setup.Earlier {
		if call.Test == test && call.N == n {
			earlier = call.Result
		}
	}
	return wire.RolePassed, earlier, false
}

// Serve makes runs of body until the search has no more jobs.
func Serve(atomicsHooked bool, body func(input []byte)) {
	engine.Serve(func() {
		var hello wire.Hello
		if !atomicsHooked {
			hello.Problem = "atomic operations are not hooked: a -gcflags value has replaced racerepro's own"
		}
		must(wire.Send(conn, &hello))
		s := newServer(body)
		isCopy := setup.Copies && copies.serve()
		for {
			job, err := wire.Receive[wire.Job](conn)
			if err == nil {
				err = answer(job, s.do(job), isCopy)
			}
			if errors.Is(err, syscall.EBADF) {
				must(errors.New(wire.LostDescriptors))
			}
			if err != nil {
				return
			}
		}
	})
}

// answer does not return in a copy whose work is done.
func answer(job *wire.Job, reply *wire.Reply, isCopy bool) error {
	reply.Renewed = isCopy && (job.Last || reply.Spent) && engine.Contained()
	err := wire.Send(conn, reply)
	if reply.Renewed && err == nil {
		copies.giveWay()
	}
	return err
}
