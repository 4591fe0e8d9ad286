package proc

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// newTempDir makes a process's own temporary folder. Its name is as short as can be, since tests put
// Unix sockets there, whose paths hold only 108 bytes.
func newTempDir() (string, error) {
	parent, err := filepath.Abs(cmp.Or(os.Getenv("GOTMPDIR"), os.TempDir()))
	if err != nil {
		return "", err
	}
	for names := int64(36 * 36 * 36); ; names *= 2 {
		dir := filepath.Join(parent, "r"+strconv.FormatInt(rand.Int64N(names), 36))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}
