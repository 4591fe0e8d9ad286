package program

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An Overlay maps source files to the files that the build reads in their place.
type Overlay map[string]string

// ReadOverlay reads the file that -overlay names in the build flags, if any.
func ReadOverlay(dir string, flags []string) (Overlay, error) {
	var path string
	for i, flag := range flags {
		name, value, joined := strings.Cut(flag, "=")
		if name != "-overlay" && name != "--overlay" {
			continue
		}
		if path = value; !joined && i+1 < len(flags) {
			path = flags[i+1]
		}
	}
	if path == "" {
		return nil, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(Resolve(dir, path))
	if err != nil {
		return nil, err
	}
	var file struct{ Replace map[string]string }
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("overlay %s: %w", path, err)
	}
	overlay := Overlay{}
	for source, replacement := range file.Replace {
		overlay[Resolve(dir, source)] = Resolve(dir, replacement)
	}
	return overlay, nil
}

// ReadFile returns what the build reads for path.
func (o Overlay) ReadFile(path string) ([]byte, error) { return os.ReadFile(cmp.Or(o[path], path)) }

// Resolve returns path, taken from dir if it is relative.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
