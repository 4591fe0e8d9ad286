package intest

// Checking that a binary which was compiled earlier comes from the source that is here now.
//
// Nothing tells what go test -c was given. After "go test -c -overlay=o.json", a twin built without
// that flag would explore other code, as it would after an edit. But Go's builds are reproducible. So
// the binary is built again, unhooked, and if all else is equal and its build id differs, the code does.

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/racerepro/racerepro/internal/build"
)

var errOtherSource = errors.New("this binary was not built from the source that is here, so the search would explore other code: " +
	"compile it again, and if that takes -overlay, -modfile or -mod, have them in GOFLAGS when it runs, with absolute paths")

// checkProvenance returns nil if it cannot tell.
func checkProvenance(ctx context.Context, toolchain *build.Toolchain, o build.Options, p build.Package, executable string) error {
	info, ok := debug.ReadBuildInfo()
	if !ok || inGoWorkFolder(executable) || !reproducible(info, toolchain, p) {
		return nil
	}
	again, err := toolchain.Unhooked(ctx, o, p)
	if err != nil {
		return err
	}
	own, err := os.ReadFile(executable)
	if err != nil {
		return err
	}
	settings := (&debug.BuildInfo{Settings: info.Settings}).String()
	buildID := regexp.MustCompile(`([\w-]{20}/){3}[\w-]{20}`)
	if bytes.Contains(again, []byte(settings)) && !bytes.Equal(buildID.Find(own), buildID.Find(again)) {
		return errOtherSource
	}
	return nil
}

// reproducible reports whether the same Go would build in the same folders, with flags that are known in full.
func reproducible(info *debug.BuildInfo, toolchain *build.Toolchain, p build.Package) bool {
	partlyKnown := slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-gcflags" || s.Key == "-asmflags" || s.Key == "-trimpath"
	})
	_, thisFile, _, _ := runtime.Caller(0)
	_, moved := os.Stat(thisFile) // as in another module cache
	return !partlyKnown && testing.CoverMode() == "" && info.Path == p.ImportPath+".test" && moved == nil &&
		info.GoVersion == toolchain.Version && compiledGoSource() == toolchain.Source() && compiledTestDir() == filepath.ToSlash(p.Dir)
}
