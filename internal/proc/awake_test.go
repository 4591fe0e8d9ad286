package proc

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestLimitEndsOnTimeUnlessItIsCalledOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, limit := range []time.Duration{0, slice / 2, slice, 25 * slice / 10} {
			began := time.Now()
			ctx, cancel := WithLimit(t.Context(), limit)
			<-ctx.Done()
			cancel()
			assert.Equal(t, limit, time.Since(began))
		}
		stop := afterAwake(3*slice, func() { t.Error("it was called off") })
		time.Sleep(2 * slice)
		assert.True(t, stop())
		time.Sleep(time.Minute)
	})
}
