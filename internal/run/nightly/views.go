package nightly

import (
	_ "embed"
	"path/filepath"
	"strings"

	"paperpipe/internal/storage/vfs"
)

const viewsFile = "views.sql"

//go:embed views.sql
var views string

// inGlob keeps a folder's name plain text inside a quoted glob.
var inGlob = strings.NewReplacer("'", "''", "[", "[[]", "*", "[*]", "?", "[?]")

func (j *job) writeViews() (err error) {
	folder := vfs.Display(j.Output)
	if !vfs.IsURL(j.Output) {
		if folder, err = filepath.Abs(j.Output); err != nil {
			return err
		}
	}
	folder = inGlob.Replace(strings.TrimSuffix(filepath.ToSlash(folder), "/"))
	return j.writeFile(viewsFile, []byte(strings.Replace(views, "FOLDER", "'"+folder+"'", 1)))
}
