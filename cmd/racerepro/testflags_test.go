package main

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A new release of Go may add a flag, which then needs a meaning here or a reason.
func TestEveryFlagOfGoTestIsKnown(t *testing.T) {
	flags := newFlagSet()
	testCommand.setup(flags)
	completeGoFlags(flags)
	for _, topic := range []string{"build", "test", "testflag"} {
		help, err := exec.Command("go", "help", topic).Output()
		require.NoError(t, err)
		documented := regexp.MustCompile(`(?m)^\t-(\w+)`).FindAllStringSubmatch(string(help), -1)
		require.NotEmpty(t, documented)
		for _, match := range documented {
			if name := match[1]; name != "args" { // parse deals with that
				assert.NotNil(t, flags.Lookup(name), "-%s", name)
			}
		}
	}
}
