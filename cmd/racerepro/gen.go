package main

import (
	"context"
	"errors"
	"flag"

	"github.com/racerepro/racerepro/internal/gen"
)

var genCommand = command{
	name: "gen", summary: "print a test that checks a type through its methods", usage: []string{"[-tags LIST] PACKAGE FUNC"},
	details: `FUNC is the type's constructor, or the type itself if its zero value is ready for use. The test calls
prop.Linearizable, and lists the methods that it leaves out. Save it in the package's folder, or in this
one if the package is a dependency:

  racerepro gen ./cache New > cache/methods_test.go
`,
	setup: func(flags *flag.FlagSet) action {
		tags := flags.String("tags", "", "build tags, as a comma-separated `LIST`")
		return func(ctx context.Context, c *console, in invocation) (int, error) {
			if len(in.operands) != 2 || len(in.args) > 0 {
				return 0, errors.New("gen takes a package and a function (see racerepro help gen)")
			}
			request := gen.Request{Dir: in.dir, Package: in.operands[0], Name: in.operands[1]}
			if *tags != "" {
				request.BuildFlags = []string{"-tags", *tags}
			}
			test, err := gen.Test(ctx, request)
			if err == nil {
				_, err = c.Out.Write(test)
			}
			return exitClean, err
		}
	},
}
