package overlay

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc"
)

func installed(t *testing.T) Target {
	out, err := exec.Command("go", "env", "GOROOT", "GOVERSION", "GOOS", "GOARCH").Output()
	require.NoError(t, err)
	values := strings.Split(string(out), "\n")
	return Target{Root: values[0], Version: values[1], OS: values[2], Arch: values[3]}
}

func TestHooksKeepLineNumbers(t *testing.T) {
	target := installed(t)
	for _, platform := range []string{"linux/amd64", "linux/arm64", "darwin/arm64", "windows/amd64"} {
		target.OS, target.Arch, _ = strings.Cut(platform, "/")
		changed, err := patch(target)
		require.NoError(t, err, platform)
		require.Contains(t, changed, "runtime/chan.go")
		for name, text := range changed {
			original, err := os.ReadFile(target.sourcePath(name))
			require.NoError(t, err)
			require.Equal(t, bytes.Count(original, []byte("\n")), bytes.Count(text, []byte("\n")), name)
		}
	}
}

func TestMissingAnchorIsNamed(t *testing.T) {
	target := installed(t)
	target.Root = t.TempDir()
	for _, h := range hooksFor(target) {
		require.NoError(t, os.MkdirAll(target.sourcePath(h.pkg), 0o777))
		require.NoError(t, os.WriteFile(target.sourcePath(h.pkg+"/empty.go"), []byte("package "+filepath.Base(h.pkg)), 0o666))
	}
	_, err := target.Files(nil)
	require.ErrorContains(t, err, "cannot hook")
}

func TestEveryWorkerPackageIsMountedEarlyAndWithoutItsTests(t *testing.T) {
	target := installed(t)
	files, err := target.Files(nil)
	require.NoError(t, err)
	early := string(files[target.sourcePath("runtime/racerepro_early.go")])
	const root = "../../internal/inproc"
	sources := 0
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) != ".go" || path.Dir(name) == "." {
			return err
		}
		sources++
		mounted := path.Join(inproc.MountPath, name)
		require.Equal(t, !strings.HasSuffix(name, "_test.go"), files[target.sourcePath(mounted)] != nil, name)
		require.Contains(t, early, strconv.Quote(path.Dir(mounted)))
		return err
	}))
	require.NotZero(t, sources)
}

func TestUnknownVersionsAreRefused(t *testing.T) {
	for version, known := range map[string]bool{"go1.25.9": false, "go1.26.0": true, "go1.27rc1": true, "go1.28": false, "devel": false} {
		err := Target{Version: version, OS: "linux", Arch: "amd64"}.Check()
		require.Equal(t, known, err == nil, version)
	}
}
