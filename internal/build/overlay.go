package build

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/files"
)

// replacements maps each path to the file that a build reads in its place, or to "" if it is to be absent.
type replacements map[string]string

// overlayFile is the format of go build -overlay.
type overlayFile struct{ Replace replacements }

func readOverlay(path string) (replacements, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file overlayFile
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("overlay %s: %w", path, err)
	}
	return file.Replace, nil
}

// readUsersOverlay makes the paths absolute. It leaves out the hooks that racerepro flags has added.
func readUsersOverlay(path string, from paths) (replacements, error) {
	written, err := readOverlay(path)
	if err != nil {
		return nil, err
	}
	replaced := replacements{}
	for _, source := range slices.Sorted(maps.Keys(written)) {
		replacement := written[source]
		if filepath.Base(replacement) == storedName(source) {
			continue
		}
		names, err := from.names(source)
		if err == nil && replacement != "" {
			replacement, err = from.file(replacement)
		}
		if err != nil {
			return nil, err
		}
		if _, twice := replaced[names[0]]; twice {
			return nil, fmt.Errorf("it names %s twice", names[0])
		}
		for _, name := range names {
			replaced[name] = replacement
		}
	}
	return replaced, nil
}

// storedName is the name of racerepro's own replacement for the file at path.
func storedName(path string) string {
	return fmt.Sprintf("%.4x-%s", sha256.Sum256([]byte(path)), filepath.Base(path))
}

// writeOverlay stores contents in dir, and last of all an overlay of them and of others.
func writeOverlay(dir string, contents map[string][]byte, others replacements) (string, error) {
	file := overlayFile{Replace: replacements{}}
	maps.Copy(file.Replace, others)
	for path, content := range contents {
		file.Replace[path] = filepath.Join(dir, storedName(path))
		if err := files.WriteAtomic(file.Replace[path], content); err != nil {
			return "", err
		}
	}
	index, err := json.Marshal(file)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, files.WriteAtomic(path, index)
}

// hooksAndUsers returns the overlay of the hooks alone, and its entries together with the user's.
func (t *Toolchain) hooksAndUsers(ctx context.Context, s settings) (hooks string, all replacements, err error) {
	if hooks, err = t.hooks(ctx, s); err != nil {
		return "", nil, err
	}
	if all, err = readOverlay(hooks); err != nil {
		return "", nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(s.replaced)) {
		if _, hooked := all[path]; hooked {
			return "", nil, fmt.Errorf("your -overlay replaces %s, which racerepro must replace for its hooks", path)
		}
		all[path] = s.replaced[path]
	}
	return hooks, all, nil
}

// hooks returns the overlay that holds the hooks, making it if the cache lacks any part. Processes
// that do so at once write the same bytes, a whole file at a time, so they need no lock.
func (t *Toolchain) hooks(ctx context.Context, s settings) (string, error) {
	key, err := t.Key()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(t.cache, "hooks", key)
	path := filepath.Join(dir, "overlay.json")
	if replaced, err := readOverlay(path); err == nil && len(replaced) > 0 && allExist(replaced) {
		return path, nil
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
	if path, err = writeOverlay(dir, contents, nil); err != nil {
		return "", fmt.Errorf("cannot store the hooks: %w", err)
	}
	return path, nil
}

func allExist(replaced replacements) bool {
	for _, path := range replaced {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			return false
		}
	}
	return true
}
