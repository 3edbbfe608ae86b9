// Package cluster runs jobs' tasks on other machines, through Temporal.
//
// A run's coordinator is the same process as in a local run. For each phase that
// can be spread it starts a workflow, which has an activity for each task.
// Activities carry only a task's number: see run.Batch.
package cluster

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"

	"paperpipe/internal/run"
)

// Connection says how to reach Temporal; see the flags.
type Connection struct {
	Address, Namespace string
	Queue              string
	TLS                bool // implied by any of the following
	CA, Cert, Key      string
	APIKey             string
}

// Client is a connection to a task queue.
type Client struct {
	temporal client.Client
	queue    string // of schedules
	build    string
	log      *slog.Logger
}

// Dial connects. A worker takes only the tasks of a coordinator with the same build.
func Dial(ctx context.Context, c Connection, build string, log *slog.Logger) (*Client, error) {
	o := client.Options{HostPort: c.Address, Namespace: c.Namespace, Logger: warnings{log}}
	o.ConnectionOptions.GetSystemInfoTimeout = 30 * time.Second // a refused connection still fails at once
	var err error
	if o.ConnectionOptions.TLS, err = c.tls(); err != nil {
		return nil, run.UsageError{Err: err}
	}
	if c.APIKey != "" {
		o.Credentials = client.NewAPIKeyStaticCredentials(c.APIKey)
	}
	temporal, err := client.DialContext(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("cannot use Temporal at %s (`temporal server start-dev` starts one to try): %w", c.Address, err)
	}
	return &Client{temporal, c.Queue, build, log}, nil
}

// taskQueue is where the phases of this build go. Temporal gives a task to any
// poller of a queue, so builds that must not share work cannot share one.
func (c *Client) taskQueue() string {
	sum := sha256.Sum256([]byte(c.build))
	return fmt.Sprintf("%s-%x", c.queue, sum[:6])
}

// Close ends the connection.
func (c *Client) Close() { c.temporal.Close() }

func (c Connection) tls() (*tls.Config, error) {
	if !c.TLS && c.CA+c.Cert+c.Key+c.APIKey == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CA != "" {
		pem, err := os.ReadFile(c.CA)
		if err != nil {
			return nil, fmt.Errorf("--temporal-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--temporal-ca: %s holds no certificate in PEM form", c.CA)
		}
	}
	if (c.Cert == "") != (c.Key == "") {
		return nil, errors.New("--temporal-cert and --temporal-key go together")
	}
	if c.Cert != "" {
		pair, err := tls.LoadX509KeyPair(c.Cert, c.Key)
		if err != nil {
			return nil, fmt.Errorf("--temporal-cert and --temporal-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// warnings keeps the SDK's chatter out of the log.
type warnings struct{ *slog.Logger }

func (warnings) Debug(string, ...any) {}
func (warnings) Info(string, ...any)  {}

func (w warnings) Error(message string, args ...any) {
	if message != "Activity error." { // which the worker has logged in its own words
		w.Logger.Error(message, args...)
	}
}
