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

	"github.com/racerepro/racerepro/internal/files"
)

// replacements maps each path to the file that a build reads in its place, or to "" if it is to be absent.
type replacements map[string]string

const overlayName = "overlay.json"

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
		if filepath.Base(replacement) == hookName(source) {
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
	path := filepath.Join(dir, overlayName)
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
