//go:build servers

package clustertest

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// Bucket is the one that the S3 server starts with.
const Bucket = "papers"

const identities = `{"identities": [{"name": "test", "actions": ["Admin"], "credentials": [{"accessKey": "test", "secretKey": "test"}]}]}`

// S3 is a SeaweedFS server.
type S3 struct {
	Endpoint string
	t        testing.TB
	dir      string
	command  []string
	process  *Process
}

// StartS3 points this process and its children at a new server, and away from any real account.
func StartS3(t *testing.T) *S3 {
	s := &S3{t: t, dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(s.dir, "s3.json"), []byte(identities), 0o600); err != nil {
		t.Fatal(err)
	}
	s.command = []string{
		filepath.Join(Programs(t), "weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
		"-master.volumeSizeLimitMB=256", "-volume.max=64", "-volume.minFreeSpace=0", "-master.electionTimeout=1s",
	}
	for _, service := range []string{"master", "volume", "filer", "s3"} {
		port, grpc := freePort(), freePort()
		s.command, s.Endpoint = append(s.command, "-"+service+".port="+port, "-"+service+".port.grpc="+grpc), "http://127.0.0.1:"+port
		t.Cleanup(func() { _ = os.Remove("/tmp/seaweedfs-" + service + "-grpc-" + grpc + ".sock") })
	}
	forget(t, "AWS_")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": s.Endpoint, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	s.Start()
	api := s3.New(s3.Options{
		BaseEndpoint: &s.Endpoint, Region: "us-east-1", UsePathStyle: true, Retryer: aws.NopRetryer{}, HTTPClient: http.DefaultClient,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	})
	Await(t, "SeaweedFS", func() bool {
		_, err := api.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String(Bucket)})
		return err == nil || strings.Contains(err.Error(), "BucketAlready")
	})
	return s
}

func forget(t *testing.T, prefix string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, prefix) {
			t.Setenv(name, "") // to have it restored
			_ = os.Unsetenv(name)
		}
	}
}

// Kill ends the server without warning.
func (s *S3) Kill() {
	s.process.Signal(syscall.SIGKILL)
	<-s.process.ended
}

// Start starts the server on its ports and its data, and does not wait for it.
func (s *S3) Start() { s.process = Start(s.t, s.dir, nil, s.command...) }

// DevServer is how the manual starts Temporal.
const DevServer = "temporal server start-dev"

// Temporal is a development server, and a client of it.
type Temporal struct {
	client.Client
	Address string
}

// StartTemporal points this process's children at a new server.
func StartTemporal(t *testing.T) Temporal {
	forget(t, "TEMPORAL_")
	port := freePort()
	command := strings.Fields(DevServer + " --headless --log-level error --ip 127.0.0.1 --port " + port +
		" --dynamic-config-value matching.numTaskqueueReadPartitions=1 --dynamic-config-value matching.numTaskqueueWritePartitions=1" +
		" --db-filename temporal.db --sqlite-pragma journal_mode=WAL --sqlite-pragma synchronous=OFF" +
		" --dynamic-config-value frontend.enableServerVersionCheck=false")
	command[0] = filepath.Join(Programs(t), command[0])
	// It gives up if it takes a minute to start, as it may on a busy machine.
	command = append([]string{"sh", "-c", `while :; do "$@"; echo "Temporal ended with $?"; sleep 1; done`, "sh"}, command...)
	server := Start(t, t.TempDir(), []string{"TEMPORAL_VERSION_CHECK_DISABLED=1", "TEMPORAL_CONFIG_FILE=" + os.DevNull}, command...)
	t.Cleanup(func() {
		if before, _, ended := strings.Cut(server.Log(), "Temporal ended"); ended {
			t.Logf("Temporal had to be restarted, after:\n%s", before[max(0, len(before)-3000):])
		}
	})
	server.Says(t, "Metrics:") // it answers sooner, but is still starting
	s := Temporal{Address: "127.0.0.1:" + port}
	t.Setenv("TEMPORAL_ADDRESS", s.Address)
	Await(t, "Temporal", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		var err error
		if s.Client == nil {
			s.Client, err = client.DialContext(ctx, client.Options{HostPort: s.Address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
		}
		if err == nil {
			_, err = s.DescribeTaskQueue(ctx, "any", enums.TASK_QUEUE_TYPE_ACTIVITY)
		}
		return err == nil
	})
	t.Cleanup(s.Close)
	return s
}

// History returns the events of one run of a workflow, or of its latest if run is empty.
func (s Temporal) History(t testing.TB, id, run string) (events []*history.HistoryEvent) {
	t.Helper()
	for all := s.GetWorkflowHistory(t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); all.HasNext(); {
		event, err := all.Next()
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, event)
	}
	return events
}

// Workflows returns the ids of those that match a query.
func (s Temporal) Workflows(t testing.TB, query string) (ids []string) {
	t.Helper()
	list, err := s.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: query})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range list.GetExecutions() {
		ids = append(ids, e.GetExecution().GetWorkflowId())
	}
	return ids
}
