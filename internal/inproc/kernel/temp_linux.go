package kernel

import (
	"os"
	"slices"
	"syscall"
)

// tempFolder is the process's own. Each run finds in it only what init and TestMain put there.
type tempFolder struct {
	path string
	inode
	kept []string
	// descriptors is how many the process had before its first run.
	descriptors int
	// working is the folder that it was in then, and moved says that it has been in another.
	working inode
	moved   bool
	// used says that a call has been made since it was last clean.
	used bool
}

func (t *tempFolder) begin(path string) {
	if t.path == "" && path != "" {
		t.path, t.inode = path, find(atCwd, path, 0).inode
		t.kept, t.descriptors = namesIn(path), countDescriptors()
		t.working, t.used = find(atCwd, "", 0).inode, false
	}
}

// clean reports whether it could remove everything.
func (t *tempFolder) clean() bool {
	t.used = false
	for _, name := range namesIn(t.path) {
		if !slices.Contains(t.kept, name) && os.RemoveAll(t.path+"/"+name) != nil {
			return false
		}
	}
	return true
}

// namesIn takes a folder that cannot be read for an empty one.
func namesIn(path string) (names []string) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	entries, _ := readEntries(fd)
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOSE, uintptr(fd), 0, 0) // it was only read
	for _, entry := range entries {
		if name := string(entryName(entry)); name != "." && name != ".." {
			names = append(names, name)
		}
	}
	return names
}

func countDescriptors() int { return len(namesIn("/proc/self/fd")) }
