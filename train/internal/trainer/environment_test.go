package trainer

import (
	"log/slog"
	"os"
	"strings"
	"testing"
)

func TestNoEnvironmentIsMadeForAGPUThatIsNotThere(t *testing.T) {
	cache := t.TempDir()
	for key, value := range map[string]string{"PIPELINE_CACHE": cache, "PIPELINE_PYTHON": "", "PATH": "", "CUDA_VISIBLE_DEVICES": ""} {
		t.Setenv(key, value)
	}
	_, err := Python(t.Context(), "", "cuda", slog.New(slog.DiscardHandler))
	if made, _ := os.ReadDir(cache); err == nil || !strings.Contains(err.Error(), "use --device cpu") || len(made) > 0 {
		t.Errorf("the error is %v, and the cache has %v", err, made)
	}
}
