package mem_test

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/testenv"
	"github.com/racerepro/racerepro/runtime/mem"
	"github.com/racerepro/racerepro/runtime/mem/internal/fixture"
)

const (
	workspace = "testdata/workspace"
	goMod     = "module m\n\ngo 1.26\n"
	counter   = "package p\n\nvar n int\n\nfunc Add() { n++ }\n"
)

func runGo(t *testing.T, r mem.Request, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), r.Go, args...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func instrument(t *testing.T, r mem.Request) mem.Result {
	t.Helper()
	result, err := mem.Instrument(t.Context(), r)
	require.NoError(t, err)
	return result
}

// overlayFlag returns the flag that builds with the given contents, keyed by absolute path.
func overlayFlag(t *testing.T, contents map[string]string) string {
	t.Helper()
	replace := map[string]string{}
	for path, text := range contents {
		replace[path] = filepath.Join(fixture.Write(t, map[string]string{"file.go": text}), "file.go")
	}
	index, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	return "-overlay=" + filepath.Join(fixture.Write(t, map[string]string{"overlay.json": string(index)}), "overlay.json")
}

// probed points the hook at the workspace's probe package, which spares rebuilding the runtime.
func probed(result mem.Result) map[string]string {
	contents := map[string]string{}
	for path, text := range result.Files {
		if filepath.Base(filepath.Dir(path)) != "probe" {
			contents[path] = strings.Replace(string(text), "runtime.rrAccess\n//go:noescape",
				"current/probe.Access\n//go:noescape", 1)
			contents[path] = strings.Replace(contents[path], "import _rrunsafe", `import _ "current/probe"; import _rrunsafe`, 1)
		}
	}
	return contents
}

func relativePaths(t *testing.T, r mem.Request, result mem.Result) []string {
	t.Helper()
	var paths []string
	for path := range result.Files {
		relative, err := filepath.Rel(r.Dir, path)
		require.NoError(t, err)
		paths = append(paths, filepath.ToSlash(relative))
	}
	return paths
}

func TestWorkspacePassesAsWritten(t *testing.T) {
	runGo(t, fixture.Request(t, workspace), "test", "current/meaning", "old")
}

func TestWorkspacePassesInstrumented(t *testing.T) {
	r := fixture.Request(t, workspace, "current/meaning", "current/points", "current/testsonly", "old")
	result := instrument(t, r)
	require.Empty(t, result.Skipped)
	assert.Subset(t, relativePaths(t, r, result), []string{
		"current/meaning/meaning.go",
		"current/meaning/order_test.go",
		"current/meaning/external_test.go",
		"current/meaning/zz_racerepro_mem.go",
		"current/meaning/zz_racerepro_mem_external_test.go",
		"current/probe/probe.go",
		"current/testsonly/zz_racerepro_mem_test.go",
		"old/old_test.go",
	})
	runGo(t, r, append([]string{"test", overlayFlag(t, probed(result))}, r.Patterns...)...)
}

func TestLeavesCgoFilesAlone(t *testing.T) {
	r := fixture.Request(t, workspace, "current/withc")
	testenv.Need(t, "a C compiler", testenv.Cgo())
	result := instrument(t, r)
	assert.Equal(t, []string{"current/withc: files that use cgo: c.go"}, result.Skipped)
	assert.ElementsMatch(t, []string{"current/withc/plain.go", "current/withc/zz_racerepro_mem.go"}, relativePaths(t, r, result))
	runGo(t, r, "build", overlayFlag(t, probed(result)), "current/withc")
}

func TestSkipsWithAReason(t *testing.T) {
	for pattern, want := range map[string]string{
		"current/shadowed":               "current/shadowed: it redeclares len at package level",
		"./current/shadowed/shadowed.go": "command-line-arguments: it was named as a list of files",
	} {
		result := instrument(t, fixture.Request(t, workspace, pattern))
		assert.Equal(t, []string{want}, result.Skipped)
		assert.Empty(t, result.Files)
	}
}

func TestInstrumentsOnlyTheTestsOfTheEngine(t *testing.T) {
	r := fixture.Request(t, fixture.Write(t, map[string]string{
		"go.mod":          "module github.com/racerepro/racerepro\n\ngo 1.26\n",
		"sched/p.go":      counter,
		"sched/p_test.go": "package p\n\nfunc reset() { n = 0 }\n",
	}), "./...")
	result := instrument(t, r)
	assert.ElementsMatch(t, []string{"sched/p_test.go", "sched/zz_racerepro_mem_test.go"}, relativePaths(t, r, result))
	assert.Equal(t, []string{"github.com/racerepro/racerepro/sched: it is part of racerepro's engine"}, result.Skipped)
}

func TestFollowsTheBuild(t *testing.T) {
	r := fixture.Request(t, fixture.Write(t, map[string]string{
		"go.mod":        goMod + "require dep v0.0.0\nreplace dep => ./dep\n",
		"dep/go.mod":    "module dep\n",
		"dep/p.go":      counter,
		"unused/p.go":   counter,
		"p/overlaid.go": "package p\n",
		"p/tagged.go":   "//go:build extra\n\npackage p\n\nimport _ \"dep\"\n\nfunc Reset() { n = 0 }\n",
		"p/excluded.go": "//go:build !extra\n\npackage p\n\nfunc Reset() { n = 1 }\n",
	}), "./p")
	r.BuildFlags = []string{"-tags=extra", overlayFlag(t, map[string]string{filepath.Join(r.Dir, "p/overlaid.go"): counter})}
	assert.ElementsMatch(t, []string{"p/overlaid.go", "p/tagged.go", "p/zz_racerepro_mem.go"}, relativePaths(t, r, instrument(t, r)))
}

func TestReportsCompileErrors(t *testing.T) {
	dir := fixture.Write(t, map[string]string{"go.mod": goMod, "p.go": counter + "var _ = missing\n"})
	_, err := mem.Instrument(t.Context(), fixture.Request(t, dir, "."))
	require.ErrorContains(t, err, "p.go:6:9: undefined: missing")
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := mem.Instrument(ctx, fixture.Request(t, workspace, "old"))
	require.ErrorIs(t, err, context.Canceled)
}

func TestImportsOnlyTheStandardLibrary(t *testing.T) {
	const self = "github.com/racerepro/racerepro/runtime/mem"
	out := runGo(t, fixture.Request(t, "."), "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", self)
	for path := range strings.FieldsSeq(out) {
		assert.True(t, strings.HasPrefix(path, self), path)
	}
}
