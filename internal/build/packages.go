package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Package is a package whose tests may be explored.
type Package struct {
	ImportPath, Dir string
	// Root is its module's folder, and Roots all the folders of the user's code.
	Root  string
	Roots []string
	// InMainModule is false for a dependency and for the standard library.
	InMainModule bool
	HasTests     bool
	// Problem is why it cannot be loaded, if it cannot.
	Problem string
	// ListedIn is the folder in which the go command found it.
	ListedIn string
	// patterns name it to the go command.
	patterns []string
}

type listed struct {
	ImportPath, Dir           string
	TestGoFiles, XTestGoFiles []string
	Module                    *struct {
		Dir  string
		Main bool
	}
	Error *struct{ Err string }
}

// Packages lists the packages that the patterns match.
func (t *Toolchain) Packages(ctx context.Context, o Options, patterns []string) ([]Package, error) {
	s, err := t.settings(o)
	if err != nil {
		return nil, err
	}
	args := []string{"-e", "-find", "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles,Module,Error", "--"}
	out, err := t.list(ctx, s, append(args, patterns...)...)
	if err != nil {
		return nil, err
	}
	mainModules := t.mainModules(ctx, s)
	all, err := decodeAll[listed](out)
	if err != nil {
		return nil, err
	}
	var packages []Package
	for _, l := range all {
		p := Package{ImportPath: l.ImportPath, Dir: l.Dir, Root: l.Dir, HasTests: len(l.TestGoFiles)+len(l.XTestGoFiles) > 0}
		p.ListedIn = t.Dir
		if p.patterns = []string{l.ImportPath}; l.ImportPath == "command-line-arguments" {
			p.patterns, p.InMainModule = patterns, true
		}
		if l.Module != nil && l.Module.Dir != "" {
			p.Root, p.InMainModule = l.Module.Dir, l.Module.Main
		}
		if l.Error != nil {
			p.Problem = l.Error.Err
		}
		p.Roots = append([]string{filepath.ToSlash(p.Root)}, mainModules...)
		packages = append(packages, p)
	}
	if len(packages) == 0 {
		return nil, errors.New("no packages match " + strings.Join(patterns, " "))
	}
	return packages, nil
}

// decodeAll reads the output of go list -json.
func decodeAll[T listed | Node](out []byte) ([]T, error) {
	var all []T
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var one T
		if err := decoder.Decode(&one); err != nil {
			return nil, fmt.Errorf("cannot read the output of go list: %w", err)
		}
		all = append(all, one)
	}
	return all, nil
}

// mainModules returns the folders of the main module, or of a workspace's. Outside a module there are none.
func (t *Toolchain) mainModules(ctx context.Context, s settings) []string {
	out, err := t.list(ctx, s, "-m", "-f", "{{.Dir}}")
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(filepath.ToSlash(string(out)), func(r rune) bool { return r == '\n' || r == '\r' })
}
