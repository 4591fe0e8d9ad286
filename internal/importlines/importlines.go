// Package importlines writes the imports of a generated Go file.
package importlines

import (
	"fmt"
	"path"
	"strings"
)

// Block collects what goes between the brackets of an import declaration. The zero value is empty.
type Block struct{ standard, others string }

// Add imports a package under a name.
func (b *Block) Add(name, importPath string) {
	line := fmt.Sprintf("%q\n", importPath)
	if name != path.Base(importPath) {
		line = name + " " + line
	}
	if first, _, _ := strings.Cut(importPath, "/"); strings.Contains(first, ".") {
		b.others += line
	} else {
		b.standard += line
	}
}

// String puts the standard library first. Formatting the file sorts each group.
func (b *Block) String() string { return b.standard + "\n" + b.others }
