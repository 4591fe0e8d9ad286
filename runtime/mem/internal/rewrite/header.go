package rewrite

import (
	"go/build/constraint"
	"go/version"
	"strings"
)

// helperVersion can call the generic helpers, and is the last version whose loops share their variables.
const helperVersion = "go1.21"

// header returns the text before the package clause, with the language version raised if it must be.
func header(text, goVersion string) string {
	if version.Compare(goVersion, helperVersion) >= 0 {
		return text
	}
	const byteOrderMark = "\uFEFF"
	lines := strings.Split(strings.TrimPrefix(text, byteOrderMark), "\n")
	var goBuild, plusBuild []constraint.Expr
	for i, line := range lines {
		line = strings.TrimSpace(line)
		expr, err := constraint.Parse(line)
		if err != nil {
			continue
		}
		if constraint.IsGoBuild(line) {
			goBuild = append(goBuild, expr)
		} else {
			plusBuild = append(plusBuild, expr)
		}
		lines[i] = ""
	}
	if goBuild == nil {
		goBuild = plusBuild
	}
	var all constraint.Expr = &constraint.TagExpr{Tag: helperVersion}
	for _, expr := range goBuild {
		all = &constraint.AndExpr{X: all, Y: expr}
	}
	return "//go:build " + all.String() + "\n\n//line :1:1\n" + strings.Join(lines, "\n")
}
