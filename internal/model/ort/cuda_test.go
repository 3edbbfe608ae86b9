//go:build cgo && unix

package ort

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"paperpipe/internal/model/ortlib"
)

const fakeDriver = `
int cuInit(unsigned flags) { return INIT; }
int cuDriverGetVersion(int *version) { *version = 12080; return 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = 40 + ordinal; return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { *value = attribute == 75 ? 8 : 6; return device != 40; }
`

func TestTheDriverIsAskedForItsVersionAndTheFirstGPU(t *testing.T) {
	for result, want := range map[string]string{"0": "", "100": "sees no GPU", "803": "error 803"} {
		library := filepath.Join(t.TempDir(), "driver.so")
		if _, err := askDriver(library); LoadLibrary(library) || err == nil || !strings.Contains(err.Error(), "no NVIDIA driver") {
			t.Errorf("without a driver: %v", err)
		}
		cc := exec.Command("cc", "-shared", "-fPIC", "-DINIT="+result, "-o", library, "-xc", "-")
		cc.Stdin = strings.NewReader(fakeDriver)
		if said, err := cc.CombinedOutput(); err != nil || !LoadLibrary(library) {
			t.Fatalf("%v: %s", err, said)
		}
		gpu, err := askDriver(library)
		if want == "" && (err != nil || *gpu != ortlib.GPU{Major: 8, Minor: 6, CUDA: 12080}) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v and %v, want %q", gpu, err, want)
		}
	}
}
