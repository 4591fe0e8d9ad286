package overlay

import (
	"fmt"
	"strings"
)

// The functions of sync/atomic are compiler intrinsics and assembly. The originals are renamed
// "raw...", and generated wrappers with a scheduling point take their names.

const atomicName = `((?:Load|Store|Swap|CompareAndSwap|Add|And|Or)(?:Int32|Int64|Uint32|Uint64|Uintptr|Pointer))\b`

func atomicRenames(t Target) []rewrite {
	declared := rewrite{"sync/atomic", "doc.go", `(?m)^(func|//go:linknamestd) ` + atomicName, "$1 raw$2"}
	declared64 := declared
	declared64.file = "doc_64.go"
	linked := rewrite{"runtime", "race.go", `sync/atomic\.` + atomicName, "sync/atomic.raw$1"}
	linkedPointers := linked
	linkedPointers.file = "atomic_pointer.go"
	return []rewrite{
		declared, declared64, linked, linkedPointers,
		{"sync/atomic", "asm.s", `TEXT ·` + atomicName, "TEXT ·raw$1"},
		{"runtime", "race_" + t.Arch + ".s", `sync∕atomic·` + atomicName, "sync∕atomic·raw$1"},
	}
}

// atomicForms describes each family of functions, with T for the operand's type.
var atomicForms = []struct {
	name, params, result, op string
	// operand is what the hook compares with the old value to tell whether anything changes.
	operand string
	// plain does the same without synchronising.
	plain    string
	pointers bool
}{
	{"Load", "", "T", "OpLoad", "", "return *addr", true},
	{"Store", "val", "", "OpStore", "val", "*addr = val; return", true},
	{"Swap", "val", "T", "OpStore", "val", "val, *addr = *addr, val; return val", true},
	{"CompareAndSwap", "old, val", "bool", "OpCompareAndSwap", "old", "if *addr != old { return false }; *addr = val; return true", true},
	{"Add", "val", "T", "OpAdd", "val", "*addr += val; return *addr", false},
	{"And", "val", "T", "OpAdd", "^val", "val, *addr = *addr, *addr&val; return val", false},
	{"Or", "val", "T", "OpAdd", "val", "val, *addr = *addr, *addr|val; return val", false},
}

func atomicWrappers() []byte {
	var b strings.Builder
	b.WriteString("package atomic\n\nimport (\n\trrabi \"internal/racerepro/abi\"\n\t\"unsafe\"\n)\n")
	for _, form := range atomicForms {
		for _, suffix := range []string{"Int32", "Int64", "Uint32", "Uint64", "Uintptr", "Pointer"} {
			typ, operand := strings.ToLower(suffix), "0"
			if suffix == "Pointer" {
				if !form.pointers {
					continue
				}
				typ = "unsafe.Pointer"
			}
			if form.operand != "" {
				operand = "uint64(uintptr(" + form.operand + "))"
			}
			params, args, give := "", "", ""
			if form.params != "" {
				params, args = ", "+form.params+" "+typ, ", "+form.params
			}
			if form.result != "" {
				give = "return "
			}
			name := form.name + suffix
			fmt.Fprintf(&b, "\nfunc %s(addr *%s%s) %s {\n", name, typ, params, strings.ReplaceAll(form.result, "T", typ))
			fmt.Fprintf(&b, "\tif rrAtomic(rrabi.%s, unsafe.Pointer(addr), unsafe.Sizeof(*addr), %s) {\n\t\t%s\n\t}\n", form.op, operand, form.plain)
			fmt.Fprintf(&b, "\t%sraw%s(addr%s)\n}\n", give, name, args)
		}
	}
	return []byte(b.String())
}

// HookFlag is the compiler flag without which atomic operations bypass their hooks.
const HookFlag = "-d=ssa/intrinsics/off"

// CompilerFlags returns the -gcflags values that keep the compiler from replacing the wrappers with
// instructions, each with extra added. The packages left alone need their intrinsics, and their
// atomic operations are never scheduling points.
func CompilerFlags(extra string) []string {
	if extra == "" {
		extra = "-dwarf=false" // it would only slow the build
	}
	hooked := strings.TrimSpace(extra + " " + HookFlag)
	flags := []string{"all=" + hooked}
	for _, pattern := range []string{"runtime/...", "sync", "internal/...", "math/...", "crypto/..."} {
		flags = append(flags, pattern+"="+extra)
	}
	return append(flags, "crypto/tls="+hooked)
}
