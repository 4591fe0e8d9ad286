package acceptance

import "testing"

func TestVerdictsOnFilesAndPipes(t *testing.T) { requireAnswers(t, "files") }
