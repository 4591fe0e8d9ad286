package differential

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/pipeline"
)

// A fileCall names an operation, and picks its two names or descriptors and its amount.
type fileCall struct {
	Op           string
	A, B, Amount int
}

var fileNames = []string{"a", "b", "d", "d/a"}

// desk is what a sequence of calls works on. Its first two files are the ends of a pipe.
type desk struct {
	dir   string
	files []*os.File
}

func (d *desk) path(i int) string   { return filepath.Join(d.dir, fileNames[i%len(fileNames)]) }
func (d *desk) file(i int) *os.File { return d.files[i%len(d.files)] }

// reader avoids the pipe's writing end, for which the error of a Read depends on how soon Go's poller runs.
func (d *desk) reader(i int) *os.File {
	if i%len(d.files) == 1 {
		return d.files[0]
	}
	return d.file(i)
}

func (d *desk) open(i, flags int) error {
	f, err := os.OpenFile(d.path(i), flags, 0o600)
	if err == nil {
		d.files = append(d.files, f)
	}
	return err
}

// briefly keeps a call on the pipe from waiting for ever. A plain file has no deadlines.
func briefly(f *os.File) *os.File {
	_ = f.SetDeadline(time.Now().Add(20 * time.Millisecond))
	return f
}

func describeFile(info os.FileInfo, err error) string {
	if err != nil {
		return fmt.Sprint(err)
	}
	if !info.Mode().IsRegular() {
		return info.Mode().Type().String()
	}
	age := time.Since(info.ModTime())
	return fmt.Sprint(info.Size(), age > time.Minute, age < -time.Minute)
}

var fileOperations = map[string]func(d *desk, c fileCall) string{
	"create":    func(d *desk, c fileCall) string { return fmt.Sprint(d.open(c.A, os.O_CREATE|os.O_RDWR)) },
	"exclusive": func(d *desk, c fileCall) string { return fmt.Sprint(d.open(c.A, os.O_CREATE|os.O_EXCL|os.O_WRONLY)) },
	"truncate":  func(d *desk, c fileCall) string { return fmt.Sprint(d.open(c.A, os.O_TRUNC|os.O_WRONLY)) },
	"open":      func(d *desk, c fileCall) string { return fmt.Sprint(d.open(c.A, os.O_RDONLY)) },
	"mkdir":     func(d *desk, c fileCall) string { return fmt.Sprint(os.Mkdir(d.path(c.A), 0o700)) },
	"remove":    func(d *desk, c fileCall) string { return fmt.Sprint(os.Remove(d.path(c.A))) },
	"rename":    func(d *desk, c fileCall) string { return fmt.Sprint(os.Rename(d.path(c.A), d.path(c.B))) },
	"link":      func(d *desk, c fileCall) string { return fmt.Sprint(os.Link(d.path(c.A), d.path(c.B))) },
	"symlink":   func(d *desk, c fileCall) string { return fmt.Sprint(os.Symlink(d.path(c.A), d.path(c.B))) },
	"stat":      func(d *desk, c fileCall) string { return describeFile(os.Stat(d.path(c.A))) },
	"fstat":     func(d *desk, c fileCall) string { return describeFile(d.file(c.A).Stat()) },
	"set times": func(d *desk, c fileCall) string {
		times := []time.Time{{}, time.Now().Add(-time.Hour), time.Now().Add(time.Hour)}
		return fmt.Sprint(os.Chtimes(d.path(c.A), times[c.B%3], times[c.Amount%3]))
	},
	"write": func(d *desk, c fileCall) string {
		return fmt.Sprint(briefly(d.file(c.A)).Write(make([]byte, c.Amount)))
	},
	"read": func(d *desk, c fileCall) string {
		return fmt.Sprint(briefly(d.reader(c.A)).Read(make([]byte, c.Amount)))
	},
	"read too late": func(d *desk, c fileCall) string {
		return fmt.Sprint(d.reader(c.A).SetReadDeadline(time.Unix(1, 0)), fmt.Sprint(d.reader(c.A).Read(make([]byte, 1))))
	},
	"rewind": func(d *desk, c fileCall) string { return fmt.Sprint(d.file(c.A).Seek(0, io.SeekStart)) },
	"resize": func(d *desk, c fileCall) string { return fmt.Sprint(d.file(c.A).Truncate(int64(c.Amount))) },
	"sync":   func(d *desk, c fileCall) string { return fmt.Sprint(d.file(c.A).Sync()) },
	"close":  func(d *desk, c fileCall) string { return fmt.Sprint(d.file(c.A).Close()) },
	"list": func(d *desk, c fileCall) string {
		f, err := os.Open(filepath.Dir(d.path(c.A)))
		if err != nil {
			return err.Error()
		}
		first, firstErr := f.Readdirnames(1)
		rest, err := f.Readdirnames(0)
		return fmt.Sprint(slices.Sorted(slices.Values(append(first, rest...))), errors.Join(firstErr, err, f.Close()))
	},
	"lock": func(d *desk, c fileCall) string {
		raw, err := d.file(c.A).SyscallConn()
		if err != nil {
			return err.Error()
		}
		how := []int{syscall.LOCK_EX, syscall.LOCK_SH, syscall.LOCK_UN}[c.B%3] | syscall.LOCK_NB
		return fmt.Sprint(raw.Control(func(fd uintptr) { err = syscall.Flock(int(fd), how) }), err)
	},
}

func makeFileCalls(t *testing.T, calls []fileCall) string {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	d := &desk{dir: t.TempDir(), files: []*os.File{r, w}}
	var results strings.Builder
	for _, c := range calls {
		fmt.Fprintf(&results, "%v: %s\n", c, strings.ReplaceAll(fileOperations[c.Op](d, c), d.dir, ""))
	}
	for _, f := range d.files {
		_ = f.Close() // some are closed already
	}
	return results.String()
}

func TestFileCallsGiveWhatTheKernelGives(t *testing.T) {
	seedRapid(t, 100, 2000)
	calls := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) fileCall {
		return fileCall{
			Op: rapid.SampledFrom(slices.Sorted(maps.Keys(fileOperations))).Draw(t, "op"),
			A:  rapid.IntRange(0, 5).Draw(t, "a"), B: rapid.IntRange(0, 5).Draw(t, "b"),
			Amount: rapid.SampledFrom([]int{0, 1, 5000, 100_001}).Draw(t, "amount"),
		}
	}), 10, 40)
	underControl(t, makeFileCalls, func(search controlled[[]fileCall]) {
		rapid.Check(t, func(rt *rapid.T) {
			sequence := calls.Draw(rt, "calls")
			outcome := search(rt, sequence, func(c *pipeline.Config) { c.Runs, c.Stall = 3, 0 })
			plain := makeFileCalls(t, sequence)
			for try := 0; try < 3 && !slices.Equal([]string{plain}, outcome.Observed); try++ {
				t.Log("again, since the machine may have paused past a deadline")
				plain = makeFileCalls(t, sequence)
			}
			require.Equal(rt, []string{plain}, outcome.Observed)
		})
	})
}
