package intest

// Working out how the running test binary was built.

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/runtime/overlay"
)

type self struct {
	importPath string
	options    build.Options
	// hookedAtomics says that it was built with all of racerepro's compiler flags, and with whole paths.
	hookedAtomics bool
}

var describeSelf = sync.OnceValue(func() (s self) {
	s.importPath = "."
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
			s.options.Flags = append(s.options.Flags, setting.Key+"="+setting.Value)
		}
	}
	s.hookedAtomics = s.hookedAtomics && !trimmed
	s.options.Flags = append(s.options.Flags, parentFlags()...)
	return s
})

// parentFlags returns the flags that build information leaves out, if the parent is a go command
// whose arguments can be read.
func parentFlags() []string {
	parent := fmt.Sprintf("/proc/%d/", os.Getppid())
	line, err := os.ReadFile(parent + "cmdline")
	words := strings.Split(string(line), "\x00")
	if err != nil || filepath.Base(words[0]) != "go" || !slices.Contains(words, "test") {
		return nil
	}
	dir, _ := os.Readlink(parent + "cwd") // without it, a relative path fails the build and is named
	var flags []string
	for i := 1; i+1 < len(words) && strings.TrimLeft(words[i], "-") != "args"; i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		if !strings.HasPrefix(words[i], "-") || !slices.Contains([]string{"mod", "modfile", "overlay", "ldflags"}, name) {
			continue
		}
		if !hasValue {
			i++
			value = words[i]
		}
		if (name == "modfile" || name == "overlay") && value != "" && !filepath.IsAbs(value) {
			value = filepath.Join(dir, value)
		}
		flags = append(flags, "-"+name+"="+value)
	}
	return flags
}

// withoutToolchain describes a hooked binary that runs away from its source, by the paths compiled into it.
func withoutToolchain(s self, executable string) *target.Target {
	pc := reflect.ValueOf(testing.Short).Pointer()
	testingFile, _ := runtime.FuncForPC(pc).FileLine(pc)
	t := &target.Target{Binary: executable, Source: path.Dir(path.Dir(testingFile)), Race: s.options.Race, Tags: s.options.Tags}
	t.ImportPath, t.Dir, t.InMainModule = s.importPath, started.dir, true
	for skip := 0; t.Roots == nil; skip++ {
		_, file, _, ok := runtime.Caller(skip)
		if !ok {
			break
		}
		if strings.HasSuffix(file, "_test.go") {
			t.Roots = []string{moduleRoot(path.Dir(file), s.importPath)}
		}
	}
	return t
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
