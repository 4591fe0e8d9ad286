package build

// What the paths in the user's flags stand for.
//
// The go command takes a relative path from the folder that it runs in, and so too the paths inside
// an overlay, wherever the overlay's own file lies. A hooked build may run elsewhere, so each path is
// made absolute first. Were it not, go would accept {"a/a.go": "b.go"} in any folder, match no file,
// and build the code that the user meant to replace.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// paths holds the fields of Options that say where a path leads.
type paths struct {
	origin string
	lost   bool
	mirror func(string) string
}

var errOriginLost = errors.New("it is not known which folder the go command ran in: make the path absolute")

func (p paths) absolute(path string) (string, error) {
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path), nil
	case p.lost:
		return "", fmt.Errorf("%s is relative, and %w", path, errOriginLost)
	}
	return filepath.Join(p.origin, path), nil
}

// mirrored returns a path's counterpart in the copy of the tree. It need not exist on either side.
func (p paths) mirrored(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Join(p.mirror(filepath.Dir(path)), filepath.Base(path))
	}
	return filepath.Join(p.mirror(p.origin), path)
}

// file returns what to read for path: the copy's own version, unless only the user's tree has one.
func (p paths) file(path string) (string, error) {
	if p.mirror != nil {
		if _, err := os.Stat(p.mirrored(path)); err == nil {
			return p.mirrored(path), nil
		}
	}
	return p.absolute(path)
}

// names returns the paths by which a build may come to the file at path.
func (p paths) names(path string) ([]string, error) {
	absolute, err := p.absolute(path)
	if p.mirror == nil {
		return []string{absolute}, err
	}
	return []string{absolute, p.mirrored(path)}, err
}
