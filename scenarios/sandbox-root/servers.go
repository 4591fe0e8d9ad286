package sandboxroot

import (
	"path"
	"slices"
	"sync"
)

// ServerCount is how many servers a generation has.
const ServerCount = 2

// Servers is the part of a pool that every variant shares. Each method is safe alone. What the
// variants add is the root lock, which keeps a whole delegation apart from other sessions.
type Servers struct {
	watch Watch

	// Generation must be held to call Replace. The other methods take it themselves.
	Generation sync.Locker
	current    [ServerCount]*server

	swap sync.Locker
	dir  string

	records sync.Locker
	read    []string
}

type server struct {
	transition sync.Locker
	dir        string
}

// NewServers starts the first generation in dir.
func NewServers(dir string, watch Watch) *Servers {
	s := &Servers{
		watch: watch, dir: dir,
		Generation: watch(Generation, new(sync.Mutex)),
		swap:       watch(Swap, new(sync.Mutex)),
		records:    watch(Records, new(sync.Mutex)),
	}
	s.Replace()
	return s
}

// Replace starts a new generation in the directory of the old.
func (s *Servers) Replace() {
	s.swap.Lock()
	defer s.swap.Unlock()
	for i := range s.current {
		s.current[i] = &server{transition: s.watch(Transition, new(sync.Mutex)), dir: s.dir}
	}
}

// PointAt moves every server to dir.
func (s *Servers) PointAt(dir string) (previous string) {
	s.Generation.Lock()
	defer s.Generation.Unlock()
	s.swap.Lock()
	defer s.swap.Unlock()
	for _, server := range s.current {
		server.transition.Lock()
		server.dir = dir
		server.transition.Unlock()
	}
	previous, s.dir = s.dir, dir
	return previous
}

// Read has one server read file, and returns its path.
func (s *Servers) Read(index int, file string) string {
	s.Generation.Lock()
	server := s.current[index]
	s.Generation.Unlock()

	s.records.Lock()
	defer s.records.Unlock()
	server.transition.Lock()
	defer server.transition.Unlock()
	resolved := path.Join(server.dir, file)
	s.read = append(s.read, resolved)
	return resolved
}

// Records returns the paths that have been read.
func (s *Servers) Records() []string {
	s.records.Lock()
	defer s.records.Unlock()
	return slices.Clone(s.read)
}
