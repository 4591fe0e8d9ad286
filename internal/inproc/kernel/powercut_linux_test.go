package kernel

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

// trial makes generated calls on a machine and on the reference.
type trial struct {
	*machine
	rt    *rapid.T
	model *reference
	// fill is what the last write was made of.
	fill byte
}

var (
	trialNames   = rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "d/a", "d/b", "e/a", "d/e", "e/d", "d/e/a"})
	trialOffsets = rapid.SampledFrom([]int{0, 1, 300, 512, 700, 1024, 4000, 4096, 5000, 9000})
	trialSizes   = rapid.SampledFrom([]int{1, 200, 512, 1500, 4200})
)

func (tr *trial) data() []byte {
	tr.fill = tr.fill%20 + 1
	return bytes.Repeat([]byte{tr.fill - 1}, trialSizes.Draw(tr.rt, "size")) // zeros too
}

// existing draws a name that stands for something that is wanted.
func (tr *trial) existing(wanted func(*node) bool) string {
	paths := tr.model.now.paths(tr.model.top, "", map[string]*node{})
	maps.DeleteFunc(paths, func(_ string, n *node) bool { return !wanted(n) })
	if len(paths) == 0 {
		tr.rt.Skip()
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(paths))).Draw(tr.rt, "existing")
}

func isFile(n *node) bool { return !n.folder }
func anything(*node) bool { return true }

// onFile returns an action that opens some file for f.
func (tr *trial) onFile(flags int, f func(fd int, n *node)) func(*rapid.T) {
	return func(*rapid.T) {
		name := tr.existing(isFile)
		fd := tr.open(name, flags)
		f(fd, tr.model.at(name))
		tr.call(unix.SYS_CLOSE, fd)
	}
}

func (tr *trial) pwrite(fd int, n *node) (from, to int) {
	at, data := trialOffsets.Draw(tr.rt, "offset"), tr.data()
	tr.call(unix.SYS_PWRITE64, fd, data, len(data), at)
	n.write(at, data)
	return at, at + len(data)
}

func (tr *trial) store(fd int, n *node) {
	if len(n.now) == 0 {
		return
	}
	mapped := tr.mmap(fd, len(n.now), unix.PROT_READ|unix.PROT_WRITE)
	clear(n.stranded)
	n.mapped = true
	for range rapid.IntRange(1, 3).Draw(tr.rt, "stores") {
		at, data := trialOffsets.Draw(tr.rt, "offset")%len(mapped), tr.data()
		n.write(at, data[:copy(mapped[at:], data)])
		switch rapid.SampledFrom([]string{"", "msync", "fsync", "pwrite"}).Draw(tr.rt, "then") {
		case "msync":
			page := os.Getpagesize()
			tr.call(unix.SYS_MSYNC, mapped[at/page*page:], 1, unix.MS_SYNC)
			n.sync(at/page*page, at/page*page+page)
		case "fsync":
			tr.call(unix.SYS_FSYNC, fd)
			n.sync(0, len(n.now))
		case "pwrite":
			tr.pwrite(fd, n)
		}
	}
	tr.call(unix.SYS_MUNMAP, mapped, len(mapped))
}

func (tr *trial) fileActions() map[string]func(*rapid.T) {
	offset := func() int { return trialOffsets.Draw(tr.rt, "offset") }
	return map[string]func(*rapid.T){
		"pwrite": tr.onFile(unix.O_WRONLY, func(fd int, n *node) { tr.pwrite(fd, n) }),
		"O_SYNC": tr.onFile(unix.O_WRONLY|unix.O_DSYNC, func(fd int, n *node) { n.sync(tr.pwrite(fd, n)) }),
		"mmap":   tr.onFile(unix.O_RDWR, tr.store),
		"O_APPEND": tr.onFile(unix.O_WRONLY|unix.O_APPEND, func(fd int, n *node) {
			data := tr.data()
			tr.call(unix.SYS_WRITE, fd, data, len(data))
			n.write(len(n.now), data)
		}),
		"writev": tr.onFile(unix.O_RDWR, func(fd int, n *node) {
			at, first, second := tr.call(unix.SYS_LSEEK, fd, offset(), 0), tr.data(), tr.data()
			parts := []unix.Iovec{{Base: &first[0], Len: uint64(len(first))}, {Base: &second[0], Len: uint64(len(second))}}
			tr.strike = rapid.SampledFrom([]int{0, 0, 2}).Draw(tr.rt, "strike")
			size := tr.call(unix.SYS_WRITEV, fd, unsafe.Slice((*byte)(unsafe.Pointer(&parts[0])), 1), len(parts))
			n.write(at, slices.Concat(first, second)[:size])
		}),
		"O_TRUNC": tr.onFile(unix.O_WRONLY|unix.O_TRUNC, func(_ int, n *node) { n.resize(0) }),
		"ftruncate": tr.onFile(unix.O_WRONLY, func(fd int, n *node) {
			length := offset()
			tr.call(unix.SYS_FTRUNCATE, fd, length)
			n.resize(length)
		}),
		"fallocate": tr.onFile(unix.O_WRONLY, func(fd int, n *node) {
			length := offset() + 1
			tr.call(unix.SYS_FALLOCATE, fd, 0, 0, length)
			n.resize(max(length, len(n.now)))
		}),
		"punch": tr.onFile(unix.O_WRONLY, func(fd int, n *node) {
			at := offset()
			tr.call(unix.SYS_FALLOCATE, fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, at, 600)
			n.clear(at, at+600)
		}),
		"fsync": tr.onFile(unix.O_RDONLY, func(fd int, n *node) {
			tr.call(unix.SYS_FDATASYNC, fd)
			n.sync(0, len(n.now))
		}),
		"failed fsync": tr.onFile(unix.O_RDONLY, func(fd int, n *node) {
			if n.mapped { // a store of the same bytes is not seen, so it is not stranded
				return
			}
			tr.strike = 1
			_, errno := tr.try(unix.SYS_FSYNC, fd)
			require.Equal(tr.rt, unix.EIO, errno)
			n.failSync()
		}),
	}
}

// naming returns an action on an old name and a new one. Where the call works, left says what it does.
func (tr *trial) naming(call func(old, name string) (int, unix.Errno), left func(old, name place) directory) func(*rapid.T) {
	return func(*rapid.T) {
		const mostSteps = 12 // the reference tries every subset
		if len(tr.model.steps) == mostSteps {
			tr.rt.Skip()
		}
		old, name := "a", trialNames.Draw(tr.rt, "name")
		if len(tr.model.now) > 0 {
			old = tr.existing(anything)
		}
		if _, errno := call(old, name); errno == 0 {
			tr.model.change(left(tr.model.place(old), tr.model.place(name)))
		}
	}
}

func (tr *trial) nameActions() map[string]func(*rapid.T) {
	at := func(p place) *node { return tr.model.now[p] }
	rename := func(flags int) func(old, name string) (int, unix.Errno) {
		return func(old, name string) (int, unix.Errno) {
			return tr.try(unix.SYS_RENAMEAT2, atCwd, old, atCwd, name, flags)
		}
	}
	return map[string]func(*rapid.T){
		"create": tr.naming(func(_, name string) (int, unix.Errno) {
			return tr.try(unix.SYS_OPENAT, atCwd, name, unix.O_CREAT|unix.O_EXCL, 0o600)
		}, func(_, name place) directory { return directory{name: newNode(nil)} }),
		"mkdir": tr.naming(func(_, name string) (int, unix.Errno) {
			return tr.try(unix.SYS_MKDIRAT, atCwd, name, 0o700)
		}, func(_, name place) directory { return directory{name: {folder: true}} }),
		"link": tr.naming(func(old, name string) (int, unix.Errno) {
			return tr.try(unix.SYS_LINKAT, atCwd, old, atCwd, name, 0)
		}, func(old, name place) directory { return directory{name: at(old)} }),
		"remove": tr.naming(func(old, _ string) (int, unix.Errno) {
			if _, errno := tr.try(unix.SYS_UNLINKAT, atCwd, old, 0); errno == 0 {
				return 0, 0
			}
			return tr.try(unix.SYS_UNLINKAT, atCwd, old, unix.AT_REMOVEDIR)
		}, func(old, _ place) directory { return directory{old: nil} }),
		"rename": tr.naming(rename(0), func(old, name place) directory {
			if at(old) == at(name) {
				return nil
			}
			return directory{old: nil, name: at(old)}
		}),
		"swap": tr.naming(rename(unix.RENAME_EXCHANGE), func(old, name place) directory {
			if at(old) == at(name) {
				return nil
			}
			return directory{old: at(name), name: at(old)}
		}),
		"sync folder": func(*rapid.T) {
			name := "."
			if rapid.Bool().Draw(tr.rt, "inner") {
				name = tr.existing(func(n *node) bool { return n.folder })
			}
			tr.sync(name)
			tr.model.syncFolder(tr.model.at(name))
		},
	}
}

func (tr *trial) powerCut(*rapid.T) {
	before := tr.tree()
	require.Equal(tr.rt, tr.model.tree(), before)
	lost := tr.cut(func(n int) int {
		return int(rapid.Uint64().Draw(tr.rt, "outcome") * 0x9e3779b97f4a7c15 >> 33 % uint64(n))
	})
	after := tr.tree()
	require.True(tr.rt, tr.model.allows(after), "lost: %s\nbefore: %q\nafter: %q", lost, before, after)
	if lost == "" {
		require.Equal(tr.rt, before, after, "a loss goes unsaid")
	}
	tr.startAfresh()
	require.Empty(tr.rt, tr.cut(most), "what a cut leaves is certain")
	require.Equal(tr.rt, []string{"disk"}, namesIn(tr.path("..")), "what was kept for undoing is gone")
}

func (tr *trial) startAfresh() {
	tr.model = newReference(tr.tree(), func(name string) inode { return find(atCwd, tr.path(name), 0).inode })
}

func TestAPowerCutLeavesWhatTheReferenceAllows(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	for name, actionsOf := range map[string][]func(*trial) map[string]func(*rapid.T){
		"bytes": {(*trial).fileActions}, "names": {(*trial).nameActions}, "both": {(*trial).fileActions, (*trial).nameActions},
	} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			rapid.Check(t, func(rt *rapid.T) {
				descriptors := countDescriptors()
				tr := &trial{machine: newMachine(rt, temp), rt: rt}
				func() {
					defer tr.end()
					tr.save("a", string(tr.data()))
					tr.startAfresh()
					actions := map[string]func(*rapid.T){"power cut": tr.powerCut}
					for _, more := range actionsOf {
						maps.Copy(actions, more(tr))
					}
					rt.Repeat(actions)
					tr.powerCut(rt)
				}()
				require.Equal(rt, descriptors, countDescriptors())
				require.Empty(rt, namesIn(temp))
			})
		})
	}
}
