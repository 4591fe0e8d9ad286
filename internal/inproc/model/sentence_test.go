package model

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

var frame = Classifier{Source: "/go/src", Roots: []string{"/work"}}.Frame

func TestLineIsTheInnermostThatExplainsSomething(t *testing.T) {
	poll, unix := frame("internal/poll.(*FD).Fsync", "/go/src/internal/poll/fd_posix.go", 1), frame("golang.org/x/sys/unix.Fsync", "/mod/sys@v1/unix/z.go", 2)
	library, user := frame("bolt.(*DB).sync", "/mod/bolt@v1/db.go", 3), frame("app.Save", "/work/store.go", 4)
	server, runner := frame("net/http.(*conn).serve", "/go/src/net/http/server.go", 5), frame("testing.tRunner", "/go/src/testing/testing.go", 6)
	assert.Equal(t, library, Stack{poll, unix, library, user, runner}.Line())
	assert.Equal(t, user, Stack{poll, server, user, library}.Line())
	assert.Equal(t, server, Stack{poll, server}.Line())
	wrapper := frame("go.uber.org/atomic.(*Int32).Load", "/mod/go.uber.org/atomic@v1/int32.go", 7)
	assert.Equal(t, library, Stack{wrapper, library, user}.Line())
	assert.Zero(t, Stack{poll, runner}.Line())

	assert.Equal(t, "why (store.go:4)", Remark{"why", user}.String())
	assert.Equal(t, "why", Remark{"why", runner}.String())
}

func TestSentencePlacesAFaultAtItsVictimsLine(t *testing.T) {
	trace := &Trace{
		Goroutines: []Goroutine{{}, {Host: "db"}, {Host: "web"}},
		Stacks: []Stack{
			nil,
			{frame("syscall.Rename", "/go/src/syscall/z.go", 1), frame("os.Rename", "/go/src/os/file.go", 2), frame("app.Save", "/work/store.go", 41)},
			{frame("app.Test", "/work/a_test.go", 7)},
			{frame("net.(*conn).Write", "/go/src/net/net.go", 1), frame("net/http.(*conn).serve", "/go/src/net/http/server.go", 5)},
		},
		Steps: []Step{
			{Goroutine: 1, Op: abi.OpSyscall, Stack: 1}, {Op: abi.OpSend, Stack: 2},
			{Goroutine: 1, Op: abi.OpSend, Stack: 2}, {Goroutine: 1, Op: abi.OpNet, Stack: 3}, {Goroutine: 2, Op: abi.OpNet, Stack: 3},
		},
	}
	db := []string{"db"}
	for want, f := range map[string]Fault{
		"power cut on db after Rename (store.go:41); lost: log": {Step: 3, Kind: FaultDown, Hosts: db, What: "power cut on db", Detail: "lost: log"},
		"disk error in Rename (store.go:41)":                    {Step: 0, Hosts: db, What: "disk error"},
		"kill of db after send (a_test.go:7)":                   {Step: 4, Kind: FaultDown, Hosts: db, What: "kill of db"},
		"reset after send (a_test.go:7)":                        {Step: 3, What: "reset"},
		"reset in Write (server.go:5)":                          {Step: 4, What: "reset"},
		"db restarts":                                           {Step: 1, Kind: FaultUp, Hosts: db, What: "db restarts"},
		"idle is killed":                                        {Step: 1, Kind: FaultDown, Hosts: []string{"idle"}, What: "idle is killed"},
	} {
		assert.Equal(t, want, trace.Sentence(f))
	}
	own := Fault{Step: 1, What: `fault "put fails"`, At: Frame{File: "/src/fake.go", Line: 7}}
	assert.Equal(t, `fault "put fails" (fake.go:7)`, trace.Sentence(own), "the step before it has nothing to do with it")
}
