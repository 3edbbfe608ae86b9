package trainer

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"paperpipe/internal/run/metrics"
	"paperpipe/train/feed"
)

//go:embed python/pipeline_trainer/*.py
var program embed.FS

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

// Event is a line from the trainer.
type Event struct {
	Event      string            `json:"event"` // start, step, valid, saved, done or error
	Step       int64             `json:"step"`
	Loss       float64           `json:"loss"`
	Device     string            `json:"device"`
	Parameters int64             `json:"parameters"`
	Message    string            `json:"message"`
	Learning   *metrics.Learning `json:"learning"`
}

// LogFile, in the job's Logs, has all that the trainer printed.
const LogFile = "trainer.log"

// Run trains until the model is in the job's Export folder. When ctx ends, the
// trainer writes a checkpoint first. scratch is an empty folder with an absolute path.
func (j Job) Run(ctx context.Context, python, scratch string, notify func(Event)) (*metrics.Learning, error) {
	cmd, err := j.command(python, scratch)
	if err != nil {
		return nil, err
	}
	logPath := filepath.Join(j.Logs, LogFile)
	log, err := os.OpenFile(logPath, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	logStart, _ := log.Seek(0, io.SeekEnd)
	cmd.Stderr = log
	// The trainer ends when this pipe does, which is how it learns of this process's death.
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _, _ = stdin.Write([]byte{0}) })()

	var learning *metrics.Learning
	var complaint string
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var e Event
		if json.Unmarshal(lines.Bytes(), &e) == nil {
			learning, complaint = cmp.Or(e.Learning, learning), cmp.Or(complaint, e.Message)
			notify(e)
		}
	}
	switch err := cmd.Wait(); {
	case complaint != "":
		return nil, errors.New(complaint)
	case err != nil:
		end, _ := log.Seek(0, io.SeekEnd)
		said, _ := io.ReadAll(io.NewSectionReader(log, max(logStart, end-1<<13), 1<<13))
		return nil, fmt.Errorf("the trainer stopped (%w); the same command resumes from its last checkpoint. From %s:\n%s", err, logPath, lastLines(said, 12))
	case learning == nil:
		return nil, cmp.Or(context.Cause(ctx), errors.New("the trainer stopped before the end, at another node's wish; the same command resumes"))
	}
	return learning, nil
}

// Loopback names that network interface.
func Loopback() string {
	if runtime.GOOS == "linux" {
		return "lo"
	}
	return "lo0"
}

func (j Job) command(python, scratch string) (*exec.Cmd, error) {
	code, _ := fs.Sub(program, "python")
	if err := os.CopyFS(scratch, code); err != nil {
		return nil, err
	}
	env := []string{
		"PYTHONSAFEPATH=", "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_PROGRESS_BARS=1",
		// glibc would hand each large tensor back to the system, and fault its pages in again at the next step.
		"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=2000000000",
	}
	// One machine's processes meet through files and on loopback, so they open no port to the network.
	if j.Nodes == 1 {
		j.Rendezvous = "file://" + filepath.Join(scratch, "ranks")
		env = append(env, "GLOO_SOCKET_IFNAME="+Loopback(), "NCCL_SOCKET_IFNAME="+Loopback())
	}
	if file, ok := strings.CutPrefix(j.Rendezvous, "file://"); ok {
		file, err := filepath.Abs(file)
		if j.Rendezvous = "file://" + file; err != nil {
			return nil, err
		}
	}
	var args []string
	if j.Processes > 1 {
		env = append(env, "TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1")
		args = []string{
			"-m", "torch.distributed.run", "--nproc-per-node", strconv.Itoa(j.Processes), "--local-addr", "127.0.0.1",
			"--rdzv-backend", "c10d", "--rdzv-conf", "store_type=file", "--rdzv-endpoint", "agent",
		}
	} else {
		env = append(env, "LOCAL_RANK=0", "LOCAL_WORLD_SIZE=1")
	}
	spec, err := json.Marshal(j)
	path := filepath.Join(scratch, "job.json")
	if err := cmp.Or(err, os.WriteFile(path, spec, 0o666)); err != nil {
		return nil, err
	}
	cmd := exec.Command(python, append(args, "-m", "pipeline_trainer", path)...)
	cmd.Dir = scratch // which is how Python finds the program
	cmd.Env = append(os.Environ(), env...)
	shield(cmd)
	return cmd, nil
}
