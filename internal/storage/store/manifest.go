package store

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"paperpipe/internal/storage/vfs"
)

// FormatVersion numbers the manifest and the layout of the folder it describes.
const FormatVersion = 2

// The summaries that every output folder has. They are not in the manifest's
// list, so that the same input and settings give the same manifest.
const (
	ManifestFile = "manifest.json"
	MetricsFile  = "metrics.json"
	ReportFile   = "report.html"
)

var summaries = []string{ManifestFile, MetricsFile, ReportFile}

// Manifest says what a folder holds and what it was made from.
type Manifest struct {
	FormatVersion int            `json:"format_version"`
	Job           string         `json:"job"`
	Settings      map[string]any `json:"settings"`
	Inputs        []Input        `json:"inputs"`
	Files         []File         `json:"files"`
}

// Input is a file, or a set of files read as one, that a job took records from.
type Input struct {
	Name    string `json:"name"`
	Layout  string `json:"layout"`
	Bytes   int64  `json:"bytes"`
	SHA256  string `json:"sha256"` // of the file, or of the list of its files' digests
	Records int64  `json:"records,omitempty"`
	Damage  string `json:"damage,omitempty"` // why it could not be read to its end

	// An output that grows from run to run numbers its inputs, from 1, in order of arrival.
	Arrival int64  `json:"arrival,omitempty"`
	Place   string `json:"place,omitempty"`   // a digest of its path
	Reading string `json:"reading,omitempty"` // a digest of the settings that it was last read with
	Kept    int64  `json:"kept,omitempty"`    // records that passed that reading's filters
	// Recheck says that rows made from it may not be what the latest reading gives.
	Recheck bool `json:"recheck,omitempty"`
	// Migrated says that it was read before arrivals were numbered, so its own number is a guess.
	Migrated bool `json:"migrated,omitempty"`
	// Within is the later arrival that starts with all of its bytes, if there is one.
	Within int64 `json:"within,omitempty"`
}

// File is a finished file.
type File struct {
	Path   string `json:"path"` // relative and slash-separated; empty if it never leaves _work
	Rows   int64  `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
	Work   string `json:"work,omitempty"` // its name until it is published
}

// In returns where a published file is, given its folder.
func (f File) In(dir string) string { return vfs.Join(dir, f.Path) }

// ReadManifest reads a folder's manifest, without taking the lock.
func ReadManifest(dir string) (*Manifest, error) {
	data, err := vfs.ReadFile(vfs.Join(dir, ManifestFile))
	if err != nil {
		return nil, err
	}
	var m Manifest
	if err := json.Unmarshal(data, &m); err != nil || m.FormatVersion < 1 || m.Job == "" {
		return nil, fmt.Errorf("%s is damaged or was not written by pipeline; move it or choose another folder", ManifestFile)
	}
	if m.FormatVersion > FormatVersion {
		return nil, TooNew(ManifestFile, m.FormatVersion, FormatVersion)
	}
	for _, f := range m.Files {
		if !filepath.IsLocal(f.Path) {
			return nil, fmt.Errorf("%s lists %q, which is outside the folder", ManifestFile, f.Path)
		}
	}
	return &m, nil
}

// TooNew is the error for a file that a later release wrote.
func TooNew(name string, found, known int) error {
	return fmt.Errorf("%s has format version %d and this build reads up to %d; upgrade pipeline", name, found, known)
}
