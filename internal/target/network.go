package target

// How -split and -offline reach a test binary.

import (
	"os"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/recording"
)

// OwnNetwork returns the flags that this process was started under.
func OwnNetwork() recording.Network {
	return recording.Network{Split: os.Getenv(abi.SplitVariable) == "1", Offline: os.Getenv(abi.OfflineVariable) == "1"}
}

// withNetwork returns a copy of an environment that carries n. What is offline already stays so.
func withNetwork(env []string, n recording.Network) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool { return strings.HasPrefix(variable, abi.SplitVariable+"=") })
	if n.Split {
		env = append(env, abi.SplitVariable+"=1")
	}
	if n.Offline {
		env = append(env, abi.OfflineVariable+"=1")
	}
	return env
}
