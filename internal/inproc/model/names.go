package model

import (
	"path"
	"strconv"
	"strings"
)

// Classifier tells whose code a frame is.
type Classifier struct {
	// Source is GOROOT/src, and Roots the user's folders, all with forward slashes.
	Source string
	Roots  []string
}

const ownModule = "github.com/racerepro/racerepro/"

// OwnFrame reports whether a frame belongs to the parts of racerepro that run inside a test.
func OwnFrame(function, file string) bool {
	base := path.Base(file)
	if strings.HasPrefix(base, "zz_racerepro_mem") || strings.Contains(file, "/internal/racerepro/") {
		return true
	}
	rest, own := strings.CutPrefix(function, ownModule)
	return own && !strings.HasSuffix(base, "_test.go") &&
		(strings.HasPrefix(rest, "sched") || strings.HasPrefix(rest, "checkers.") || strings.HasPrefix(rest, "internal/bridge.") ||
			strings.HasPrefix(rest, "internal/methods."))
}

// OwnPackage reports whether a package is one of racerepro's that a test may import.
func OwnPackage(path string) bool {
	rest, own := strings.CutPrefix(path, ownModule)
	return own && (strings.HasPrefix(rest, "sched") || rest == "checkers" || rest == "internal/bridge" || rest == "internal/methods" ||
		strings.HasPrefix(rest, "internal/inproc/"))
}

// Inserted reports whether a file is one that racerepro adds to the Go distribution.
func (c Classifier) Inserted(file string) bool {
	rest, standard := strings.CutPrefix(file, c.Source+"/")
	return standard && strings.Contains(rest, "racerepro")
}

// Frame describes a frame given by its function's full name.
func (c Classifier) Frame(function, file string, line int) Frame {
	origin := c.origin(function, file)
	return Frame{Func: ShortName(function), File: file, Line: line, Origin: origin, Plumbing: origin != User && c.plumbing(function, file)}
}

// plumbing reports whether a frame lies between a program and the kernel, the runtime or the test runner.
func (c Classifier) plumbing(function, file string) bool {
	rest, standard := strings.CutPrefix(file, c.Source+"/")
	if !standard {
		return strings.HasPrefix(function, "golang.org/x/sys/") || wrapsAtomic(function, file)
	}
	switch pkg := path.Dir(rest); pkg {
	case "bufio", "context", "fmt", "io", "io/fs", "net", "os", "reflect", "syscall", "testing", "testing/synctest", "time":
		return true
	default:
		return strings.HasPrefix(pkg, "internal/")
	}
}

// wrapsAtomic reports whether a function is a library's own spelling of one in package sync/atomic.
func wrapsAtomic(function, file string) bool {
	switch function[strings.LastIndex(function, ".")+1:] {
	case "Load", "Store", "Add", "Sub", "Inc", "Dec", "Swap", "CAS", "CompareAndSwap":
		folder, _, _ := strings.Cut(path.Base(path.Dir(file)), "@")
		return folder == "atomic" || strings.HasPrefix(path.Base(file), "atomic")
	}
	return false
}

func (c Classifier) origin(function, file string) Origin {
	standard := strings.HasPrefix(file, c.Source+"/")
	if OwnFrame(function, file) || c.Inserted(file) || !strings.Contains(file, "/") {
		return Tool
	}
	for _, root := range c.Roots {
		// A package of the standard library is the user's only while its own tests run.
		rest, inside := strings.CutPrefix(file, root+"/")
		if inside && !strings.HasPrefix(rest, "vendor/") && !strings.Contains(rest, "@v") && (!standard || !strings.Contains(rest, "/")) {
			return User
		}
	}
	switch {
	case standard && primitive(path.Dir(file[len(c.Source)+1:])):
		return Tool
	case standard:
		return Standard
	case strings.HasPrefix(function, "github.com/stretchr/testify/"), strings.HasPrefix(function, "pgregory.net/rapid."):
		return Tool
	}
	return Dependency
}

// primitive reports whether a package of the standard library only carries out its callers' operations.
func primitive(pkg string) bool {
	return pkg == "runtime" || pkg == "sync" || pkg == "sync/atomic" || pkg == "internal/sync" || strings.HasPrefix(pkg, "internal/runtime/")
}

// ShortName drops a function's package and type arguments. A closure is named after the function
// that holds its text, whatever that was inlined into, as in "(*Pool).run.func".
func ShortName(function string) string {
	if open, end := strings.Index(function, "["), strings.LastIndex(function, "]"); 0 <= open && open < end {
		function = strings.ReplaceAll(function, "[...]", "")
		if open, end = strings.Index(function, "["), strings.LastIndex(function, "]"); 0 <= open && open < end {
			function = function[:open] + function[end+1:]
		}
	}
	parts := strings.Split(function[strings.LastIndex(function, "/")+1:], ".")[1:]
	last := len(parts) - 1
	for last > 0 && generated(parts[last]) {
		last--
	}
	if last < 0 {
		return function
	}
	parts[last], _, _ = strings.Cut(parts[last], "-")
	if last == len(parts)-1 {
		return strings.Join(parts, ".")
	}
	if last > 0 && strings.HasPrefix(parts[last-1], "(") {
		return parts[last-1] + "." + parts[last] + closureSuffix
	}
	return parts[last] + closureSuffix
}

const closureSuffix = ".func"

func generated(part string) bool {
	part, _, _ = strings.Cut(part, "-")
	part, _, _ = strings.Cut(part, "#")
	stem := strings.TrimRight(part, "0123456789")
	return stem == "" || stem != part && (stem == "func" || stem == "gowrap" || stem == "deferwrap")
}

// Enclosing returns the declared function that a short name belongs to.
func Enclosing(short string) string { return strings.TrimSuffix(short, closureSuffix) }

// LabelPrefix and a goroutine's index in the trace stand for it in a checker's message. Its name is known only
// once the run is over, when a report puts that in.
const LabelPrefix = "goroutine #"

// Label returns that stand-in.
func Label(index int) string { return LabelPrefix + strconv.Itoa(index) }
