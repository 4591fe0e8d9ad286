package target

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPatternsSelectAsInGoTest(t *testing.T) {
	for selection, want := range map[Selection]bool{
		{}: true, {Run: "Cache"}: true, {Run: "^Cache"}: false, {Run: "Pool|Cache/cold"}: true, {Run: "(Pool|Cache)$"}: true,
		{Run: "[/|]"}: false, {Skip: "Cache"}: false, {Skip: "Cache/cold"}: true,
	} {
		require.Equal(t, want, selects(selection, "TestCache"), "%+v", selection)
	}
}

func TestNarrowKeepsOnlyWhatPicksSubtests(t *testing.T) {
	require.Equal(t, "^TestCache$/cold|^TestCache$/warm/1", narrow("Cache/cold|Pool/x|Test/warm/1", "TestCache", true))
	require.Empty(t, narrow("Cache/cold|Cache", "TestCache", true))
	require.Equal(t, `^TestCache$/^a\.b\(1\)$`, Exactly("TestCache/a.b(1)"))
}
