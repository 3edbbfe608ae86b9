package paperpipe_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write api.txt again")

// Every line of api.txt is a promise to other programs, so a change to it should be deliberate.
func TestExportedNamesAreThoseOfTheList(t *testing.T) {
	all := packages(t)
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(all[path].Export) })
	var got []string
	for path, p := range all {
		if !ours(path) || p.Name == "main" || len(p.GoFiles) == 0 || strings.Contains(path+"/", "/internal/") {
			continue
		}
		loaded, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, exported(loaded)...)
	}
	slices.Sort(got)
	if *update {
		if err := os.WriteFile("api.txt", []byte(strings.Join(got, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSpace(string(content)), "\n")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("not in api.txt (go test . -update adds it): %s", line)
		}
	}
}

// exported spells a package's names, fields and methods, with their types.
func exported(p *types.Package) (lines []string) {
	add := func(name string, t types.Type) {
		spelt := types.TypeString(t, func(other *types.Package) string { return other.Name() })
		lines = append(lines, fmt.Sprintf("%s.%s %s", strings.TrimPrefix(p.Path(), "paperpipe/"), name, spelt))
	}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		if _, isType := object.(*types.TypeName); !isType {
			add(name, object.Type())
			continue
		}
		if fields, ok := object.Type().Underlying().(*types.Struct); ok {
			add(name, types.NewStruct(nil, nil))
			for f := range fields.Fields() {
				if f.Exported() {
					add(name+"."+f.Name(), f.Type())
				}
			}
		} else {
			add(name, object.Type().Underlying())
		}
		for m := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			if m.Obj().Exported() {
				add(name+"."+m.Obj().Name(), m.Type())
			}
		}
	}
	return lines
}
