package build

import (
	"os"
	"path/filepath"
)

// NewScratch makes a folder for binaries and their output, where go test would. Its path holds in any
// working folder.
func NewScratch() (string, error) {
	dir, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), "racerepro")
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// inScratch calls f with a folder that lasts no longer than the call.
func inScratch(f func(dir string) ([]byte, error)) ([]byte, error) {
	dir, err := NewScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // nothing depends on it
	return f(dir)
}
