package build

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/runtime/overlay"
)

// The last -gcflags that matches a package wins, so each of the user's must carry the hook flag too.
func TestUsersCompilerFlagsKeepTheHooks(t *testing.T) {
	flags := compilerFlags([]string{"all=-N -l", "./x=-m", ""})
	require.Equal(t, []string{"all=-N -l " + overlay.HookFlag, "./x=-m " + overlay.HookFlag, overlay.HookFlag, "runtime/...=-N -l"}, flags[:4])
}

func TestCompilerFlagsOfRacereproFlagsAreReadBack(t *testing.T) {
	for _, users := range [][]string{nil, {"-N"}, {" all=-N -l", "./x=-m", ""}, {"./x=-m", "all="}} {
		once := compilerFlags(users)
		require.Equal(t, once, compilerFlags(once), users)
	}
}
