package build

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/goflags"
)

// tree writes files into a new folder, and returns a function that makes paths in it.
func tree(t *testing.T, contents map[string]string) func(string) string {
	dir := t.TempDir()
	for name, content := range contents {
		require.NoError(t, files.WriteAtomic(filepath.Join(dir, name), []byte(content)))
	}
	return func(name string) string { return filepath.Join(dir, name) }
}

func settingsUnder(t *testing.T, text string, o Options) (settings, error) {
	flags, err := goflags.Parse(text)
	require.NoError(t, err)
	return (&Toolchain{Dir: t.TempDir(), goflags: flags}).settings(o)
}

func TestOnlyFlagsThatShapeABinaryReachTheBuild(t *testing.T) {
	s, err := settingsUnder(t, "-json -n -x -cover -fuzz=F -race -tags=a -trimpath -mod=mod -pgo=off -ldflags=-w", Options{Tags: "b"})
	require.NoError(t, err)
	require.Equal(t, []string{"-mod=mod", "-ldflags=-w", "-pgo=off", "-tags=b"}, s.flags.Words())
}

func TestRelativePathsStartAtTheOrigin(t *testing.T) {
	in := tree(t, map[string]string{"build/o.json": `{"Replace": {"a/a.go": "build/b.go", "./gone.go": ""}}`})
	o := Options{Origin: in("."), Flags: goflags.List{{Name: "overlay", Value: "build/o.json"}}}
	s, err := settingsUnder(t, "-overlay=beaten.json -modfile=alt.mod -pgo=cpu.pprof", o)
	require.NoError(t, err)
	require.Equal(t, replacements{in("a/a.go"): in("build/b.go"), in("gone.go"): ""}, s.replaced)
	require.Equal(t, []string{"-modfile=" + in("alt.mod"), "-pgo=" + in("cpu.pprof")}, s.flags.Words())
}

func TestEmptyOverlayFlagCancelsAnEarlierOne(t *testing.T) {
	s, err := settingsUnder(t, "-overlay=missing.json -overlay=", Options{})
	require.NoError(t, err)
	require.Empty(t, s.replaced)
}

func TestRelativePathIsAnErrorWithoutAnOrigin(t *testing.T) {
	in := tree(t, map[string]string{"o.json": `{"Replace": {"a.go": ""}}`})
	for _, flag := range []goflags.Flag{{Name: "overlay", Value: "o.json"}, {Name: "overlay", Value: in("o.json")}, {Name: "modfile", Value: "a.mod"}} {
		_, err := settingsUnder(t, "", Options{OriginLost: true, Flags: goflags.List{flag}})
		require.ErrorIs(t, err, errOriginLost, flag)
	}
	_, err := settingsUnder(t, "-pgo=auto", Options{OriginLost: true, Flags: goflags.List{{Name: "modfile", Value: in("a.mod")}}})
	require.NoError(t, err)
}

func TestOverlayMayNotNameAFileTwice(t *testing.T) {
	in := tree(t, map[string]string{"o.json": `{"Replace": {"a.go": "b.go", "./a.go": "c.go"}}`})
	_, err := settingsUnder(t, "-overlay=o.json", Options{Origin: in(".")})
	require.ErrorContains(t, err, "twice")
}

func TestCopyOfTheTreeUsesItsOwnFilesWhereItHasThem(t *testing.T) {
	user := tree(t, map[string]string{"o.json": `{"Replace": {"a.go": "tracked.go", "b.go": "untracked.go"}}`, "tracked.go": "", "untracked.go": ""})
	base := tree(t, map[string]string{"tracked.go": ""})
	mirror := func(dir string) string { return base(strings.TrimPrefix(dir, user("."))) }
	s, err := settingsUnder(t, "-overlay=o.json", Options{Origin: user("."), Mirror: mirror})
	require.NoError(t, err)
	require.Equal(t, base("tracked.go"), s.replaced[base("a.go")])
	require.Equal(t, user("untracked.go"), s.replaced[base("b.go")])
}

func TestPackagesAreListedThroughTheOverlay(t *testing.T) {
	in := tree(t, map[string]string{
		"go.mod": "module m\n", "m.go": "package m\n", "test.txt": "package m\n", "o.json": `{"Replace": {"m_test.go": "test.txt"}}`,
	})
	toolchain, err := Find(t.Context(), in("."), append(os.Environ(), "GOFLAGS=-json\t-m -u -w\n-deps -overlay=o.json"))
	require.NoError(t, err)
	packages, err := toolchain.Packages(t.Context(), Options{}, []string{"."})
	require.NoError(t, err)
	require.Len(t, packages, 1)
	require.True(t, packages[0].HasTests)
}

func TestOverlayMayNotReplaceAHookedFile(t *testing.T) {
	toolchain, err := Find(t.Context(), t.TempDir(), os.Environ())
	require.NoError(t, err)
	s := settings{replaced: replacements{filepath.Join(toolchain.Root, "src", "runtime", "chan.go"): ""}}
	_, _, err = toolchain.hooksAndUsers(t.Context(), s)
	require.ErrorContains(t, err, "which racerepro must replace")
}
