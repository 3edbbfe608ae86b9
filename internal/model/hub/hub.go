// Package hub fetches model files from the Hugging Face hub, into the cache
// that Python's client uses, so that neither downloads what the other has.
//
//	models--OWNER--NAME/
//	  blobs/CHECKSUM           a file's content
//	  snapshots/COMMIT/FILE    a link to its blob
//	  refs/REVISION            the commit that a branch or tag last stood at
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// anchor is the file that every model has, by which a revision is looked up.
const anchor = "config.json"

var (
	repoPattern     = regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}$`)
	revisionPattern = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`)
	commitPattern   = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// IsName reports whether name has the form OWNER/NAME, with an optional @REVISION.
// A few old models have no owner.
func IsName(name string) bool {
	repo, revision, pinned := strings.Cut(name, "@")
	return repoPattern.MatchString(repo) && !strings.Contains(repo, "--") && !strings.Contains(name, "..") &&
		(!pinned || revisionPattern.MatchString(revision))
}

// NameOf returns the name of the model whose snapshot folder is, if it is one.
func NameOf(folder string) (string, bool) {
	snapshots := filepath.Dir(folder)
	name, ok := strings.CutPrefix(filepath.Base(filepath.Dir(snapshots)), "models--")
	return strings.ReplaceAll(name, "--", "/"), ok && filepath.Base(snapshots) == "snapshots"
}

// Snapshot is a model at one commit.
type Snapshot struct {
	*client
	repo   string
	ref    string // the name under which Keep records the commit
	commit string
	// cacheOnly says that the hub is not to be asked, or could not be.
	cacheOnly bool
}

// Open finds the commit that name stands at. When the hub cannot say, the one
// in the cache is used. A nil log is silent.
func Open(ctx context.Context, name string, log *slog.Logger) (*Snapshot, error) {
	if !IsName(name) {
		return nil, fmt.Errorf("%q is not a model name such as google/flan-t5-small", name)
	}
	c, err := newClient(cmp.Or(log, slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, err
	}
	repo, revision, _ := strings.Cut(name, "@")
	s := &Snapshot{client: c, repo: repo, ref: cmp.Or(revision, "main")}
	cached := s.cachedCommit()
	if c.offline {
		if cached == "" {
			return nil, fmt.Errorf("it is not in the cache %s, and HF_HUB_OFFLINE is set; "+
				"run `pipeline setup --model %s` once with the network on", c.cache, name)
		}
		s.commit, s.cacheOnly = cached, true
		return s, nil
	}

	tries := attempts
	if cached != "" {
		tries = 1 // a copy is at hand, so nobody need wait for the network
	}
	info, err := c.describe(ctx, s.fileURL(s.ref, anchor), tries)
	switch {
	case err == nil && commitPattern.MatchString(info.commit):
		s.commit = info.commit
	case err == nil:
		err = fmt.Errorf("%s does not answer as a model hub does; check HF_ENDPOINT", c.endpoint.Host)
		fallthrough
	default:
		if ctx.Err() != nil || cached == "" {
			return nil, cmp.Or(ctx.Err(), s.explain(err))
		}
		c.log.Warn("the hub cannot be asked for updates; using the cached model", "model", name, "cause", err)
		s.commit, s.cacheOnly = cached, true
	}
	return s, nil
}

// explain adds what to do next to the failure of a look-up.
func (s *Snapshot) explain(err error) error {
	var refusal *statusError
	switch {
	case !errors.As(err, &refusal):
		return fmt.Errorf("%w; check the network and HF_ENDPOINT, or give --model a folder", err)
	case refusal.temporary():
		return fmt.Errorf("%w; try again later", err)
	case refusal.kind == "GatedRepo":
		return fmt.Errorf("the model is gated (%w); accept its terms at %s/%s, and set HF_TOKEN to a token of that account", err, s.endpoint, s.repo)
	case refusal.kind == "RevisionNotFound":
		return fmt.Errorf("the model has no revision %s (%w)", s.ref, err)
	case refusal.kind == "EntryNotFound":
		return fmt.Errorf("the model has no %s (%w), so it is not in the layout of transformers", anchor, err)
	case s.token != "" && refusal.code == http.StatusUnauthorized && refusal.kind != "RepoNotFound":
		return fmt.Errorf("the hub refuses your token, which may have expired (%w); set HF_TOKEN to a new one, or use none for a public model", err)
	case refusal.code == http.StatusForbidden && refusal.message != "":
		return fmt.Errorf("the hub refuses access (%w): %.200q", err, refusal.message)
	case s.token == "":
		return fmt.Errorf("no such folder, and no such model on the hub (%w); check the name, or set HF_TOKEN if it is private or gated", err)
	}
	return fmt.Errorf("no such folder, and no such model on the hub (%w); check the name, and that your token may read it", err)
}

func (s *Snapshot) repoFolder() string { return "models--" + strings.ReplaceAll(s.repo, "/", "--") }

func (s *Snapshot) path(elem ...string) string {
	return filepath.Join(s.cache, s.repoFolder(), filepath.Join(elem...))
}

// Folder returns the folder that Fetch puts files in.
func (s *Snapshot) Folder() string { return s.path("snapshots", s.commit) }

// cachedCommit returns the commit that the cache holds for the snapshot's ref, or "".
func (s *Snapshot) cachedCommit() string {
	commit := s.ref
	if !commitPattern.MatchString(commit) {
		saved, _ := os.ReadFile(s.path("refs", s.ref)) // absent until the first download
		commit = strings.TrimSpace(string(saved))
	}
	if !commitPattern.MatchString(commit) || !exists(s.path("snapshots", commit, anchor)) {
		return ""
	}
	return commit
}

// Keep records the commit as the one to use when offline. Call it once every
// file has been fetched, so that a broken-off update leaves the old model usable.
func (s *Snapshot) Keep() error {
	if s.cachedCommit() == s.commit {
		return nil
	}
	return writeFile(s.path("refs", s.ref), []byte(s.commit))
}

// Superseding reports whether Keep would replace another commit.
func (s *Snapshot) Superseding() bool {
	cached := s.cachedCommit()
	return cached != "" && cached != s.commit
}

// Has reports whether the model has a file, without fetching it.
func (s *Snapshot) Has(ctx context.Context, file string) (bool, error) {
	_, err := s.find(ctx, file)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Fetch makes a file of the model appear in Folder, and reports whether there is such a file.
func (s *Snapshot) Fetch(ctx context.Context, file string) (found bool, err error) {
	info, err := s.find(ctx, file)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil && info != nil {
		err = s.download(ctx, file, *info)
	}
	if err != nil {
		return false, fmt.Errorf("fetching %s: %w", file, err)
	}
	return true, nil
}

// find describes a file that has yet to be downloaded. It returns nil for one
// that is in Folder, and fs.ErrNotExist for one that is not to be had.
func (s *Snapshot) find(ctx context.Context, file string) (*fileInfo, error) {
	if !fs.ValidPath(file) || !filepath.IsLocal(file) || strings.Contains(file, `\`) {
		return nil, errors.New("the path leads out of the model's folder")
	}
	if exists(filepath.Join(s.Folder(), file)) {
		return nil, nil
	}
	absent := s.path(".no_exist", s.commit, file)
	if s.cacheOnly || exists(absent) {
		return nil, fs.ErrNotExist
	}
	info, err := s.describe(ctx, s.fileURL(s.commit, file), attempts)
	if isNotFound(err) {
		_ = writeFile(absent, nil) // it only saves asking again, and the cache may be read-only
		return nil, fs.ErrNotExist
	}
	return &info, err
}

// CacheOnly reports whether the hub was not asked, so that a file that is missing may yet exist there.
func (s *Snapshot) CacheOnly() bool { return s.cacheOnly }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeFile replaces a small file atomically.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".*.incomplete")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
