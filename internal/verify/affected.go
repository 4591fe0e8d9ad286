package verify

// The packages whose tests a change can affect, for racerepro test -changed.
//
// An edit to what a package compiles or embeds counts for all that import it, be that only in their tests.
// An edit to a test file or a fixture counts for the package around it alone. When in doubt a package is in,
// since one that is left out gets no check at all.

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/suite"
)

// Affected returns those of s's packages that differ from a revision, or import one that does. Files that are
// uncommitted or untracked count, and those that git ignores do not.
func Affected(ctx context.Context, s *suite.Suite, revision string) ([]build.Package, error) {
	working, edits, err := editsSince(ctx, s, revision)
	if err != nil {
		return nil, err
	}
	cache, err := files.CacheDir()
	if err != nil {
		return nil, err
	}
	r := newReach(working.graph)
	for _, e := range edits {
		switch {
		case files.Within(filepath.Join(resolved(cache), "recordings"), filepath.Join(working.root, e.path)): // those of warnings
		case working.standIns[e.path] != "":
			r.everything = true
		default:
			r.add(working.root, e.path, e.deleted)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Packages), func(p build.Package) bool { return !r.affects(p) }), nil
}

func editsSince(ctx context.Context, s *suite.Suite, revision string) (*workingTree, change, error) {
	repository, err := findRepository(ctx, s.Dir)
	if err != nil {
		return nil, nil, fmt.Errorf("-changed %w", err)
	}
	commit, err := repository.resolve(ctx, revision)
	if err != nil {
		return nil, nil, fmt.Errorf("-changed %w", err)
	}
	scratch, err := build.NewScratch()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // nothing depends on it

	// This comes first, since the temporary folder may lie in the working tree.
	working, err := readWorkingTree(ctx, repository, s)
	if err != nil {
		return nil, nil, err
	}
	base := filepath.Join(scratch, "base")
	if err := repository.extract(ctx, commit, base, scratch); err != nil {
		return nil, nil, err
	}
	edits, err := working.since(base)
	return working, edits, err
}

// reach is how far the edits so far extend. Its paths are absolute, and go through no link.
type reach struct {
	// nodes holds the graph by import path.
	nodes map[string]build.Node

	everything bool
	// edited holds the files, and lostSource says that a Go file is among the deleted ones.
	edited     map[string]bool
	lostSource bool
	// programs holds the folders of the packages whose own code has changed, and tested those with any edit.
	programs, tested map[string]bool
	// lostFiles holds the other deleted files, which a package above them may have embedded.
	lostFiles []string
	// sharedData holds the folders with no package of their own, whose testdata is then for those below.
	sharedData []string
}

func newReach(graph []build.Node) *reach {
	r := &reach{nodes: map[string]build.Node{}, edited: map[string]bool{}, programs: map[string]bool{}, tested: map[string]bool{}}
	for _, n := range graph {
		if !n.Standard {
			n.Dir = resolved(n.Dir)
			r.nodes[n.ImportPath] = n
		}
	}
	return r
}

// add takes in an edit to the file with this name below root.
func (r *reach) add(root, name string, deleted bool) {
	path := filepath.Join(root, name)
	r.edited[path] = true
	parts := strings.Split(name, string(filepath.Separator))
	dir, base := filepath.Dir(path), filepath.Base(path)
	extension := strings.ToLower(filepath.Ext(base))
	if i := slices.Index(parts, "testdata"); i >= 0 {
		around := filepath.Join(root, filepath.Join(parts[:i]...))
		r.tested[around] = true
		if !holdsPackage(around) {
			r.sharedData = append(r.sharedData, around)
		}
	}
	switch {
	case base == "go.work":
		r.everything = true
	case slices.Contains(moduleFiles, base): // the graph says whose go.mod it is, and checksums change no code
	case strings.HasSuffix(base, "_test.go"):
		r.tested[dir] = true
	case extension == ".go":
		r.programs[dir] = true
		r.lostSource = r.lostSource || deleted
	case slices.Contains(compiledExtensions, extension): // a package above it may include it
		r.programs[nearestPackage(root, dir)] = true
	default:
		r.tested[nearestPackage(root, dir)] = true
		if deleted {
			r.lostFiles = append(r.lostFiles, path)
		}
	}
}

func holdsPackage(dir string) bool {
	entries, _ := os.ReadDir(dir) // a missing folder is an empty one
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" })
}

// nearestPackage returns the first folder with Go files from dir up to root, or else root.
func nearestPackage(root, dir string) string {
	for dir != root && !holdsPackage(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

func (r *reach) affects(p build.Package) bool {
	dir := resolved(p.Dir)
	sharesData := slices.ContainsFunc(r.sharedData, func(around string) bool { return files.Within(around, dir) })
	// A pattern that names no package at all is an error, whatever has changed.
	if r.everything || r.tested[dir] || sharesData || p.Dir == "" {
		return true
	}
	built := slices.Concat([]string{p.ImportPath}, r.nodes[p.ImportPath].Deps, r.nodes[p.ImportPath+".test"].Deps)
	return slices.ContainsFunc(built, func(path string) bool {
		n, listed := r.nodes[path]
		return listed && r.alters(n)
	})
}

// alters reports whether a package may compile to something else than before, its imports aside.
func (r *reach) alters(n build.Node) bool {
	embedsEdit := slices.ContainsFunc(n.EmbedFiles, func(name string) bool { return r.edited[filepath.Join(n.Dir, name)] })
	mayHaveEmbedded := len(n.EmbedPatterns) > 0 && slices.ContainsFunc(r.lostFiles, func(path string) bool { return files.Within(n.Dir, path) })
	moduleEdited := n.Module != nil && r.edited[resolved(n.Module.GoMod)]
	return r.programs[n.Dir] || embedsEdit || mayHaveEmbedded || moduleEdited || n.Error != nil && r.lostSource
}
