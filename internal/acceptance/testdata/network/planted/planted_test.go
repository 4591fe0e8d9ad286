// A handler checks the stock and takes from it under separate locks, so the last item can be sold twice.
package planted

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

type shop struct {
	mu    sync.Mutex
	stock int
}

func (s *shop) left() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stock
}

func (s *shop) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if s.left() == 0 {
		w.WriteHeader(http.StatusGone)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stock--
}

func buyTwice(t *testing.T, start func(*httptest.Server), http2 bool) {
	s := &shop{stock: 1}
	server := httptest.NewUnstartedServer(s)
	server.EnableHTTP2 = http2
	start(server)
	defer server.Close()
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			if response, err := server.Client().Post(server.URL, "", nil); err != nil {
				t.Error(err)
			} else {
				response.Body.Close()
			}
		})
	}
	wg.Wait()
	if left := s.left(); left != 0 {
		t.Errorf("stock = %d, want 0", left)
	}
}

func TestPlain(t *testing.T) { buyTwice(t, (*httptest.Server).Start, false) }
func TestTLS(t *testing.T)   { buyTwice(t, (*httptest.Server).StartTLS, false) }
func TestHTTP2(t *testing.T) { buyTwice(t, (*httptest.Server).StartTLS, true) }
