package overlay

// A hook whose anchor has gone fails the build. One whose function has come to mean something else
// does not, and neither does a new way to wait that has no hook. So testdata/reviewed lists, for each
// Go release, the source that the hooks are known to fit.

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var accept = flag.Bool("accept", false, "add the installed Go's declarations to testdata/reviewed")

// requireReviewed fails for each line that the list of this Go release lacks. A list only grows, so
// that it fits every patch release that has been accepted.
func requireReviewed(t *testing.T, list string, lines []string, advice string) {
	target := installed(t)
	file := fmt.Sprintf("testdata/reviewed/go1.%d-%s.txt", target.minor(), list)
	text, err := os.ReadFile(file)
	if err != nil {
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
	reviewed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if *accept {
		all := slices.Compact(slices.Sorted(slices.Values(append(reviewed, lines...))))
		require.NoError(t, os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o666))
		return
	}
	news := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(reviewed, line) })
	if len(news) > 0 {
		t.Errorf("%s differs from %s in:\n\t%s\n%s\nThen run `make acceptance`, and `go test ./runtime/overlay -accept`.",
			target.Version, file, strings.Join(news, "\n\t"), advice)
	}
}

// linuxSources reads the installed Go for one platform, so that the lists hold on every machine.
func linuxSources(t *testing.T) *patcher {
	target := installed(t)
	target.OS, target.Arch = "linux", "amd64"
	return &patcher{target: target, packages: map[string][]*sourceFile{}}
}

func parsed(t *testing.T, p *patcher, pkg string) []*sourceFile {
	files, err := p.files(pkg)
	require.NoError(t, err)
	for _, f := range files {
		if f.syntax == nil {
			f.syntax, err = parser.ParseFile(token.NewFileSet(), f.path, f.text, parser.SkipObjectResolution)
			require.NoError(t, err)
		}
	}
	return files
}

// hashCode ignores comments and layout.
func hashCode(code []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	var tokens []byte
	for {
		_, kind, text := s.Scan()
		switch kind {
		case token.EOF:
			return fmt.Sprintf("%.6x", sha256.Sum256(tokens))
		case token.SEMICOLON:
		default:
			tokens = fmt.Appendln(tokens, kind, text)
		}
	}
}

func TestHashSeesOnlyCode(t *testing.T) {
	hash := hashCode([]byte("{ lock(a); n++ }"))
	require.Equal(t, hash, hashCode([]byte("{\n\tlock(a) // why\n\n\tn++\n}")))
	require.NotEqual(t, hash, hashCode([]byte("{ lock(b); n++ }")))
	require.NotEqual(t, hash, hashCode([]byte("{ lock(a); n-- }")))
}

func TestHookedCodeIsReviewed(t *testing.T) {
	p := linuxSources(t)
	var lines []string
	for _, h := range hooksFor(p.target) {
		files := parsed(t, p, h.pkg)
		i := slices.IndexFunc(files, func(f *sourceFile) bool { return findBody(f.syntax, h.decl) != nil })
		require.NotEqual(t, -1, i, "%s.%s is gone", h.pkg, h.decl)
		f := files[i]
		body := findBody(f.syntax, h.decl)
		lines = append(lines, h.pkg+"."+h.decl+" "+hashCode(f.text[f.offset(body.Pos()):f.offset(body.End())]))
	}
	slices.Sort(lines)
	requireReviewed(t, "hooked", slices.Compact(lines),
		"Compare each with the last Go that passed, and check that its hooks in hooks.go still act on every path.")
}

func TestWaitReasonsAreReviewed(t *testing.T) {
	var lines []string
	for _, f := range parsed(t, linuxSources(t), "runtime") {
		for _, decl := range f.syntax.Decls {
			constants, ok := decl.(*ast.GenDecl)
			if !ok || constants.Tok != token.CONST {
				continue
			}
			for _, spec := range constants.Specs {
				name := spec.(*ast.ValueSpec).Names[0].Name
				if strings.HasPrefix(name, "waitReason") {
					lines = append(lines, name)
				}
			}
		}
	}
	require.Contains(t, lines, "waitReasonChanSend")
	requireReviewed(t, "waits", lines,
		"If a goroutine waits there for another of the program's, add the reason to rrParking, or it keeps the turn for ever.")
}

func TestSyncAndTimeAreReviewed(t *testing.T) {
	p := linuxSources(t)
	var lines []string
	for _, pkg := range []string{"sync", "time"} {
		for _, f := range parsed(t, p, pkg) {
			for _, decl := range f.syntax.Decls {
				function, ok := decl.(*ast.FuncDecl)
				if ok && function.Name.IsExported() && token.IsExported(funcName(function)) {
					lines = append(lines, pkg+"."+funcName(function))
				}
			}
		}
	}
	require.Subset(t, lines, []string{"sync.Mutex.Lock", "time.Timer.Reset", "time.Sleep"})
	requireReviewed(t, "exported", lines,
		"If one waits, synchronises or reads the clock other than through a hooked function, give it a hook in hooks.go.")
}
