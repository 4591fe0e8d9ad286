package build

// The hooks in racerepro's cache.
//
// That may lie inside the user's module, as CI systems like it. So no file there ends in .go, which
// "./..." and gofmt would pick up, and git is told to ignore them all. It may also come back damaged from
// wherever CI keeps it. So it has a checksum, and is made again if that does not fit.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/files"
)

const checksumName = "checksum"

// hookName is the name of the hooked version of the file at path.
func hookName(path string) string { return storedName(path) + ".hooked" }

// hooks returns the overlay that holds the hooks, making it unless the cache has it whole. Processes
// that do so at once write the same bytes, a whole file at a time, so they need no lock.
func (t *Toolchain) hooks(ctx context.Context, s settings) (string, error) {
	key, err := t.Key()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(t.cache, "hooked", key)
	if intact(dir) {
		return filepath.Join(dir, overlayName), nil
	}
	s.flags = s.flags.Only("mod", "modfile") // all builds share the result
	deps, err := t.list(ctx, s, "-deps", "testing")
	if err != nil {
		return "", err
	}
	contents, err := t.Files(strings.Fields(string(deps)))
	if err != nil {
		return "", err
	}
	if err := storeHooks(dir, contents); err != nil {
		return "", fmt.Errorf("cannot store the hooks in %s, which may be removed: %w", dir, err)
	}
	return filepath.Join(dir, overlayName), nil
}

func storeHooks(dir string, contents map[string][]byte) error {
	if err := files.WriteAtomic(filepath.Join(dir, ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	replaced := replacements{}
	for path, content := range contents {
		replaced[path] = filepath.Join(dir, hookName(path))
		if err := files.WriteAtomic(replaced[path], content); err != nil {
			return err
		}
	}
	if _, err := writeOverlay(dir, nil, replaced); err != nil {
		return err
	}
	sum, err := checksum(dir)
	if err != nil {
		return err
	}
	return files.WriteAtomic(filepath.Join(dir, checksumName), sum)
}

func intact(dir string) bool {
	sum, err := checksum(dir)
	stored, _ := os.ReadFile(filepath.Join(dir, checksumName)) // a missing one does not fit
	return err == nil && slices.Equal(sum, stored)
}

// checksum covers the overlay in dir, and each file that it names. It covers dir too, since an overlay
// that has been copied still names the files in the old place.
func checksum(dir string) ([]byte, error) {
	replaced, err := readOverlay(filepath.Join(dir, overlayName))
	if err != nil {
		return nil, err
	}
	described := []byte(dir)
	for _, path := range slices.Sorted(maps.Keys(replaced)) {
		content, err := os.ReadFile(replaced[path])
		if err != nil {
			return nil, err
		}
		described = fmt.Appendf(described, "\n%q %q %x", path, replaced[path], sha256.Sum256(content))
	}
	return fmt.Appendf(nil, "%x\n", sha256.Sum256(described)), nil
}
