package s3

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"paperpipe/internal/storage/vfs"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_PROFILE": "", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// object returns the URL of an object in a store that answers with the status and error code that refuse gives, unless that is 0.
func object(t *testing.T, refuse func(r *http.Request, signedHeaders string) (status int, code string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, signed, _ := strings.Cut(r.Header.Get("Authorization"), "SignedHeaders=")
		if status, code := refuse(r, signed); status != 0 {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>no</Message></Error>", code)
			return
		}
		w.Header().Set("ETag", `"1"`)
		if r.Method != http.MethodPut {
			http.ServeContent(w, r, "", time.Unix(1, 0), strings.NewReader("content"))
		}
	}))
	t.Cleanup(server.Close)
	return "s3://bucket/key?endpoint=" + url.QueryEscape(server.URL)
}

func wantContent(t *testing.T, path string) {
	t.Helper()
	if data, err := vfs.ReadFile(path); string(data) != "content" {
		t.Errorf("read %q, %v", data, err)
	}
}

func TestAcceptEncodingIsSentAndNotSigned(t *testing.T) {
	path := object(t, func(r *http.Request, signed string) (int, string) {
		if signed == "" || strings.Contains(signed, "accept-encoding") || r.Header.Get("Accept-Encoding") != "identity" {
			return http.StatusForbidden, "SignatureDoesNotMatch"
		}
		return 0, ""
	})
	wantContent(t, path)
	if _, err := vfs.Put(path, vfs.Bytes([]byte("x")), vfs.Condition{}); err != nil {
		t.Error(err)
	}
}

func TestRequesterPaysOnlyWhenAsked(t *testing.T) {
	path := object(t, func(r *http.Request, signed string) (int, string) {
		if r.Header.Get("X-Amz-Request-Payer") != "requester" || !strings.Contains(signed, "x-amz-request-payer") {
			return http.StatusForbidden, "AccessDenied"
		}
		return 0, ""
	})
	wantContent(t, path+"&requester_pays=true")
	for setting, want := range map[string]string{"": "add ?requester_pays=true", "&requester_pays=perhaps": "true or false"} {
		if _, err := vfs.ReadFile(path + setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", setting, err)
		}
	}
}

func TestSlowDownFromTheFirstRequestIsWaitedOut(t *testing.T) {
	if testing.Short() {
		t.Skip("waits longer than a server that has never answered is given")
	}
	until := time.Now().Add(9 * time.Second)
	wantContent(t, object(t, func(*http.Request, string) (int, string) {
		if time.Now().Before(until) {
			return http.StatusServiceUnavailable, "SlowDown"
		}
		return 0, ""
	}))
}
