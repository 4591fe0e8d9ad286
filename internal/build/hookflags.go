package build

// The flags that make a build a hooked one.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/goflags"
	"github.com/racerepro/racerepro/runtime/overlay"
)

// hookFlags takes the place of the user's -overlay, -vet and -gcflags.
func hookFlags(overlayPath string, usersCompilerFlags []string) goflags.List {
	// go vet cannot enter the packages that exist only in the overlay.
	flags := goflags.List{{Name: "overlay", Value: overlayPath}, {Name: "vet", Value: "off"}}
	for _, value := range compilerFlags(usersCompilerFlags) {
		flags = append(flags, goflags.Flag{Name: "gcflags", Value: value})
	}
	return flags
}

// compilerFlags merges the user's -gcflags values with those that the hooks need. Given its own
// result, as it is under racerepro flags, it returns the same.
func compilerFlags(users []string) []string {
	var everywhere string
	var specific []string
	for _, value := range users {
		if slices.Contains(overlay.CompilerFlags(everywhere)[1:], value) {
			continue
		}
		value = strings.TrimSpace(strings.ReplaceAll(value, overlay.HookFlag, ""))
		if extra, all := strings.CutPrefix(value, "all="); all {
			everywhere = extra
			specific = nil
		} else {
			specific = append(specific, strings.TrimSpace(value+" "+overlay.HookFlag))
		}
	}
	return slices.Insert(overlay.CompilerFlags(everywhere), 1, specific...)
}

// HookedGoFlags returns a value of GOFLAGS under which go test builds hooked binaries of the same code.
func (t *Toolchain) HookedGoFlags(ctx context.Context) (string, error) {
	s, err := t.settings(Options{})
	if err != nil {
		return "", err
	}
	path, replaced, err := t.hooksAndUsers(ctx, s)
	if err != nil {
		return "", err
	}
	if len(s.replaced) > 0 { // the go command takes only one overlay
		name := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", replaced)))
		if path, err = writeOverlay(filepath.Join(t.cache, "overlays", name), nil, replaced); err != nil {
			return "", fmt.Errorf("cannot store the overlay: %w", err)
		}
	}
	kept := t.goflags.Without("overlay", "vet", "gcflags")
	return append(kept, hookFlags(path, s.flags.Values("gcflags"))...).Join()
}
