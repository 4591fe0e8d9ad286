package build

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/runtime/overlay"
)

// The last -gcflags that matches a package wins, so each of the user's must carry the hook flag too.
func TestUsersCompilerFlagsKeepTheHooks(t *testing.T) {
	flags := compilerFlags([]string{"all=-N -l", "./x=-m"})
	require.Equal(t, []string{"-gcflags=all=-N -l " + overlay.HookFlag, "-gcflags=./x=-m " + overlay.HookFlag, "-gcflags=runtime/...=-N -l"}, flags[:3])
	require.Equal(t, compilerFlags(nil), compilerFlags(flagValues(compilerFlags(nil), "gcflags")), "racerepro flags, read back")
}

func TestSplitQuoted(t *testing.T) {
	require.Equal(t, []string{"-race", "-overlay=/a b/c", "-x=it's"}, splitQuoted(` -race '-overlay=/a b/c'  "-x=it's" `))
}
