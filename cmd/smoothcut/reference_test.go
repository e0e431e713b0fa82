package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestReferenceNamesExactlyTheFlags(t *testing.T) {
	reference, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	documented, exists := map[string]bool{}, map[string]bool{"help": true, "version": true}
	for _, match := range regexp.MustCompile("[` ]--([a-z][a-z-]*)").FindAllSubmatch(reference, -1) {
		documented[string(match[1])] = true
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if exists[flag.Name] = true; !flag.Hidden && !documented[flag.Name] {
				t.Errorf("docs/commands.md lacks --%s of %s", flag.Name, cmd.Name())
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(new(app).root())
	for name := range documented {
		if !exists[name] {
			t.Errorf("docs/commands.md names --%s, which no command has", name)
		}
	}
}
