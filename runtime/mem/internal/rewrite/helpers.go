package rewrite

import (
	_ "embed"
	"fmt"
	"go/types"
	"strings"
)

// prefix starts every name that the instrumented code declares.
const prefix = "_rr"

// A helper is a function of helpers.go.txt.
type helper string

const (
	readAt     helper = prefix + "Read"
	writeAt    helper = prefix + "Write"
	readMap    helper = prefix + "ReadMap"
	writeMap   helper = prefix + "WriteMap"
	readSlice  helper = prefix + "ReadSlice"
	writeSlice helper = prefix + "WriteSlice"
	growSlice  helper = prefix + "GrowSlice"
	loadNow    helper = prefix + "Now"
	andThen    helper = prefix + "Then"
	lengthOf   helper = prefix + "Len"
	noEscape   helper = prefix + "NoEscape"
)

//go:embed helpers.go.txt
var helpersText string

// Helpers returns the file that the instrumented files of the named package need.
func Helpers(packageName string) []byte {
	return []byte(strings.Replace(helpersText, "package helpers", "package "+packageName, 1))
}

// CheckNames reports why Helpers cannot join pkg, if it cannot.
func CheckNames(pkg *types.Package) error {
	for _, name := range []string{"bool", "cap", "int", "len", "uintptr"} {
		// The helpers avoid the predeclared names that packages do redeclare, such as any and min.
		if pkg.Scope().Lookup(name) != nil {
			return fmt.Errorf("it redeclares %s at package level", name)
		}
	}
	return nil
}
