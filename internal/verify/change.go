package verify

// The change under review, file by file.
//
// Only a change of code can be the fix, so a base may borrow all the rest from the working tree. A test
// that reads ../fixtures/new.json then finds it on both sides, and cannot be "fixed" by its arrival.

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/suite"
)

// role is what a file is to a test.
type role uint8

const (
	// program is what the build compiles or embeds, tests aside.
	program role = iota
	// testSource is a _test.go file.
	testSource
	// fixture is any other file that a test may use, and a package that the base does not have.
	fixture
)

// workingTree is the user's files, by paths relative to the repository's root.
type workingTree struct {
	repository
	kept, ignored []string
	// graph holds the selected packages, their tests, and all that those import.
	graph []build.Node
	// embedded holds the files that go:embed names: true if the program does, false if only tests do.
	embedded map[string]bool
	// standIns gives the name of the file that the build reads each of these for.
	standIns map[string]string
}

func readWorkingTree(ctx context.Context, r repository, now *suite.Suite) (*workingTree, error) {
	graph, err := now.Toolchain.Graph(ctx, now.Build, now.Patterns)
	if err != nil {
		return nil, err
	}
	w := &workingTree{repository: r, graph: graph, embedded: embeddedFiles(r.root, graph), standIns: map[string]string{}}
	standIns, err := now.Toolchain.StandIns(now.Build)
	if err != nil {
		return nil, err
	}
	for file, name := range standIns {
		if path, err := filepath.Rel(r.root, resolved(file)); err == nil {
			w.standIns[path] = name
		}
	}
	w.kept, w.ignored, err = r.workingFiles(ctx)
	return w, err
}

func embeddedFiles(root string, graph []build.Node) map[string]bool {
	embedded := map[string]bool{}
	for _, n := range graph {
		for _, name := range n.EmbedFiles {
			path, err := filepath.Rel(root, filepath.Join(resolved(n.Dir), name))
			if err == nil && filepath.IsLocal(path) {
				embedded[path] = embedded[path] || n.ForTest == ""
			}
		}
	}
	return embedded
}

var (
	compiledExtensions = strings.Fields(".go .c .cc .cpp .cxx .h .hh .hpp .hxx .m .f .for .f90 .s .sx .swig .swigcxx .syso .a .so")
	moduleFiles        = []string{"go.mod", "go.sum", "go.work", "go.work.sum"}
)

func (w *workingTree) roleOf(path string) role {
	if name := w.standIns[path]; name != "" {
		path = name
	}
	switch {
	case w.embedded[path]:
		return program
	case inFolder("testdata", path):
		return fixture
	case strings.HasSuffix(path, "_test.go"):
		return testSource
	case inFolder("vendor", path), slices.Contains(moduleFiles, filepath.Base(path)):
		return program
	case slices.Contains(compiledExtensions, strings.ToLower(filepath.Ext(path))):
		return program
	}
	return fixture
}

func inFolder(name, path string) bool {
	return slices.Contains(strings.Split(filepath.Dir(path), string(filepath.Separator)), name)
}

// edit is a file that the working tree adds, alters or deletes.
type edit struct {
	path           string
	role           role
	added, deleted bool
}

// change is all the edits between the base and the working tree.
type change []edit

func (c change) has(r role) bool {
	return slices.ContainsFunc(c, func(e edit) bool { return e.role == r })
}

// rewritesTestsBelow reports whether a test file or testdata that the base has there is altered or deleted.
func (c change) rewritesTestsBelow(dir string) bool {
	return slices.ContainsFunc(c, func(e edit) bool {
		return !e.added && (e.role == testSource || inFolder("testdata", e.path)) && files.Within(dir, e.path)
	})
}

// since compares the working tree with the files below base. It goes by content, as a test does.
func (w *workingTree) since(base string) (change, error) {
	var c change
	for _, path := range w.kept {
		if sameFile(filepath.Join(w.root, path), filepath.Join(base, path)) {
			continue
		}
		e := edit{path: path, role: w.roleOf(path), added: !exists(filepath.Join(base, path))}
		if e.role == program && inNewPackage(base, path) {
			e.role = fixture
		}
		c = append(c, e)
	}
	err := fs.WalkDir(os.DirFS(base), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.FromSlash(name)
		if err == nil && !entry.IsDir() && !exists(filepath.Join(w.root, path)) {
			c = append(c, edit{path: path, role: w.roleOf(path), deleted: true})
		}
		return err
	})
	return c, err
}

// inNewPackage reports whether path is source in a folder where the base has none. The base's program
// cannot import that, but a new test may.
func inNewPackage(base, path string) bool {
	if filepath.Ext(path) != ".go" || inFolder("vendor", path) {
		return false
	}
	siblings, _ := os.ReadDir(filepath.Join(base, filepath.Dir(path))) // a missing folder is an empty one
	return !slices.ContainsFunc(siblings, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" })
}

// embedsFrom reports whether go:embed names path, or something below it.
func (w *workingTree) embedsFrom(path string) bool {
	for name := range w.embedded {
		if files.Within(path, name) {
			return true
		}
	}
	return false
}

func sameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	const typeAndExecutable = fs.ModeType | 0o100
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() || (infoA.Mode()^infoB.Mode())&typeAndExecutable != 0 {
		return false
	}
	if !infoA.Mode().IsRegular() {
		targetA, _ := os.Readlink(a) // anything but a link has no content to compare
		targetB, _ := os.Readlink(b)
		return targetA == targetB
	}
	contentA, errA := os.ReadFile(a)
	contentB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(contentA, contentB)
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
