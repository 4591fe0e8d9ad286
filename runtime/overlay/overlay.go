// Package overlay adds racerepro's hooks to the user's own Go distribution, as files for
// go build -overlay. The distribution itself is never changed. This package is not API.
package overlay

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc"
)

// added holds the files that join the distribution's packages.
//
//go:embed all:_goroot
var added embed.FS

// The Go releases whose sources the hooks fit.
const oldestMinor, newestMinor = 26, 27

// Target is a Go distribution and the platform to build for.
type Target struct {
	Root, Version string
	OS, Arch      string
}

var versionPattern = regexp.MustCompile(`^go1\.(\d+)`)

func (t Target) minor() int {
	match := versionPattern.FindStringSubmatch(t.Version)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1]) // an absurd number reads as unsupported
	return minor
}

func (t Target) sourcePath(name string) string {
	return filepath.Join(t.Root, "src", filepath.FromSlash(name))
}

// Check refuses a Go version or a platform that the hooks were not written for.
func (t Target) Check() error {
	if minor := t.minor(); minor < oldestMinor || minor > newestMinor {
		return fmt.Errorf("unsupported Go version %s: racerepro works with Go 1.%d and 1.%d", t.Version, oldestMinor, newestMinor)
	}
	if t.Arch != "amd64" && t.Arch != "arm64" || t.OS != "linux" && t.OS != "darwin" && t.OS != "windows" {
		return fmt.Errorf("unsupported platform %s/%s: racerepro works on linux, darwin and windows, with amd64 or arm64", t.OS, t.Arch)
	}
	return nil
}

// Key identifies the files that Files returns for t, without reading the distribution.
func (t Target) Key() (string, error) {
	files, err := ownFiles()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", t, hooksFor(t), rewritesFor(t), files))
	return hex.EncodeToString(sum[:8]), nil
}

// Files returns the content of every changed or added file, by its path in the distribution.
// testingDeps lists the packages that package testing depends on.
func (t Target) Files(testingDeps []string) (map[string][]byte, error) {
	changed, err := patch(t)
	if err != nil {
		return nil, err
	}
	own, err := ownFiles()
	if err != nil {
		return nil, err
	}
	mounted, err := mountedPackages()
	if err != nil {
		return nil, err
	}
	own["runtime/racerepro_early.go"] = earlyPackages(slices.Concat(testingDeps, mounted))
	files := map[string][]byte{}
	for _, group := range []map[string][]byte{changed, own} {
		for name, content := range group {
			files[t.sourcePath(name)] = content
		}
	}
	return files, nil
}

// ownFiles returns the files that racerepro adds, by path below GOROOT/src.
func ownFiles() (map[string][]byte, error) {
	files := map[string][]byte{"sync/atomic/racerepro_wrappers.go": atomicWrappers()}
	collect := func(source fs.FS, mount string) error {
		return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
				return err
			}
			content, err := fs.ReadFile(source, name)
			files[path.Join(mount, strings.TrimPrefix(name, "_goroot/"))] =
				bytes.ReplaceAll(content, []byte(`"`+inproc.ImportPath), []byte(`"`+inproc.MountPath))
			return err
		})
	}
	if err := collect(added, ""); err != nil {
		return nil, err
	}
	return files, collect(inproc.Source, inproc.MountPath)
}

// mountedPackages lists the packages of inproc, by their paths in the distribution.
func mountedPackages() ([]string, error) {
	folders, err := inproc.Source.ReadDir(".")
	var paths []string
	for _, folder := range folders {
		paths = append(paths, path.Join(inproc.MountPath, folder.Name()))
	}
	return paths, err
}

// earlyPackages generates the test for which packages are initialised before control begins.
func earlyPackages(paths []string) []byte {
	quoted := make([]string, len(paths))
	for i, p := range paths {
		quoted[i] = strconv.Quote(p)
	}
	const source = "package runtime\n\nfunc rrEarlyPackage(path string) bool {\n\tswitch path {\n\tcase %s:\n\t\treturn true\n\t}\n\treturn false\n}\n"
	return fmt.Appendf(nil, source, strings.Join(quoted, ", "))
}
