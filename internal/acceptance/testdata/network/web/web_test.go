// Correct clients and servers, in each protocol that httptest offers.
package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

func fetchTwice(t *testing.T, start func(*httptest.Server), want string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, r.Proto)
	}))
	server.EnableHTTP2 = want == "HTTP/2.0"
	start(server)
	defer server.Close()
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			response, err := server.Client().Get(server.URL)
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			if got, err := io.ReadAll(response.Body); err != nil || string(got) != want {
				t.Errorf("read %q, %v", got, err)
			}
		})
	}
	wg.Wait()
}

func TestPlain(t *testing.T) { fetchTwice(t, (*httptest.Server).Start, "HTTP/1.1") }
func TestTLS(t *testing.T)   { fetchTwice(t, (*httptest.Server).StartTLS, "HTTP/1.1") }
func TestHTTP2(t *testing.T) { fetchTwice(t, (*httptest.Server).StartTLS, "HTTP/2.0") }
