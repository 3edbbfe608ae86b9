package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/cluster"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/table"
	"paperpipe/sinks/report"
	"paperpipe/sources"
	"paperpipe/stages"
)

// temporalFlags say how to reach Temporal.
type temporalFlags struct {
	cluster.Connection
	apiKeyFile string
}

// The defaults come from the variables that Temporal's own tools read.
func newTemporalFlags(cmd *cobra.Command) *temporalFlags {
	t, flags := new(temporalFlags), cmd.Flags()
	useTLS, _ := strconv.ParseBool(os.Getenv("TEMPORAL_TLS"))
	flags.StringVar(&t.Address, "temporal-address", cmp.Or(os.Getenv("TEMPORAL_ADDRESS"), "localhost:7233"), "`HOST:PORT` of Temporal (or set TEMPORAL_ADDRESS)")
	flags.StringVar(&t.Namespace, "temporal-namespace", cmp.Or(os.Getenv("TEMPORAL_NAMESPACE"), "default"), "Temporal's namespace, by `NAME` (or set TEMPORAL_NAMESPACE)")
	flags.StringVar(&t.Queue, "task-queue", "pipeline", "`NAME` of the queue that joins runs to workers")
	flags.BoolVar(&t.TLS, "temporal-tls", useTLS, "use TLS, as a certificate or an API key implies (or set TEMPORAL_TLS)")
	flags.StringVar(&t.CA, "temporal-ca", "", "trust the certificates in this `FILE` instead of the system's")
	flags.StringVar(&t.Cert, "temporal-cert", "", "client certificate `FILE`, for mutual TLS")
	flags.StringVar(&t.Key, "temporal-key", "", "`FILE` with that certificate's private key")
	flags.StringVar(&t.apiKeyFile, "temporal-api-key-file", "", "`FILE` with an API key (or set TEMPORAL_API_KEY)")
	return t
}

// args spells the flags for another process on this machine.
func (t *temporalFlags) args() []string {
	return []string{
		"--temporal-address=" + t.Address, "--temporal-namespace=" + t.Namespace, "--task-queue=" + t.Queue,
		"--temporal-tls=" + strconv.FormatBool(t.TLS), "--temporal-ca=" + t.CA, "--temporal-cert=" + t.Cert, "--temporal-key=" + t.Key,
		"--temporal-api-key-file=" + t.apiKeyFile,
	}
}

func (t *temporalFlags) dial(ctx context.Context, log *slog.Logger) (*cluster.Client, error) {
	c := t.Connection
	if c.APIKey = os.Getenv("TEMPORAL_API_KEY"); t.apiKeyFile != "" {
		key, err := os.ReadFile(t.apiKeyFile)
		if err != nil {
			return nil, run.Usagef("--temporal-api-key-file: %w", err)
		}
		c.APIKey = string(key)
	}
	if c.APIKey = strings.TrimSpace(c.APIKey); c.Queue == "" {
		return nil, run.Usagef("--task-queue needs a name")
	}
	// A build from outside version control has no version of its own.
	formats := []int{sources.Version, stages.Version, staged.Version, table.Version}
	return cluster.Dial(ctx, c, fmt.Sprint(buildVersion(), formats), log)
}

// spreadCommand is jobCommand for a job whose tasks can go to workers.
func spreadCommand(cmd *cobra.Command, o *run.Options, required []string, start func(context.Context) (*report.Result, error)) *cobra.Command {
	var executor string
	var temporal *temporalFlags
	jobCommand(cmd, o, required, func(ctx context.Context) (*report.Result, error) {
		if executor == "local" {
			return start(ctx)
		}
		if o.Output == "" {
			return nil, run.Usagef("--executor temporal needs an --output that the workers share")
		}
		client, err := temporal.dial(ctx, o.Console.Logger())
		if err != nil {
			return nil, err
		}
		defer client.Close()
		o.Executor = cluster.Executor{Client: client, Silence: o.Lease}
		return start(ctx)
	})
	choiceFlag(cmd, &executor, "executor", "do the tasks here, or hand them to pipeline workers", "local", "temporal")
	temporal = newTemporalFlags(cmd)
	return cmd
}
