package intest

// Working out how the running test binary was built.

import (
	"flag"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/goflags"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/runtime/overlay"
)

type self struct {
	importPath string
	options    build.Options
	// typed holds the flags that shape the binary, from the command line of go test.
	typed goflags.List
	// hookedAtomics says that it was built with all of racerepro's compiler flags, and with whole paths.
	hookedAtomics bool
}

var describeSelf = sync.OnceValue(func() (s self) {
	s.importPath = "."
	command, found := findGoTest()
	s.options.Origin = command.dir
	s.options.OriginLost = !found
	s.typed = build.Shaping(command.flags)
	s.options.Flags = s.typed
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return s
	}
	if importPath := strings.TrimSuffix(info.Path, ".test"); importPath != "" && importPath != "command-line-arguments" {
		s.importPath = importPath
	}
	trimmed := false
	for _, setting := range info.Settings {
		switch setting.Key {
		case "-race":
			s.options.Race = setting.Value == "true"
		case "-tags":
			s.options.Tags = setting.Value
		case "-trimpath":
			trimmed = true
		case "-gcflags":
			s.hookedAtomics = slices.Contains(overlay.CompilerFlags(""), setting.Value) || strings.Contains(setting.Value, overlay.HookFlag)
			fallthrough
		case "-ldflags", "-asmflags", "-msan", "-asan":
			// Build information has only the last of each, so it is second best.
			if !found {
				s.options.Flags = append(s.options.Flags, goflags.Flag{Name: setting.Key[1:], Value: setting.Value})
			}
		}
	}
	s.hookedAtomics = s.hookedAtomics && !trimmed
	return s
})

// withoutToolchain describes a hooked binary that runs away from its source, by the paths compiled into it.
func withoutToolchain(s self, executable string) *target.Target {
	t := &target.Target{Binary: executable, Source: compiledGoSource(), Race: s.options.Race, Tags: s.options.Tags}
	t.ImportPath, t.Dir, t.InMainModule = s.importPath, started.dir, true
	if dir := compiledTestDir(); dir != "" {
		t.Roots = []string{moduleRoot(dir, s.importPath)}
	}
	return t
}

// compiledGoSource returns where GOROOT/src was when this binary was compiled.
func compiledGoSource() string {
	pc := reflect.ValueOf(testing.Short).Pointer()
	testingFile, _ := runtime.FuncForPC(pc).FileLine(pc)
	return path.Dir(path.Dir(testingFile))
}

// compiledTestDir returns where the calling test was then, or "" if no test is calling.
func compiledTestDir() string {
	for skip := 0; ; skip++ {
		_, file, _, ok := runtime.Caller(skip)
		if !ok {
			return ""
		}
		if strings.HasSuffix(file, "_test.go") {
			return path.Dir(file)
		}
	}
}

func moduleRoot(packageDir, importPath string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return strings.TrimSuffix(packageDir, strings.TrimPrefix(importPath, info.Main.Path))
	}
	return packageDir
}

func isBoolFlag(name string) bool {
	f := flag.Lookup(name)
	if f == nil {
		return false
	}
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && value.IsBoolFlag()
}
