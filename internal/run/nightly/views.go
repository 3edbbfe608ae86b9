package nightly

import (
	"bytes"
	_ "embed"
	"path"
	"path/filepath"
	"strings"
	"text/template"

	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
)

const viewsFile = "views.sql"

//go:embed views.sql
var views string

// inGlob keeps a folder's name plain text inside a glob.
var inGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func quoted(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// writeViews marks the file with a digest of the tables. SQL cannot ask where its own
// file is, so the views look for the folder whose views.sql has that mark.
func (j *Job) writeViews() (err error) {
	folder, local := vfs.Display(j.Output), !vfs.IsURL(j.Output)
	if local {
		if folder, err = filepath.Abs(j.Output); err != nil {
			return err
		}
	}
	folder = strings.TrimSuffix(filepath.ToSlash(folder), "/")
	tables, has := []string{folder}, map[string]bool{}
	for _, f := range j.Store.After(j.next) {
		if top, _, _ := strings.Cut(f.Path, "/"); strings.Contains(f.Path, "/run_date=") {
			tables, has[top+"/"] = append(tables, f.SHA256), true
		}
	}
	var content bytes.Buffer
	err = template.Must(template.New(viewsFile).Parse(views)).Execute(&content, map[string]any{
		"Local": local, "Path": quoted(folder), "Folder": quoted(inGlob.Replace(folder)),
		"Parent": quoted(inGlob.Replace(strings.TrimSuffix(path.Dir(folder), "/"))),
		"Tables": store.Fingerprint(tables)[:24], "Concepts": has[conceptsDir], "History": has[historyDir],
	})
	if err != nil {
		return err
	}
	return j.writeFile(viewsFile, content.Bytes())
}
