package load_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/runtime/mem"
	"github.com/racerepro/racerepro/runtime/mem/internal/fixture"
	"github.com/racerepro/racerepro/runtime/mem/load"
)

const workspace = "../testdata/workspace"

func TestAgreesWithTheStandardLibraryLoader(t *testing.T) {
	r := fixture.Request(t, workspace, "current/meaning", "current/points", "current/shadowed", "old")
	want, err := mem.Instrument(t.Context(), r)
	require.NoError(t, err)
	require.NotEmpty(t, want.Files)
	got, err := load.Instrument(t.Context(), r)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestRunsTheRequestedGoCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	r := fixture.Request(t, workspace, "old")
	r.Go = filepath.Join(t.TempDir(), "go")
	require.NoError(t, os.WriteFile(r.Go, []byte("#!/bin/sh\necho another go >&2\nexit 1\n"), 0o700))
	_, err := load.Instrument(t.Context(), r)
	require.EqualError(t, err, "another go")
}

func TestReportsCompileErrors(t *testing.T) {
	for source, want := range map[string]string{
		"package p\n\nvar _ = missing\n":       "p_test.go:3:9: undefined: missing",
		"package p\n\nimport _ \"m/absent\"\n": "p_test.go:3:8: ",
		"package p\n\nfunc {\n":                "p_test.go:3:6: ",
	} {
		dir := fixture.Write(t, map[string]string{"go.mod": "module m\n\ngo 1.26\n", "p_test.go": source})
		_, err := load.Instrument(t.Context(), fixture.Request(t, dir, "."))
		assert.ErrorContains(t, err, want)
	}
}
