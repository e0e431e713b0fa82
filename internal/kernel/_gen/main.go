// Command _gen writes the amd64 assembly of package kernel: for each family of
// routines NAME_amd64.s, its declarations, and stand-ins for other processors.
// The declarations also serve NAME_arm64.s, where that file exists; it is not generated.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

var families = map[string]func(asm){
	"avx512":    avx512,
	"columns":   columns,
	"dense":     dense,
	"double":    double,
	"messages":  messages,
	"neighbors": neighbors,
	"pairs":     pairs,
	"partners":  partners,
	"rotate":    rotate,
	"sweep":     sweep,
}

func main() {
	for name, family := range families {
		if err := write(name, family); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func write(name string, family func(asm)) error {
	a := asm{build.NewContext()}
	family(a)
	file, err := a.Result()
	if err != nil {
		return err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	config := printer.Config{Name: "_gen", Pkg: "kernel"}
	constraint := "amd64"
	if _, err := os.Stat("../" + name + "_arm64.s"); err == nil {
		constraint = "amd64 || arm64"
	}
	for suffix, p := range map[string]printer.Printer{
		"_amd64.s":  printer.NewGoAsm(config),
		"_simd.go":  goFile{config, constraint, "//go:noescape\n%s"},
		"_other.go": goFile{config, "!(" + constraint + ")", standInFormat},
	} {
		text, err := p.Print(file)
		if err != nil {
			return err
		}
		if err := os.WriteFile("../"+name+suffix, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// standInFormat gives a body that lets the package compile where the routine is never called.
const standInFormat = "%s {\n\tpanic(\"kernel: no assembly for this processor\")\n}"

// goFile prints each function's signature through functionFormat, under a build constraint.
type goFile struct {
	printer.Config
	constraint, functionFormat string
}

func (g goFile) Print(file *ir.File) ([]byte, error) {
	var text bytes.Buffer
	fmt.Fprintf(&text, "// %s\n\n//go:build %s\n\npackage %s\n", g.GeneratedWarning(), g.constraint, g.Pkg)
	for _, f := range file.Functions() {
		fmt.Fprintf(&text, "\n"+g.functionFormat+"\n", f.Stub())
	}
	return format.Source(text.Bytes())
}
