package vfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Driver makes single attempts at requests to one bucket. Its errors match
// fs.ErrNotExist or ErrChanged, come from Passing, or are final.
type Driver interface {
	Stat(ctx context.Context, key string) (Info, error)
	Read(ctx context.Context, key string, r Range) (body io.ReadCloser, version string, err error)
	// List returns a page, with keys for paths, and the token of the next page if there is one.
	List(ctx context.Context, l Listing) (page []Info, next string, err error)
	Put(ctx context.Context, key string, content Content, c Condition) (version string, err error)
	Copy(ctx context.Context, from, to string, c Condition) error
	Delete(ctx context.Context, key string, c Condition) error
}

// Range is part of an object.
type Range struct {
	Offset, Length int64  // a Length of -1 reaches to the end
	Version        string // that the object must have, unless empty
}

// Listing asks for a page of the keys with a prefix.
type Listing struct {
	Prefix string
	Deep   bool // or else keys with a further slash are given as folders
	Most   int  // 0 leaves it to the driver
	Token  string
}

// ErrChanged means that an object is not in the state that a request was made on condition of.
var ErrChanged = errors.New("it has changed since it was first looked at")

// ErrScheme means that no driver serves a URL.
var ErrScheme = errors.New("only s3:// buckets and https:// links are supported")

type passing struct {
	text     string
	answered bool // by the server itself
}

func (p passing) Error() string { return p.text }

// Passing marks an error as worth another attempt. Only its text is kept, so that
// a dropped connection's io.EOF can never pass for the end of a file.
func Passing(err error) error {
	if err == nil {
		return nil
	}
	return passing{text: err.Error()}
}

// PassingStatus is Passing for an answer with an HTTP status. Unless that is a
// gateway's, it shows that the server is there, and so worth the full wait.
func PassingStatus(status int, err error) error {
	return passing{err.Error(), status != http.StatusBadGateway && status != http.StatusGatewayTimeout}
}

// server is a driver and what has been seen of its health.
type server struct {
	Driver
	answered atomic.Bool
	failing  atomic.Bool
}

var registry = struct {
	sync.Mutex
	openers map[string]func(bucket, query string) (Driver, error)
	servers map[location]*server
}{openers: map[string]func(string, string) (Driver, error){}, servers: map[location]*server{}}

// Register serves a scheme. Drivers live in packages of their own, so that only the programs that need an SDK link it.
func Register(scheme string, open func(bucket, query string) (Driver, error)) {
	registry.Lock()
	defer registry.Unlock()
	registry.openers[scheme] = open
}

// connect returns a path's server and the key to ask it for.
func connect(path string) (*server, string, error) {
	l := parse(path)
	key, open := l.key, func(string, string) (Driver, error) { return web{}, nil }
	registry.Lock()
	defer registry.Unlock()
	if l.key = ""; l.isLink() {
		key, l.query = path, ""
	} else if open = registry.openers[l.scheme]; open == nil {
		return nil, "", ErrScheme
	}
	if registry.servers[l] == nil {
		d, err := open(l.host, l.query)
		if err != nil {
			return nil, "", err
		}
		registry.servers[l] = &server{Driver: d}
	}
	return registry.servers[l], key, nil
}

const (
	// A server that has answered before is given time to restart. One that never has is more likely misspelt.
	patience      = 5 * time.Minute
	shortPatience = 5 * time.Second
	longestPause  = 3 * time.Second

	silence = time.Minute // after which an attempt is given up
	// A request gets longer than that by the time that its bytes take at this rate a second.
	slowestRate = 256 << 10
)

var (
	logger  atomic.Pointer[slog.Logger]
	hurried atomic.Bool
)

// SetLog says where to tell of a server that is being waited for.
func SetLog(log *slog.Logger) { logger.Store(log) }

// Hurry cuts all waiting for servers short. Requests take no context, because an
// interrupted run must still commit what it has done; it calls this instead.
func Hurry() { hurried.Store(true) }

// request makes attempts at one request that moves about size bytes.
func request(op, path string, size int64, attempt func(ctx context.Context, d Driver, key string) error) error {
	return persist(op, path, func(d Driver, key string) error {
		ctx, cancel := context.WithTimeout(context.Background(), silence+time.Duration(size/slowestRate)*time.Second)
		defer cancel()
		return attempt(ctx, d, key)
	})
}

// persist repeats an attempt while its error may pass. The first repeat is at
// once, since the usual cause is a connection that the server has closed.
func persist(op, path string, attempt func(d Driver, key string) error) error {
	s, key, err := connect(path)
	var since time.Time
	for pause := time.Duration(0); s != nil; pause = min(max(2*pause, 100*time.Millisecond), longestPause) {
		err = attempt(s.Driver, key)
		cause, again := errors.AsType[passing](err)
		if !again || cause.answered {
			s.answered.Store(true)
		}
		if !again {
			s.failing.Store(false)
			break
		}
		limit := patience
		if !s.answered.Load() || hurried.Load() {
			limit = shortPatience
		}
		if pause == 0 {
			since = time.Now()
			continue
		}
		if waited := time.Since(since); waited > limit {
			err = fmt.Errorf("%w (tried for %v)", err, waited.Round(time.Second))
			break
		}
		if log := logger.Load(); log != nil && !s.failing.Swap(true) {
			log.Warn("waiting for the server of "+Display(path), "error", err)
		}
		time.Sleep(pause/2 + rand.N(pause/2))
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: Display(path), Err: err}
	}
	return nil
}
