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
	"github.com/racerepro/racerepro/runtime/overlay"
)

// overlayFile is the format of go build -overlay.
type overlayFile struct{ Replace map[string]string }

func readOverlay(path string) (map[string]string, error) {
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

// writeOverlay stores contents in dir, and last of all an overlay of them and of others.
func writeOverlay(dir string, contents map[string][]byte, others map[string]string) (string, error) {
	file := overlayFile{Replace: map[string]string{}}
	maps.Copy(file.Replace, others)
	for path, content := range contents {
		file.Replace[path] = filepath.Join(dir, fmt.Sprintf("%.4x-%s", sha256.Sum256([]byte(path)), filepath.Base(path)))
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

// hooks returns the overlay that holds the hooks, making it if the cache lacks any part. Processes
// that do so at once write the same bytes, a whole file at a time, so they need no lock.
func (t *Toolchain) hooks(ctx context.Context) (string, error) {
	key, err := t.Key()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(t.cache, "hooks", key)
	path := filepath.Join(dir, "overlay.json")
	if replaced, err := readOverlay(path); err == nil && len(replaced) > 0 && allExist(replaced) {
		return path, nil
	}
	deps, err := t.run(ctx, "list", "-deps", "-overlay=", "testing")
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

func allExist(replaced map[string]string) bool {
	for _, path := range replaced {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			return false
		}
	}
	return true
}

// compilerFlags merges the user's -gcflags values with those that the hooks need.
func compilerFlags(users []string) []string {
	var everywhere string
	var specific []string
	for _, value := range users {
		if strings.Contains(value, overlay.HookFlag) || slices.Contains(overlay.CompilerFlags(""), value) {
			continue // from racerepro flags
		}
		if extra, all := strings.CutPrefix(value, "all="); all {
			everywhere, specific = extra, nil
		} else if value != "" {
			specific = append(specific, value+" "+overlay.HookFlag)
		}
	}
	values := overlay.CompilerFlags(everywhere)
	values = slices.Insert(values, 1, specific...)
	for i := range values {
		values[i] = "-gcflags=" + values[i]
	}
	return values
}

// GoFlags returns a value of GOFLAGS under which go test builds hooked binaries.
func (t *Toolchain) GoFlags(ctx context.Context) (string, error) {
	path, err := t.hooks(ctx)
	if err != nil {
		return "", err
	}
	// go vet cannot enter the packages that exist only in the overlay.
	flags := append([]string{"-overlay=" + path, "-vet=off"}, compilerFlags(flagValues(t.goflags, "gcflags"))...)
	kept := slices.DeleteFunc(slices.Clone(t.goflags), func(flag string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		return name == "overlay" || name == "vet" || name == "gcflags"
	})
	flags = append(kept, flags...)
	for i, flag := range flags {
		if strings.Contains(flag, "'") && strings.Contains(flag, " ") {
			flags[i] = `"` + flag + `"`
		} else if strings.Contains(flag, " ") {
			flags[i] = "'" + flag + "'"
		}
	}
	return strings.Join(flags, " "), nil
}
