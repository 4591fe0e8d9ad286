// Package inproc holds the source of the code that runs inside a hooked test binary.
//
// The overlay mounts its subpackages in the Go distribution, where package testing imports them.
// They may therefore import only each other and what package testing already depends on.
package inproc

import "embed"

// ImportPath is the prefix of the subpackages in this module, and MountPath in the Go distribution.
const (
	ImportPath = "github.com/racerepro/racerepro/internal/inproc"
	MountPath  = "internal/racerepro"
)

// Source holds the subpackages, each a folder right below this one. The overlay leaves out their tests.
//
//go:embed */*.go
var Source embed.FS
