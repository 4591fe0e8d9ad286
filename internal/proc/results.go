package proc

// What go test wants of a test's process, and must get from all that stand in for it: its coverage
// counters, and the files and variables that it has read.

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/racerepro/racerepro/internal/files"
)

// deliverCoverage copies the counters that a process has left in dir. One that crashed has left none.
func deliverCoverage(dir, coverDir string) {
	entries, _ := os.ReadDir(dir) // without counters, the report is merely lower
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, "covcounters.") && !strings.HasPrefix(name, "covmeta.") {
			continue
		}
		if _, err := os.Stat(filepath.Join(coverDir, name)); err == nil {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = files.WriteAtomic(filepath.Join(coverDir, name), content)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "racerepro: coverage of explored runs is lost:", err)
		}
	}
}

// repeatInputs reads in this process what a worker has read. Package os then tells the cache of go test.
// The log has one "getenv NAME", "stat PATH" or "open PATH" a line.
func repeatInputs(path string) {
	log, _ := os.ReadFile(path) // it may have read nothing
	for line := range strings.Lines(string(log)) {
		op, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if op == "getenv" {
			_ = os.Getenv(name)
			continue
		}
		// Opening a pipe or a device could have an effect. Of those, and of missing files, a stat tells all.
		info, err := os.Stat(name)
		if op != "open" || err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			continue
		}
		if file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			_ = file.Close() // it was not even read
		}
	}
}
