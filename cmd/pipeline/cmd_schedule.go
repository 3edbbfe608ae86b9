package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"paperpipe/internal/run"
	"paperpipe/internal/run/cluster"
	"paperpipe/internal/storage/vfs"
)

func newSchedule() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schedule [flags] -- run keyphrase|prep [the run's flags]",
		Short: "Have Temporal start a run every night",
		Long: `Make a Temporal schedule, or replace the one of that name. A worker coordinates
each run, so paths must be absolute, and are read on the workers. Runs of one
schedule never overlap, and one that fails is tried again.`,
		Example: `  pipeline schedule --cron '0 2 * * *' -- run keyphrase --input s3://papers/new/ --output s3://papers/phrases
  pipeline schedule --now
  pipeline schedule --delete`,
	}
	var s cluster.Schedule
	var now, remove bool
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.Name, "name", "pipeline-nightly", "the schedule's `NAME`")
	flags.StringVar(&s.Cron, "cron", "0 2 * * *", "when to run, as a cron `EXPRESSION`")
	flags.StringVar(&s.TimeZone, "time-zone", "UTC", "the `ZONE` of those times, such as Europe/Paris")
	flags.BoolVar(&now, "now", false, "also start a run now")
	flags.BoolVar(&remove, "delete", false, "delete the schedule")
	temporal := newTemporalFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		zone, err := time.LoadLocation(s.TimeZone)
		switch {
		case err != nil:
			return run.Usagef("--time-zone: %w", err)
		case remove && (now || len(args) > 0):
			return run.Usagef("--delete goes with no command and no --now")
		case len(args) == 0 && (!now && !remove || flags.Changed("cron") || flags.Changed("time-zone")):
			return run.Usagef("give the command to schedule after --, such as: -- run keyphrase --input PATH --output PATH")
		case len(args) > 0:
			s.Args = slices.Clone(args)
			for _, word := range []string{"pipeline", "run"} {
				if len(s.Args) > 0 && s.Args[0] == word {
					s.Args = s.Args[1:]
				}
			}
			if err := checkScheduled(s.Args); err != nil {
				return err
			}
		}
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		client, err := temporal.dial(ctx, newConsole(cmd, false).Logger())
		if err != nil {
			return err
		}
		defer client.Close()
		if remove {
			if err = client.Unschedule(ctx, s.Name); err == nil {
				fmt.Fprintf(out, "Deleted the schedule %s.\n", s.Name)
			}
			return err
		}
		if len(args) > 0 {
			times, err := client.Schedule(ctx, s)
			if err != nil {
				return err
			}
			next := "never"
			if len(times) > 0 {
				next = times[0].In(zone).Format("2006-01-02 15:04 MST")
			}
			fmt.Fprintf(out, "Scheduled %s. Next run: %s.\n", s.Name, next)
		}
		if now {
			if err = client.Trigger(ctx, s.Name); err == nil {
				fmt.Fprintf(out, "Started a run of %s.\n", s.Name)
			}
		}
		return err
	}
	return cmd
}

// checkScheduled finds now the mistakes in the arguments of `pipeline run` that would otherwise show at night.
func checkScheduled(args []string) error {
	var job *cobra.Command
	switch {
	case len(args) > 0 && args[0] == "keyphrase":
		job = newKeyphrase()
	case len(args) > 0 && args[0] == "prep":
		job = newPrep()
	default:
		return run.Usagef("only `run keyphrase` and `run prep` can be scheduled")
	}
	flags := job.Flags()
	err := flags.ParseAll(args[1:], func(flag *pflag.Flag, value string) error {
		kind, _ := pflag.UnquoteUsage(flag)
		switch isPath := slices.Contains([]string{"PATH", "FILE", "DIR", "FOLDER"}, kind); {
		case vfs.IsLink(value) && strings.ContainsAny(value, "?@"):
			return fmt.Errorf("--%s: a schedule is stored in Temporal, so it takes no signed link; put the link in a --config file on the workers", flag.Name)
		case isPath && !vfs.IsURL(value) && !filepath.IsAbs(value):
			return fmt.Errorf("--%s %s: a worker will read this, so give an absolute path or an s3:// URL", flag.Name, value)
		}
		return flags.Set(flag.Name, value)
	})
	switch {
	case err != nil:
		return run.UsageError{Err: err}
	case !flags.Changed("config") && (!flags.Changed("input") || !flags.Changed("output")):
		return run.Usagef("the scheduled command needs --input and --output, or --config")
	}
	return noArgs(job, flags.Args())
}
