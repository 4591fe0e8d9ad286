package network

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHTTP(t *testing.T) {
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		hits.Store(hits.Load() + 1)
		io.WriteString(w, "counted")
	}))
	defer server.Close()
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			response, err := server.Client().Get(server.URL)
			if assert.NoError(t, err) {
				defer response.Body.Close()
				io.Copy(io.Discard, response.Body)
			}
		})
	}
	wg.Wait()
	require.EqualValues(t, 2, hits.Load())
}
