package ortlib

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

var errNoLibrary = errors.New("the package has no library for " + runtime.GOOS + "/" + runtime.GOARCH)

// saver writes the library under names of our own, so no path in an archive is ever followed.
type saver struct{ temporary, final string }

func (s saver) beside(name string) saver {
	return saver{s.temporary, filepath.Join(filepath.Dir(s.final), name)}
}

func (s saver) from(r io.Reader) error {
	f, err := os.OpenFile(s.temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, r)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(s.temporary, s.final)
}

func (s saver) fromFile(files fs.FS, name string) error {
	f, err := files.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return s.from(f)
}

// downloaded returns the path of the archive that a client left in folder.
func downloaded(folder, pattern string) (string, error) {
	names, err := fs.Glob(os.DirFS(folder), pattern)
	if err != nil || len(names) == 0 {
		return "", errors.New("it left no package behind")
	}
	return filepath.Join(folder, names[0]), nil
}

func (b build) fromWheel(folder string, save saver) error {
	name, err := downloaded(folder, "*.whl")
	if err != nil {
		return err
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		return err
	}
	defer archive.Close()
	return b.unpack(archive, save)
}

func fromRuntimePackage(files fs.FS, save saver, providers []string) error {
	for _, provider := range providers {
		name := fileName(provider)
		if err := save.beside(name).fromFile(files, "onnxruntime/capi/"+name); err != nil {
			return err
		}
	}
	names, err := fs.Glob(files, "onnxruntime/capi/*")
	if err != nil {
		return err
	}
	for _, name := range names {
		if libraryName.MatchString(path.Base(name)) {
			return save.fromFile(files, name)
		}
	}
	return errNoLibrary
}

// fromTarball reads the Node.js package, which holds a folder for each platform.
func fromTarball(folder string, save saver) error {
	name, err := downloaded(folder, "onnxruntime-node-*.tgz")
	if err != nil {
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return errNoLibrary
		} else if err != nil {
			return err
		}
		dir, base := path.Split(header.Name)
		if header.Typeflag == tar.TypeReg && strings.HasSuffix(dir, nodePlatform()) && libraryName.MatchString(base) {
			return save.from(archive)
		}
	}
}

// nodePlatform returns this platform's folder as Node.js spells it, such as "/linux/x64/".
func nodePlatform() string {
	return strings.NewReplacer("windows", "win32", "amd64", "x64").Replace("/" + runtime.GOOS + "/" + runtime.GOARCH + "/")
}
