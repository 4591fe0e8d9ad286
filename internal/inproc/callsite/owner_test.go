package callsite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

func TestOwnerIsWhoeverCallsTheRuntime(t *testing.T) {
	const source = "/go/src"
	classifier := model.Classifier{Source: source, Roots: []string{"/app"}}
	for file, want := range map[string]Owner{
		"/app/cache.go":            Program,
		"/mod/lru@v1.0.0/lru.go":   Program,
		"/go/src/os/file_unix.go":  File,
		"/go/src/net/fd_posix.go":  Socket,
		"/go/src/unique/handle.go": Cache,
	} {
		var stack model.Stack
		for _, caller := range []string{"/go/src/runtime/mheap.go", "/go/src/weak/pointer.go", file, "/app/cache_test.go"} {
			stack = append(stack, classifier.Frame("p.f", caller, 1))
		}
		require.Equal(t, want, describe(abi.OpCollect, stack, source).Owner, file)
	}
}
