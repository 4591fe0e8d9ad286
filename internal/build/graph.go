package build

import (
	"context"
	"slices"
)

// Node is a package as some build has it. One that is compiled anew for the tests of p is "q [p.test]",
// and their binary is "p.test".
type Node struct {
	ImportPath, Dir string
	// ForTest is p, for such a package.
	ForTest  string
	Standard bool
	// Deps holds the import paths of all that it imports, directly or not.
	Deps []string
	// EmbedFiles are relative to Dir.
	EmbedFiles, EmbedPatterns []string
	Module                    *struct{ GoMod string }
	Error                     *struct{ Err string }
}

// Graph lists the packages that the patterns match, their tests, and all that those import.
func (t *Toolchain) Graph(ctx context.Context, o Options, patterns []string) ([]Node, error) {
	s, err := t.settings(o)
	if err != nil {
		return nil, err
	}
	args := []string{"-e", "-deps", "-test", "-json=ImportPath,Dir,ForTest,Standard,Deps,EmbedFiles,EmbedPatterns,Module,Error", "--"}
	out, err := t.list(ctx, s, slices.Concat(args, patterns)...)
	if err != nil {
		return nil, err
	}
	return decodeAll[Node](out)
}
