package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"
)

const (
	// maxFileSize bounds a download. The hub takes no larger file.
	maxFileSize      = 500 << 30
	progressInterval = 5 * time.Second
)

var (
	// A checksum names a file in the cache, so it must be a plain name.
	plainName = regexp.MustCompile(`^\w[\w-]{0,127}$`)
	hexDigest = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// download fetches a file's blob, unless it is there, and links it into the snapshot.
func (s *Snapshot) download(ctx context.Context, file string, info fileInfo) error {
	if !plainName.MatchString(info.checksum) {
		return errors.New("the hub gave no usable checksum; check HF_ENDPOINT")
	}
	if info.size > maxFileSize {
		return fmt.Errorf("it is over the limit of %s", humanize.IBytes(maxFileSize))
	}
	blob, link := s.path("blobs", info.checksum), filepath.Join(s.Folder(), file)
	lock := flock.New(filepath.Join(s.cache, ".locks", s.repoFolder(), info.checksum+".lock"), flock.SetPermissions(0o664))
	for _, path := range []string{blob, link, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return fmt.Errorf("%w; set HF_HOME to a folder that can be written", err)
		}
	}
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if exists(link) {
		return nil
	}
	if !exists(blob) {
		if err := s.fetchBlob(ctx, file, info, blob); err != nil {
			return err
		}
	}
	return linkTo(blob, link)
}

// linkTo puts the blob in the snapshot. Where links cannot be made it moves the blob, as Python's client does.
func linkTo(blob, link string) error {
	target, err := filepath.Rel(filepath.Dir(link), blob)
	if err != nil {
		return err
	}
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) { // a link to a deleted blob
		return err
	}
	if os.Symlink(target, link) != nil {
		return os.Rename(blob, link)
	}
	return nil
}

// fetchBlob downloads to a temporary name, going on from where any earlier try stopped.
func (s *Snapshot) fetchBlob(ctx context.Context, file string, info fileInfo, blob string) error {
	f, err := os.OpenFile(blob+".incomplete", os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer f.Close()
	if info.size >= 1<<20 {
		s.log.Info("downloading", "model", s.repo, "file", file, "size", humanize.Bytes(uint64(info.size)))
	}
	err = s.retry(ctx, attempts, func() error {
		if err := s.fetchRest(ctx, file, info.size, f); err != nil {
			return err
		}
		ok, err := matches(f, info.checksum)
		if err != nil || ok {
			return err
		}
		if err := f.Truncate(0); err != nil {
			return err
		}
		return networkError{errors.New("the download does not match its checksum")}
	})
	if err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), blob)
}

// fetchRest appends to f what it lacks of a file of the given size.
func (s *Snapshot) fetchRest(ctx context.Context, file string, size int64, f *os.File) error {
	have, err := f.Seek(0, io.SeekEnd)
	if err != nil || have == size {
		return err
	}
	if have > size {
		have = 0
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(s.stallTimeout, func() { cancel(fmt.Errorf("no data came for %v", s.stallTimeout)) })
	defer stall.Stop()
	resp, err := s.send(ctx, http.MethodGet, s.fileURL(s.commit, file), have)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent {
		have = 0
	}
	if err := f.Truncate(have); err != nil {
		return err
	}
	body := &transfer{Snapshot: s, file: file, body: resp.Body, stall: stall, have: have, size: size, logged: time.Now()}
	_, err = io.Copy(io.NewOffsetWriter(f, have), body)
	return err
}

// transfer reads the body of a download. It holds off the stall timer, logs
// progress, and keeps the download to its size.
type transfer struct {
	*Snapshot
	file       string
	body       io.Reader
	stall      *time.Timer
	have, size int64
	logged     time.Time
}

func (t *transfer) Read(p []byte) (int, error) {
	n, err := t.body.Read(p)
	t.stall.Reset(t.stallTimeout)
	t.have += int64(n)
	if t.size >= 0 && t.have > t.size || t.have > maxFileSize {
		return 0, errors.New("the hub sent more bytes than the file has")
	}
	if time.Since(t.logged) >= progressInterval {
		t.logged = time.Now()
		t.log.Info("downloading", "file", t.file, "done", humanize.Bytes(uint64(t.have)), "of", humanize.Bytes(uint64(max(t.size, 0))))
	}
	if errors.Is(err, io.EOF) && t.have < t.size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, networkError{fmt.Errorf("the download broke off: %w", err)}
	}
	return n, err
}

// matches checks f against its checksum: SHA-256 for a large file, and Git's
// object id for a small one. A mirror's own kind of tag cannot be checked.
func matches(f *os.File, checksum string) (bool, error) {
	if !hexDigest.MatchString(checksum) {
		return true, nil
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return false, err
	}
	var h hash.Hash
	if len(checksum) == 2*sha256.Size {
		h = sha256.New()
	} else {
		h = sha1.New()
		fmt.Fprintf(h, "blob %d\x00", size)
	}
	if _, err := io.Copy(h, io.NewSectionReader(f, 0, size)); err != nil {
		return false, err
	}
	return hex.EncodeToString(h.Sum(nil)) == checksum, nil
}
