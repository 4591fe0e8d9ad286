package speed

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// Three goroutines each replace a file five times, and read it back. None syncs, which control would skip.
func TestFiles(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		wg.Go(func() {
			path := filepath.Join(dir, name)
			for range 5 {
				if err := os.WriteFile(path+".new", make([]byte, 4096), 0o600); err != nil {
					t.Error(err)
				}
				if err := os.Rename(path+".new", path); err != nil {
					t.Error(err)
				}
				if content, err := os.ReadFile(path); len(content) != 4096 {
					t.Error(len(content), err)
				}
			}
		})
	}
	wg.Wait()
}
