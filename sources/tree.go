package sources

import (
	"errors"
	"io/fs"

	"paperpipe/internal/storage/vfs"
)

// tree looks at files and folders. Of a bucket it asks once for each folder,
// since a listing says all that is needed of the objects in it.
type tree struct {
	listings map[string][]vfs.Info
	files    map[string]vfs.Info
}

func newTree() *tree { return &tree{map[string][]vfs.Info{}, map[string]vfs.Info{}} }

func (t *tree) readDir(dir string) ([]vfs.Info, error) {
	if !vfs.IsURL(dir) {
		return vfs.ReadDir(dir)
	}
	if entries, ok := t.listings[dir]; ok {
		return entries, nil
	}
	entries, err := vfs.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	t.listings[dir] = entries
	for _, e := range entries {
		t.files[e.Path] = e
	}
	return entries, nil
}

func (t *tree) stat(path string) (vfs.Info, error) {
	if info, ok := t.files[path]; ok {
		return info, nil
	}
	return vfs.Stat(path)
}

// find looks for a name in a folder, and returns an empty Info if it is not there.
func (t *tree) find(dir, name string) (vfs.Info, error) {
	if !vfs.IsURL(dir) {
		info, err := vfs.Stat(vfs.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return info, err
	}
	entries, err := t.readDir(dir)
	for _, e := range entries {
		if vfs.Base(e.Path) == name {
			return e, nil
		}
	}
	return vfs.Info{}, err
}
