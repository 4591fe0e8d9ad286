package meaning_test

import (
	"testing"

	"current/meaning"
)

func TestOtherPackage(t *testing.T) {
	c := meaning.NewCounter()
	c.N += 2
	c.Add()
	if c.N != 3 || meaning.Greeting() != "hello\n" {
		t.Fatal(c.N, meaning.Greeting())
	}
}
