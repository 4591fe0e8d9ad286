package intest

// Finding the go test command that built this binary and runs it.
//
// Build information leaves out -overlay, -modfile and the folder that their paths start from, and
// the test runs in its package's folder. Only the go command's own process knows, and only Linux tells.

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/goflags"
)

// goTest is a running go test command.
type goTest struct {
	dir   string
	flags goflags.List
}

// findGoTest looks past the wrappers of -exec. Above the parent of a binary that was compiled earlier,
// any go test is a stranger: one whose test runs a script that runs this binary, say.
func findGoTest() (command goTest, found bool) {
	executable, err := os.Executable()
	mayBeWrapped := err == nil && inGoWorkFolder(executable)
	for p := process(os.Getppid()); p > 0; p = p.parent() {
		words := p.words("cmdline")
		flags, isTest := goflags.OfGoTest(words[1:])
		if isTest && filepath.Base(words[0]) == "go" {
			dir := p.dir()
			return goTest{dir: dir, flags: flags}, dir != ""
		}
		if !mayBeWrapped {
			break
		}
	}
	return goTest{}, false
}

// inGoWorkFolder reports whether a binary lies where go test puts it, unless it is to be kept for a profile.
func inGoWorkFolder(executable string) bool {
	return strings.HasPrefix(filepath.Base(filepath.Dir(filepath.Dir(executable))), "go-build")
}

// process is the id of another process. What cannot be read of it is empty.
type process int

func (p process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

func (p process) read(name string) string {
	content, _ := os.ReadFile(p.path(name)) // then it is empty
	return string(content)
}

func (p process) words(name string) []string {
	return strings.Split(strings.TrimSuffix(p.read(name), "\x00"), "\x00")
}

func (p process) parent() process {
	_, rest, _ := strings.Cut(p.read("status"), "\nPPid:")
	line, _, _ := strings.Cut(rest, "\n")
	id, _ := strconv.Atoi(strings.TrimSpace(line)) // 0 ends the walk
	return process(id)
}

// dir returns the working folder by the name that the process has for it, which may go through a
// link. An overlay matches paths by their spelling.
func (p process) dir() string {
	// A stat of the link itself would count as an input of the test, and go test would never find its cached result.
	dir, _ := os.Readlink(p.path("cwd")) // then the stat fails
	actual, err := os.Stat(dir)
	if err != nil {
		return ""
	}
	for _, entry := range p.words("environ") {
		if name, isPWD := strings.CutPrefix(entry, "PWD="); isPWD && filepath.IsAbs(name) {
			if named, err := os.Stat(name); err == nil && os.SameFile(named, actual) {
				return name
			}
		}
	}
	return dir
}
