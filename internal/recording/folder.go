package recording

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// TestInPath returns what stands for a test in the name of a folder or a file. That is its name, unless
// a file system would refuse it: it is then the beginning, and a hash of the whole.
func TestInPath(test string) string {
	const (
		// Of the 255 bytes that a name may have, this leaves room for FileName after it.
		longest = 230
		kept    = 100
	)
	if len(test) <= longest {
		return test
	}
	return fmt.Sprintf("%s-%.8x", strings.ToValidUTF8(test[:kept], ""), sha256.Sum256([]byte(test)))
}
