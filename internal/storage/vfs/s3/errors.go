package s3

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"

	"paperpipe/internal/storage/vfs"
)

// Codes that ask for another attempt, though their status does not.
var passingCodes = []string{"ConditionalRequestConflict", "OperationAborted", "RequestTimeout", "IncompleteBody", "NoSuchUpload"}

// classify turns the SDK's error into one that vfs acts on and a user can read.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; AWS_CA_BUNDLE names a file of certificates to trust", certificate)
	}
	response, answered := errors.AsType[*awshttp.ResponseError](err)
	if !answered {
		return vfs.Passing(err)
	}
	api, refused := errors.AsType[smithy.APIError](err)
	if !refused {
		return vfs.Passing(response.Err)
	}
	status := response.HTTPStatusCode()
	plain := fmt.Errorf("the store answers %d %s: %s", status, api.ErrorCode(), api.ErrorMessage())
	switch {
	case vfs.Retryable(status), slices.Contains(passingCodes, api.ErrorCode()):
		return vfs.PassingStatus(status, plain)
	case api.ErrorCode() == "NoSuchBucket":
		return errors.New("there is no such bucket; check its name, or create it")
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed:
		return vfs.ErrChanged
	case status == http.StatusNotImplemented:
		return fmt.Errorf("%w (%w)", plain, errors.ErrUnsupported)
	case status == http.StatusMovedPermanently:
		return fmt.Errorf("%w; set AWS_REGION to the bucket's region", plain)
	case status == http.StatusForbidden:
		return fmt.Errorf("%w; check the credentials, and that they may list the bucket; if its readers pay, add ?requester_pays=true to the URL", plain)
	}
	return plain
}

// classifyOn is classify for a write. Amazon answers 404 if the version to match is gone.
func classifyOn(c vfs.Condition, err error) error {
	if err = classify(err); c.Version != "" && errors.Is(err, fs.ErrNotExist) {
		return vfs.ErrChanged
	}
	return err
}

// whereSupported drops the condition of a copy or a deletion if the store says
// that it has none. They came to S3 later, and are only a second line of defence.
func whereSupported(c vfs.Condition, request func(vfs.Condition) error) error {
	err := request(c)
	if errors.Is(err, errors.ErrUnsupported) {
		return request(vfs.Condition{})
	}
	return err
}
