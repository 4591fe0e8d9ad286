package goflags

import "slices"

// valued names the flags of go test that are no booleans, and so may have their value in the next word.
var valued = []string{
	"C", "asmflags", "buildmode", "compiler", "gccgoflags", "gcflags", "installsuffix", "ldflags", "mod", "modfile",
	"overlay", "p", "pgo", "pkgdir", "tags", "toolexec",
	"covermode", "coverpkg", "coverprofile", "exec", "o", "vet",
	"bench", "benchtime", "blockprofile", "blockprofilerate", "count", "cpu", "cpuprofile", "fuzz", "fuzzminimizetime",
	"fuzztime", "list", "memprofile", "memprofilerate", "mutexprofile", "mutexprofilefraction", "outputdir", "parallel",
	"run", "shuffle", "skip", "timeout", "trace",
}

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
