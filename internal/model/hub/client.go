package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	attempts     = 5
	maxRedirects = 10
	maxWait      = time.Minute
	maxAskedWait = 6 * time.Minute // the hub counts requests in windows of five
)

// firstWait is the pause after a first failure. It doubles with each further one.
var firstWait = 500 * time.Millisecond

// client speaks HTTP to the hub.
type client struct {
	settings
	http *http.Client
	log  *slog.Logger
}

func newClient(log *slog.Logger) (*client, error) {
	s, err := readSettings()
	if err != nil {
		return nil, err
	}
	c := &client{settings: s, log: log}
	// A model has a handful of files; connections kept open would outlive their use.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, DisableCompression: true}
	c.http = &http.Client{Transport: transport, CheckRedirect: c.redirect}
	return c, nil
}

func (c *client) redirect(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	if req.Method == http.MethodHead && req.Response.Header.Get("X-Linked-Etag") != "" {
		return http.ErrUseLastResponse // the hub has described the file; its storage would not
	}
	// Left alone, net/http would pass the token on to subdomains and to other ports.
	if req.URL.Scheme != c.endpoint.Scheme || req.URL.Host != c.endpoint.Host {
		req.Header.Del("Authorization")
	}
	req.Header.Del("Referer")
	return nil
}

func (s *Snapshot) fileURL(revision, file string) string {
	path := (&url.URL{Path: file}).EscapedPath()
	return fmt.Sprintf("%s/%s/resolve/%s/%s", s.endpoint, s.repo, url.PathEscape(revision), path)
}

// statusError is an answer that is not a success.
type statusError struct {
	host       string
	code       int
	retryAfter time.Duration
	kind       string // X-Error-Code
	message    string // X-Error-Message
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.host, e.code, http.StatusText(e.code))
}

func (e *statusError) temporary() bool {
	return e.code >= 500 || e.code == http.StatusTooManyRequests || e.code == http.StatusRequestTimeout
}

func isNotFound(err error) bool {
	var status *statusError
	return errors.As(err, &status) && status.code == http.StatusNotFound
}

func isRefusal(err error) bool {
	var status *statusError
	return errors.As(err, &status) && !status.temporary()
}

// networkError is a failure on the way, which another try may not meet.
type networkError struct{ error }

func (e networkError) Unwrap() error { return e.error }

// send makes one request, for the bytes from offset on. Its errors hold no
// address but the host's, since a storage address carries a signature.
func (c *client) send(ctx context.Context, method, address string, offset int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, errors.New("the address of the file is not valid")
	}
	req.Header.Set("User-Agent", "pipeline")
	req.Header.Set("Accept-Encoding", "identity")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	resp, err := c.http.Do(req)
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		return nil, networkError{fmt.Errorf("no answer from %s: %w", req.URL.Host, failure.Err)}
	} else if err != nil {
		return nil, err
	}
	if resp.StatusCode >= 400 {
		resp.Body.Close()
		return nil, &statusError{resp.Request.URL.Host, resp.StatusCode, askedWait(resp.Header), resp.Header.Get("X-Error-Code"), resp.Header.Get("X-Error-Message")}
	}
	return resp, nil
}

// exhausted matches a RateLimit header that leaves no requests, such as "resolvers";r=0;t=55.
var exhausted = regexp.MustCompile(`;\s*r=0\s*;\s*t=(\d+)`)

// askedWait returns how long the hub wants to be left alone, or 0.
func askedWait(h http.Header) time.Duration {
	seconds, _ := strconv.Atoi(h.Get("Retry-After")) // 0 when absent or a date
	if m := exhausted.FindStringSubmatch(h.Get("RateLimit")); m != nil {
		seconds, _ = strconv.Atoi(m[1])
		seconds++ // the hub rounds down
	}
	return time.Duration(min(seconds, int(maxAskedWait.Seconds()))) * time.Second
}

// retry calls try until it succeeds, fails for good, or has had its tries.
func (c *client) retry(ctx context.Context, tries int, try func() error) error {
	for backoff := firstWait; ; backoff = min(2*backoff, maxWait) {
		err := try()
		if err == nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		wait := backoff
		var status *statusError
		if errors.As(err, &status) && status.temporary() {
			wait = max(wait, status.retryAfter)
		} else if !errors.As(err, new(networkError)) {
			return err
		}
		if tries--; tries == 0 {
			return err
		}
		c.log.Warn("trying the hub again", "in", wait, "cause", err)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// fileInfo is what the hub says of a file.
type fileInfo struct {
	commit   string
	checksum string
	size     int64 // -1 if not known
}

func (c *client) describe(ctx context.Context, address string, tries int) (info fileInfo, err error) {
	err = c.retry(ctx, tries, func() error {
		ctx, cancel := context.WithTimeout(ctx, c.askTimeout)
		defer cancel()
		resp, err := c.send(ctx, http.MethodHead, address, 0)
		if err != nil {
			return err
		}
		resp.Body.Close()
		etag := cmp.Or(resp.Header.Get("X-Linked-Etag"), resp.Header.Get("Etag"))
		info = fileInfo{
			commit:   resp.Header.Get("X-Repo-Commit"),
			checksum: strings.Trim(strings.TrimPrefix(etag, "W/"), `"`),
			size:     -1,
		}
		if size, err := strconv.ParseInt(resp.Header.Get("X-Linked-Size"), 10, 64); err == nil {
			info.size = size
		} else if resp.StatusCode == http.StatusOK {
			info.size = resp.ContentLength
		}
		return nil
	})
	return info, err
}
