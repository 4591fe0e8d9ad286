package testing

// The files and variables that a worker reads, for the cache of go test.
//
// Package testing's own log would not do: it grows with every run, and writes its buffer out in the middle
// of one. This one has each entry once, with a whole path, and a run sees nothing of it.

import (
	rrabi "internal/racerepro/abi"
	"internal/racerepro/engine"
	rrtestlog "internal/testlog"
	"os"
	"path/filepath"
	"strings"
)

type rrInputs struct {
	// path is the log, and dir the working folder.
	path, dir string
	seen      map[[2]string]bool
}

// rrLogInputs takes over -test.testlogfile.
func rrLogInputs() {
	if *testlog == "" {
		return
	}
	log := &rrInputs{path: *testlog, seen: map[[2]string]bool{}}
	engine.API.Unobserved(func() { log.dir, _ = os.Getwd() }) // without one, paths stay relative
	*testlog = ""
	rrtestlog.SetLogger(log)
}

func (l *rrInputs) Getenv(name string) { l.note("getenv", name) }
func (l *rrInputs) Stat(name string)   { l.note("stat", name) }
func (l *rrInputs) Open(name string)   { l.note("open", name) }
func (l *rrInputs) Chdir(name string)  { l.note("chdir", name) }

// note passes over racerepro's own calls. The others take turns, so it needs no lock.
func (l *rrInputs) note(op, name string) {
	if !rrControlled() {
		return
	}
	rrabi.Runtime.Hide()
	defer rrabi.Runtime.Show()
	if op == "chdir" {
		op, l.dir = "stat", name
	}
	if op != "getenv" && !filepath.IsAbs(name) {
		name = filepath.Join(l.dir, name)
	}
	temporary := rrabi.Shared.TempDir != "" && strings.HasPrefix(name, rrabi.Shared.TempDir+string(os.PathSeparator))
	if temporary || l.seen[[2]string{op, name}] || strings.Contains(name, "\n") {
		return
	}
	l.seen[[2]string{op, name}] = true
	// The file is not kept open, so that a run finds the same descriptors free as its replay.
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	rrMust(err)
	_, err = file.WriteString(op + " " + name + "\n")
	rrMust(err)
	rrMust(file.Close())
}
