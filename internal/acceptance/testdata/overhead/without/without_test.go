package without

import "testing"

func TestNothing(t *testing.T) {}
