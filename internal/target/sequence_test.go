package target

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSequenceSelectsItsTestsAndTheirSubtests(t *testing.T) {
	s := new(Target).Sequence([]string{"TestA"}, []string{"TestB#external"}, Selection{Run: "TestA|TestB/x|TestC", Skip: "/y"})
	assert.Equal(t, "TestB", s.Test)
	assert.Equal(t, "^TestA$|^TestB$/x", s.Run)
	assert.Equal(t, "/y", s.Skip)

	s = new(Target).Sequence(nil, []string{"TestB", "TestB#external"}, Selection{})
	assert.Equal(t, Whole, s.Test)
	assert.Equal(t, "^TestB$", s.Run)
}

func TestPatternsFitInACommandLine(t *testing.T) {
	var ids []string
	for n := range 10_000 {
		ids = append(ids, fmt.Sprint("Test", n))
	}
	assert.Equal(t, ".", Selection{}.Only(ids).Run)
	assert.Less(t, len(Selection{}.Without(ids).Skip), 2*longestPattern)
}

func TestWithoutKeepsTheUsersSkip(t *testing.T) {
	s := Selection{Skip: "Slow"}.Without([]string{"TestA"})
	assert.False(t, selects(s, "TestA"))
	assert.False(t, selects(s, "TestSlow"))
	assert.True(t, selects(s, "TestAB"))
}
