package trainer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"paperpipe/internal/run/metrics"
	"paperpipe/train/internal/feed"
)

// CheckpointVersion numbers what the trainer keeps between runs; checkpoints.py has it too.
const CheckpointVersion = 1

// Job is what the trainer is told. job.py describes the fields.
type Job struct {
	Recipe      *Recipe    `json:"recipe"`
	Marks       feed.Marks `json:"marks"`
	Identity    string     `json:"identity"`
	Seed        uint64     `json:"seed"`
	Base        string     `json:"base"`
	DecoderBase string     `json:"decoder_base"`
	Steps       int64      `json:"steps"`
	EvalSteps   int64      `json:"eval_steps"`
	TrainFeed   []string   `json:"train_feed"`
	ValidFeed   []string   `json:"valid_feed"`
	StopAt      int64      `json:"stop_at"`
	Forced      bool       `json:"forced"`
	Threads     int        `json:"threads"`
	Checkpoints string     `json:"checkpoints"`
	Logs        string     `json:"logs"`
	Export      string     `json:"export"`
	Machines
}

// Machines says where to train; see the flags of the same names.
type Machines struct {
	Device     string `json:"device"`
	Processes  int    `json:"-"`
	Nodes      int    `json:"nodes"`
	NodeRank   int    `json:"node_rank"`
	Rendezvous string `json:"rendezvous"`
}

// LogFile, in the job's Logs, has all that the trainer printed.
const LogFile = "trainer.log"

const module = "pipeline_trainer"

// alone overrides what a scheduler may have set for torchrun.
var alone = []string{"LOCAL_RANK=0", "LOCAL_WORLD_SIZE=1"}

// ErrStopped is the error of a training that wrote a checkpoint and stopped, though its context had not ended.
var ErrStopped = errors.New("the trainer stopped before the end, at another node's wish; the same command resumes")

// Run trains until the model is in the job's Export folder. When ctx ends, the trainer writes a checkpoint
// first. scratch is an empty folder with an absolute path. Without a session, it starts a Python of its own.
func (j Job) Run(ctx context.Context, python, scratch string, session *Session, notify func(Event)) (learning *metrics.Learning, err error) {
	follow := func(e Event) {
		learning = cmp.Or(e.Learning, learning)
		notify(e)
	}
	var p *process
	if session != nil {
		err = session.Do(ctx, "train", j, follow)
	} else if p, err = j.start(python, scratch); err == nil {
		_, err = p.follow(ctx, follow)
	}
	if err == nil && learning == nil {
		err = cmp.Or(context.Cause(ctx), ErrStopped)
	}
	return learning, err
}

// loopback names that network interface.
func loopback() string {
	if runtime.GOOS == "linux" {
		return "lo"
	}
	return "lo0"
}

func (j Job) start(python, scratch string) (*process, error) {
	var args, env []string
	// One machine's processes meet through files and on loopback, so they open no port to the network.
	if j.Nodes == 1 {
		j.Rendezvous = "file://" + filepath.Join(scratch, "ranks")
		env = append(env, "GLOO_SOCKET_IFNAME="+loopback(), "NCCL_SOCKET_IFNAME="+loopback())
	}
	if file, ok := strings.CutPrefix(j.Rendezvous, "file://"); ok {
		file, err := filepath.Abs(file)
		if j.Rendezvous = "file://" + file; err != nil {
			return nil, err
		}
	}
	if j.Processes > 1 {
		env = append(env, "TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1")
		args = []string{
			"-m", "torch.distributed.run", "--nproc-per-node", strconv.Itoa(j.Processes), "--local-addr", "127.0.0.1",
			"--rdzv-backend", "c10d", "--rdzv-conf", "store_type=file", "--rdzv-endpoint", "agent",
		}
	} else {
		env = append(env, alone...)
	}
	path, err := writeRequest(scratch, j)
	if err != nil {
		return nil, err
	}
	return start(python, scratch, filepath.Join(j.Logs, LogFile), append(args, "-m", module, path), env)
}

func writeRequest(dir string, request any) (string, error) {
	content, err := json.Marshal(request)
	path := filepath.Join(dir, "job.json")
	return path, cmp.Or(err, os.WriteFile(path, content, 0o666))
}
