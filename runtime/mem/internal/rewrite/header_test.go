package rewrite

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHeader(t *testing.T) {
	const restart = "\n\n//line :1:1\n"
	for _, c := range []struct{ name, version, text, want string }{
		{"new enough", "go1.21.3", "//go:build a\n\n", "//go:build a\n\n"},
		{"empty", "go1.12", "", "//go:build go1.21" + restart},
		{"byte order mark", "go1.20", "\uFEFF// Doc.\n", "//go:build go1.21" + restart + "// Doc.\n"},
		{"both forms", "go1.16", "//go:build a || b\n// +build a b\n\n", "//go:build go1.21 && (a || b)" + restart + "\n\n\n"},
		{"old form", "go1.12", "// +build a\n// +build !b\n\n", "//go:build go1.21 && a && !b" + restart + "\n\n\n"},
	} {
		assert.Equal(t, c.want, header(c.text, c.version), c.name)
	}
}
