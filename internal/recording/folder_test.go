package recording

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

func TestLongNamesFitInAPathAndStayApart(t *testing.T) {
	assert.Equal(t, "TestShort", TestInPath("TestShort"))
	long := "Test" + strings.Repeat("é語", 60)
	one, other := TestInPath(long+"A"), TestInPath(long+"B")
	assert.NotEqual(t, one, other)
	assert.Less(t, len(one), 200)
	assert.True(t, utf8.ValidString(one))
}
