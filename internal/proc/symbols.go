package proc

// Finding a program's package-level variables, so that a worker can tell whether a run changes them.

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/racerepro/racerepro/internal/inproc/globals"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// layouts holds a function for each binary, which reads it once.
var layouts sync.Map

// Forget drops what is known of a binary that will not run again.
func Forget(binary string) { layouts.Delete(binary) }

func (p *Program) layout() globals.Layout {
	read, _ := layouts.LoadOrStore(p.Binary, sync.OnceValue(func() globals.Layout {
		file, err := elf.Open(p.Binary)
		if err != nil {
			return globals.Layout{} // every run then counts as having changed them
		}
		defer func() { _ = file.Close() }() // it was only read
		symbols, _ := file.Symbols()        // a stripped binary has none
		return layoutOf(symbols, ownerFilter(p.Source))
	}))
	return read.(func() globals.Layout)()
}

// segments are the parts of a Go program's data. Each begins at the symbol runtime.NAME, and ends at runtime.eNAME.
var segments = []struct {
	name     string
	pointers bool
}{{"noptrdata", false}, {"data", true}, {"bss", true}, {"noptrbss", false}}

func layoutOf(symbols []elf.Symbol, counts func(name string) bool) globals.Layout {
	slices.SortFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	address := func(name string) int64 {
		i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
		if i < 0 {
			return 0
		}
		return int64(symbols[i].Value)
	}
	data := address("runtime.data")
	layout := globals.Layout{Known: data != 0}
	for _, segment := range segments {
		named, end := address("runtime."+segment.name), address("runtime.e"+segment.name)
		start := named
		for _, s := range symbols {
			at := int64(s.Value)
			if at < start || at > end {
				continue
			}
			if at > named {
				layout.Unnamed = append(layout.Unnamed, globals.Span{Offset: named - data, Size: at - named, Pointers: segment.pointers})
			}
			named = max(named, at+int64(s.Size))
			if s.Size > 0 && counts(s.Name) {
				layout.Variables = append(layout.Variables, globals.Span{Offset: at - data, Size: int64(s.Size), Pointers: segment.pointers})
			}
		}
	}
	slices.SortFunc(layout.Unnamed, func(a, b globals.Span) int { return cmp.Compare(a.Offset, b.Offset) })
	return layout
}

// ownerFilter returns the test for a variable of the user's or a dependency's. source is GOROOT/src.
func ownerFilter(source string) func(symbol string) bool {
	standard := map[string]bool{}
	return func(symbol string) bool {
		folder := strings.LastIndex(symbol, "/") + 1
		base, _, _ := strings.Cut(symbol[folder:], ".")
		pkg := symbol[:folder] + strings.ReplaceAll(base, "%2e", ".")
		// The compiler's and the linker's own symbols have these in their names.
		if strings.Contains(symbol, "..") || strings.Contains(symbol, ":") || pkg == symbol {
			return false
		}
		// Package main is the one that go test writes. A command's own has its import path here.
		if pkg == "main" || model.OwnPackage(pkg) || strings.HasPrefix(pkg, "internal/") || strings.HasPrefix(pkg, "pgregory.net/rapid") {
			return false
		}
		if _, known := standard[pkg]; !known {
			_, err := os.Stat(filepath.Join(source, filepath.FromSlash(pkg)))
			standard[pkg] = err == nil
		}
		return !standard[pkg]
	}
}
