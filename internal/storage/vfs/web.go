package vfs

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// web is the driver of links. Its keys are whole URLs.
type web struct{}

var (
	errReadOnly  = errors.New("a link names one file, and can only be read")
	errRedirects = errors.New("it redirects in a loop, or from HTTPS to HTTP")
)

var webClient = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would hand the signature to another host
	if len(via) >= 10 || via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errRedirects
	}
	return nil
}}

// get asks with GET even for a file's size, because a signature holds for one method.
func (web) get(ctx context.Context, link string, offset, length int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil || req.URL.Host == "" {
		return nil, errors.New("this is not a valid URL")
	}
	req.Header.Set("Accept-Encoding", "identity")
	if length >= 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	}
	resp, err := webClient.Do(req)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		if errors.Is(err, errRedirects) || errors.As(err, new(*tls.CertificateVerificationError)) {
			return nil, withURL.Err
		}
		return nil, passing{text: Redact(withURL.Err.Error())}
	} else if err != nil {
		return nil, err
	}
	code := resp.StatusCode
	if code == http.StatusOK || code == http.StatusPartialContent || code == http.StatusRequestedRangeNotSatisfiable {
		return resp, nil
	}
	_ = resp.Body.Close() // unread, since it may quote the signature
	err = fmt.Errorf("the server answers %d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusNotFound || code == http.StatusGone:
		return nil, fs.ErrNotExist
	case code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusBadRequest:
		return nil, fmt.Errorf("%w; if the link has expired, get a new one and run again, which keeps what is done", err)
	case Retryable(code):
		return nil, PassingStatus(code, err)
	}
	return nil, err
}

// Retryable reports whether an HTTP status says that the server may do better later.
func Retryable(status int) bool {
	return status >= 500 && status != http.StatusNotImplemented || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
}

// describe reads the answer to a request for a range. Version is empty unless ranges can be relied on.
func describe(resp *http.Response) (info Info, offset int64) {
	var last int64
	_, err := fmt.Sscanf(resp.Header.Get("Content-Range"), "bytes %d-%d/%d", &offset, &last, &info.Size)
	if err != nil || resp.StatusCode != http.StatusPartialContent {
		return Info{Size: -1}, 0
	}
	tag := resp.Header.Get("ETag")
	if tag == "" || strings.HasPrefix(tag, "W/") {
		tag = resp.Header.Get("Last-Modified")
	}
	if tag != "" {
		info.Version = tag + " " + strconv.FormatInt(info.Size, 10)
	}
	return info, offset
}

func (w web) Stat(ctx context.Context, link string) (Info, error) {
	resp, err := w.get(ctx, link, 0, 1)
	if err != nil {
		return Info{}, err
	}
	info, _ := describe(resp)
	return info, resp.Body.Close()
}

func (w web) Read(ctx context.Context, link string, r Range) (io.ReadCloser, string, error) {
	resp, err := w.get(ctx, link, r.Offset, r.Length)
	if err != nil {
		return nil, "", err
	}
	info, offset := describe(resp)
	if r.Length >= 0 && (info.Version != r.Version || offset != r.Offset) || r.Length < 0 && resp.StatusCode != http.StatusOK {
		_ = resp.Body.Close()
		return nil, "", ErrChanged
	}
	return resp.Body, info.Version, nil
}

func (web) List(context.Context, Listing) ([]Info, string, error) { return nil, "", errReadOnly }
func (web) Put(context.Context, string, Content, Condition) (string, error) {
	return "", errReadOnly
}
func (web) Copy(context.Context, string, string, Condition) error { return errReadOnly }
func (web) Delete(context.Context, string, Condition) error       { return errReadOnly }
