package acceptance

import "testing"

func TestVerdictsOnDisks(t *testing.T) { requireAnswers(t, "disks") }
