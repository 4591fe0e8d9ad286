package timers

import (
	"math/rand/v2"
	"testing"
	"time"

	"released/stock"
)

func TestStockGocronSingleton(t *testing.T) {
	stock.Until(t, func() bool { return singletonOverlaps(200 * time.Microsecond) })
}

func TestStockGocronRestart(t *testing.T) {
	stock.Until(t, func() bool { return restartFails(10 * time.Second) })
}

func TestStockWebsocket(t *testing.T) {
	stock.Until(t, func() bool {
		return readAfterClearing(func() {
			for ends := time.Now().Add(rand.N(100 * time.Microsecond)); time.Now().Before(ends); {
			}
		}) != nil
	})
}
