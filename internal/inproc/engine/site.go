package engine

import (
	"path"
	"runtime"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// A site is a call stack at which an operation happens.
type site struct {
	pcHash uint64
	// key hashes name, and fine the innermost calls with their lines. Both are the same in every build.
	key  uint64
	fine uint32
	// quiet sites lie in library code whose interleavings are of no interest to a test, and whose
	// steps vary with what the process has cached. They are no scheduling points.
	quiet bool
	// name has no line number, so that recordings survive edits.
	name string
	op   abi.Op
	// near is the most interesting of the innermost frames, and innermost the origin of the first.
	near      model.Frame
	innermost model.Origin
	stack     model.Stack
	statement *goStatement
}

// nowhere is the site of a goroutine that has not started.
var nowhere = &site{}

// goStatement tallies the goroutines that one go statement started in the latest run that reached it.
type goStatement struct {
	identity uint64
	run      uint64
	alive    int
}

var (
	classifier   model.Classifier
	siteTable    = make([]*site, 1<<10) // open addressing
	siteCount    int
	goStatements = map[model.Frame]*goStatement{}
)

func siteOf(g *goroutine, op abi.Op) *site {
	h := abi.Captured.Hash + uint64(op)*0x9e3779b97f4a7c15
	if g.site.pcHash == h { // a loop with one operation
		return g.site
	}
	mask := uint64(len(siteTable) - 1)
	for i := h * 0x9e3779b97f4a7c15 >> 32 & mask; ; i = (i + 1) & mask {
		if s := siteTable[i]; s == nil {
			return addSite(newSite(h, abi.Captured.PCs[:abi.Captured.Depth], op))
		} else if s.pcHash == h {
			return s
		}
	}
}

func addSite(s *site) *site {
	if siteCount++; 2*siteCount > len(siteTable) {
		old := siteTable
		siteTable, siteCount = make([]*site, 2*len(old)), 1
		for _, kept := range old {
			if kept != nil {
				addSite(kept)
			}
		}
	}
	mask := uint64(len(siteTable) - 1)
	i := s.pcHash * 0x9e3779b97f4a7c15 >> 32 & mask
	for siteTable[i] != nil {
		i = (i + 1) & mask
	}
	siteTable[i] = s
	return s
}

func newSite(pcHash uint64, pcs []uintptr, op abi.Op) *site {
	s := &site{pcHash: pcHash, op: op, stack: symbolize(pcs)}
	// Everything but the stack must come out the same however deep that was captured.
	near := s.stack
	if len(pcs) > abi.SiteDepth {
		near = symbolize(pcs[:abi.SiteDepth])
	}
	s.near = near.Site()
	const fineDepth = 3
	depth, fine := 0, uint64(op)
	for _, f := range near {
		class := classify(f)
		if class == transparent || depth == 0 && class == passThrough && !isLocking(op) {
			continue
		}
		if depth == 0 {
			s.name = path.Base(f.File) + ":" + model.Enclosing(f.Func)
			s.key, s.innermost = hashString(s.name), f.Origin
			s.quiet = class != loud && !alwaysLoud(op)
		}
		fine = fine*31 + hashString(path.Base(f.File)) + uint64(f.Line)
		if depth++; depth == fineDepth {
			break
		}
	}
	s.fine = uint32(fine ^ fine>>32)
	if op == abi.OpSpawned || op == abi.OpTimer {
		s.statement = goStatementAt(s.stack.Site())
	}
	return s
}

func goStatementAt(f model.Frame) *goStatement {
	if goStatements[f] == nil {
		goStatements[f] = &goStatement{identity: hashString(f.File) + uint64(f.Line)}
	}
	return goStatements[f]
}

func (r *run) countSpawn(s *goStatement) {
	if s.run != shared.Run {
		s.run, s.alive = shared.Run, 0
		r.statements = append(r.statements, s)
	}
	s.alive++
}

// isLocking reports whether op is how a library guards its own caches.
func isLocking(op abi.Op) bool {
	return abi.OpLock <= op && op <= abi.OpOnceDone || abi.OpMapLoad <= op && op <= abi.OpCompareAndSwap
}

func alwaysLoud(op abi.Op) bool {
	switch op {
	case abi.OpSleep, abi.OpYield, abi.OpSpawned, abi.OpSemaphore, abi.OpNet, abi.OpCheck:
		return true
	}
	return false
}

type frameClass uint8

const (
	loud        frameClass = iota
	transparent            // implements the operation
	passThrough            // works on its caller's channels and timers, and on its own locks
	quiet
)

func classify(f model.Frame) frameClass {
	rest, standard := strings.CutPrefix(f.File, classifier.Source+"/")
	if !standard {
		if strings.Contains(f.File, "pgregory.net/rapid") {
			return quiet
		} else if f.Origin == model.Tool && !strings.Contains(f.File, "/testify") {
			return transparent
		}
		return loud
	}
	if strings.HasSuffix(rest, "_test.go") {
		return loud
	}
	pkg := path.Dir(rest)
	top, _, _ := strings.Cut(pkg, "/")
	switch {
	case pkg == "runtime", top == "sync", pkg == "maps", pkg == "slices", pkg == "iter", pkg == "internal/sync",
		strings.HasPrefix(pkg, "internal/runtime/"), strings.HasPrefix(pkg, "internal/racerepro/"):
		return transparent
	case pkg == "reflect", pkg == "time", pkg == "net":
		return passThrough
	case f.Origin == model.User, pkg == "crypto/tls", pkg == "os/exec", pkg == "os/signal", pkg == "internal/singleflight":
		return loud
	}
	switch top {
	case "testing", "fmt", "os", "syscall", "internal", "encoding", "crypto", "regexp", "mime", "math", "hash",
		"compress", "unique", "weak", "strings", "bytes", "strconv", "unicode", "text", "html", "go", "image", "flag", "runtime":
		return quiet
	}
	if top == "vendor" || pkg == "net/textproto" || pkg == "net/netip" {
		return quiet
	}
	return loud
}

// symbolize turns return addresses into frames, leaving out those that the compiler generated.
func symbolize(pcs []uintptr) model.Stack {
	var stack model.Stack
	// Inlined calls are only expanded for an address that has another after it.
	frames := runtime.CallersFrames(append(pcs[:len(pcs):len(pcs)], 0))
	deferLine := 0
	for more := len(pcs) > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		last := f.Function[strings.LastIndex(f.Function, ".")+1:]
		switch {
		case strings.HasPrefix(last, "deferwrap"):
			deferLine = f.Line
		case classifier.Inserted(f.File):
		case f.Function != "" && f.File != "<autogenerated>" && !strings.HasPrefix(last, "gowrap"):
			frame := classifier.Frame(f.Function, f.File, f.Line)
			if deferLine != 0 && frame.Origin >= model.Dependency && deferLine <= f.Line {
				frame.Line = deferLine
			}
			stack, deferLine = append(stack, frame), 0
		case len(stack) == 0 || stack.Site().Origin < model.Dependency:
			if strings.HasPrefix(last, "gowrap") { // all there is of "go wg.Wait()"
				stack = append(stack, classifier.Frame(f.Function, f.File, f.Line))
			}
		}
	}
	return stack
}

// ownStack is the stack of the calling goroutine. Unlike frame pointers, it is exact across a fault.
func ownStack() model.Stack {
	pcs := make([]uintptr, 2*abi.FullDepth)
	return symbolize(pcs[:runtime.Callers(1, pcs)])
}

// sourceRoot returns GOROOT/src as it appears in frames.
func sourceRoot() string {
	var pc [1]uintptr
	runtime.Callers(0, pc[:])
	frame, _ := runtime.CallersFrames(pc[:]).Next()
	return path.Dir(path.Dir(frame.File))
}
