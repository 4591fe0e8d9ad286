package callsite

// The site of a system call. The standard library puts many frames between that and its caller, and
// changes them between releases. So all of the stack counts, and none of the library's part.

import (
	"path"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

func describeSyscall(stack model.Stack, source string) *Site {
	s := &Site{Op: abi.OpSyscall, Near: stack.Site(), Innermost: model.Standard}
	first := slices.IndexFunc(stack, func(f model.Frame) bool { return f.Origin >= model.Dependency })
	if first < 0 {
		first = len(stack)
	}
	s.Quiet = slices.ContainsFunc(stack[:first], func(f model.Frame) bool { return fillsCache(f, source) })
	s.Private = s.Quiet
	callers := slices.DeleteFunc(slices.Clone(stack[first:]), func(f model.Frame) bool { return f.Origin < model.Dependency })
	s.Fine = fineHash(abi.OpSyscall, callers[:min(len(callers), fineDepth)])
	if len(callers) > 0 {
		s.Name, s.Innermost = nameOf(callers[0]), callers[0].Origin
		s.Key = model.Hash(s.Name)
	}
	return s
}

// fillsCache reports whether the standard library, in this frame, reads something that it then remembers,
// such as the time zone or the hosts file. A first run does that, and later ones do not.
func fillsCache(f model.Frame, source string) bool {
	switch pkg, _ := standardPackage(f, source); pkg {
	case "sync":
		return f.Func == "(*Once).doSlow"
	case "net":
		return slices.Contains([]string{"parse.go", "hosts.go", "nss.go", "conf.go", "dnsconfig_unix.go"}, path.Base(f.File)) ||
			f.Func == "(*resolverConfig).tryUpdate"
	}
	return false
}
