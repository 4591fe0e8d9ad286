//go:build extra

package cli

import "testing"

func TestTagged(t *testing.T) { TestIncrement(t) }
