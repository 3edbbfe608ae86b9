package keyphrase

import (
	_ "embed"
	"path/filepath"
	"strings"
)

const viewsFile = "views.sql"

//go:embed views.sql
var views string

// inGlob keeps a folder's name plain text inside a quoted glob.
var inGlob = strings.NewReplacer("'", "''", "[", "[[]", "*", "[*]", "?", "[?]")

func (j *job) writeViews() (err error) {
	folder, _, _ := strings.Cut(j.Output, "?") // a bucket's URL may have settings
	if !strings.Contains(j.Output, "://") {
		if folder, err = filepath.Abs(j.Output); err != nil {
			return err
		}
	}
	folder = inGlob.Replace(strings.TrimSuffix(filepath.ToSlash(folder), "/"))
	return j.writeFile(viewsFile, []byte(strings.Replace(views, "FOLDER", "'"+folder+"'", 1)))
}
