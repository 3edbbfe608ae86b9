// Package vfs reads files by path, where a path is a local one, an object in a
// bucket (s3://bucket/key) or a link (https://host/file). Its functions stand in
// for those of os and path/filepath, and leave local paths to them.
//
// A URL's query stays with it through Join and Dir, since it holds a bucket's
// settings or a link's signature. No error of this package shows it, and a
// caller that prints a path should print Display of it.
package vfs

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	schemePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+]+://`)
	// In a bucket's URL a question mark is a wildcard, unless a setting follows it.
	settingsPattern = regexp.MustCompile(`\?\w+=`)
	linkPattern     = regexp.MustCompile(`(?i)https?://[^\s"'<>]+`)
	// The parameters that change when S3, CloudFront, Google or Azure sign a link anew.
	signaturePattern = regexp.MustCompile(`(?i)^(x-amz-.*|x-goog-.*|awsaccesskeyid|googleaccessid|signature|expires|policy|key-pair-id|token|sig|s[etpvr]|spr|sk\w+)$`)
)

// IsURL reports whether a path is not a local one.
func IsURL(p string) bool { return strings.Contains(p, "://") && schemePattern.MatchString(p) }

// IsLink reports whether a path is an HTTP or HTTPS URL.
func IsLink(p string) bool { return IsURL(p) && parse(p).isLink() }

// location is a URL in pieces.
type location struct {
	scheme, host string
	key          string // without a leading slash
	query        string // with its question mark
}

func parse(p string) (l location) {
	scheme, rest, _ := strings.Cut(p, "://")
	l.scheme = strings.ToLower(scheme)
	at := strings.IndexAny(rest, "?#")
	if !l.isLink() {
		if at = -1; settingsPattern.MatchString(rest) {
			at = settingsPattern.FindStringIndex(rest)[0]
		}
	}
	if at >= 0 {
		rest, l.query = rest[:at], rest[at:]
	}
	l.host, l.key, _ = strings.Cut(rest, "/")
	return l
}

func (l location) isLink() bool { return l.scheme == "http" || l.scheme == "https" }

func (l location) String() string { return l.scheme + "://" + l.host + "/" + l.key + l.query }

// Display returns a path without a URL's password and query.
func Display(p string) string {
	if !IsURL(p) {
		return p
	}
	l := parse(p)
	l.host, l.query = l.host[strings.LastIndexByte(l.host, '@')+1:], ""
	return l.String()
}

// Redact applies Display to every link in a text.
func Redact(text string) string { return linkPattern.ReplaceAllStringFunc(text, Display) }

// Key returns the part of a URL between its host and its query.
func Key(p string) string { return parse(p).key }

// WithKey returns a URL like p, with another key.
func WithKey(p, key string) string {
	l := parse(p)
	l.key = key
	return l.String()
}

// Join adds a slash-separated name to a folder's path.
func Join(dir, name string) string {
	if !IsURL(dir) {
		return filepath.Join(dir, filepath.FromSlash(name))
	}
	if name == "." || name == "" {
		return dir
	}
	return WithKey(dir, prefixOf(Key(dir))+name)
}

// prefixOf returns what the keys in a folder start with.
func prefixOf(key string) string {
	if key == "" || strings.HasSuffix(key, "/") {
		return key
	}
	return key + "/"
}

// Dir returns the folder that a path is in.
func Dir(p string) string {
	if !IsURL(p) {
		return filepath.Dir(p)
	}
	dir, _ := path.Split(strings.TrimSuffix(Key(p), "/"))
	return WithKey(p, dir)
}

// Base returns the last step of a path.
func Base(p string) string {
	if !IsURL(p) {
		return filepath.Base(p)
	}
	l := parse(Display(p))
	base := path.Base(l.host + "/" + l.key)
	if plain, err := url.PathUnescape(base); err == nil && l.isLink() && !strings.Contains(plain, "/") {
		return plain
	}
	return base
}

// Abs returns a name for a file that is the same from any working folder, and for
// any signing of its link. It holds no secret. For a URL it is not a path to open.
func Abs(p string) (string, error) {
	if !IsURL(p) {
		return filepath.Abs(p)
	}
	name, l := strings.TrimSuffix(Display(p), "/"), parse(p)
	query, _ := url.ParseQuery(strings.TrimPrefix(l.query, "?"))
	for key := range query {
		if signaturePattern.MatchString(key) {
			delete(query, key)
		}
	}
	if len(query) == 0 || !l.isLink() {
		return name, nil
	}
	sum := sha256.Sum256([]byte(query.Encode()))
	return name + "#" + hex.EncodeToString(sum[:4]), nil
}

// Portable returns a path that opens the same file from any working folder.
func Portable(p string) (string, error) {
	if IsURL(p) {
		return p, nil
	}
	return filepath.Abs(p)
}
