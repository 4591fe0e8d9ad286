package finding

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHeadlineSaysWhatWentWrong(t *testing.T) {
	for message, want := range map[string]string{
		"":                                  "",
		"a_test.go:7: got 1\nand more":      "a_test.go:7: got 1",
		"Error: no label without testify's": "Error: no label without testify's",
		"a_test.go:7: \n\tError Trace:\t/app/a_test.go:7\n\t\t/app/b.go:3\n\tError:      \tShould be true\n\tTest: TestA": "a_test.go:7: Should be true",
	} {
		assert.Equal(t, want, Headline(message))
	}
}
