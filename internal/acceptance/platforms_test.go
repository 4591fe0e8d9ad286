package acceptance

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
)

func TestHooksCompileElsewhere(t *testing.T) {
	if !thorough && os.Getenv("RACEREPRO_TEST_PLATFORMS") == "" {
		t.Skip("each platform needs a build of the standard library: make platforms runs this")
	}
	for _, platform := range []string{"linux/arm64", "darwin/arm64", "windows/amd64"} {
		t.Run(platform, func(t *testing.T) {
			goos, goarch, _ := strings.Cut(platform, "/")
			t.Setenv("GOOS", goos)
			t.Setenv("GOARCH", goarch)
			require.FileExists(t, compile(t, "healthy/net-listen", build.Options{}).Binary)
		})
	}
}
