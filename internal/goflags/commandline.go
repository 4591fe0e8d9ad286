package goflags

import (
	"slices"
	"strings"
)

// valued names the flags of go test that are no booleans, and so may have their value in the next word.
var valued = []string{
	"C", "asmflags", "buildmode", "compiler", "gccgoflags", "gcflags", "installsuffix", "ldflags", "mod", "modfile",
	"overlay", "p", "pgo", "pkgdir", "tags", "toolexec",
	"covermode", "coverpkg", "coverprofile", "exec", "o", "vet",
	"bench", "benchtime", "blockprofile", "blockprofilerate", "count", "cpu", "cpuprofile", "fuzz", "fuzzminimizetime",
	"fuzztime", "list", "memprofile", "memprofilerate", "mutexprofile", "mutexprofilefraction", "outputdir", "parallel",
	"run", "shuffle", "skip", "timeout", "trace",
}

// HasValue reports whether a flag of go test, spelled with "test." or not, is no boolean.
func HasValue(name string) bool { return slices.Contains(valued, strings.TrimPrefix(name, "test.")) }

// OfGoTest returns the flags among the arguments of a go command, if that is go test.
func OfGoTest(args []string) (list List, isTest bool) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, bare, isFlag := read(args[i])
		switch {
		case !isFlag && !isTest && args[i] != "test":
			return nil, false
		case !isFlag:
			isTest = true
			continue
		case flag.Name == "args":
			return list, isTest
		case bare && slices.Contains(valued, flag.Name) && i+1 < len(args):
			i++
			flag.Value = args[i]
		}
		list = append(list, flag)
	}
	return list, isTest
}
