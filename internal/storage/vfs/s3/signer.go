package s3

import (
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
)

// signer decides which headers a request's signature covers.
type signer struct {
	sdk.HTTPSignerV4
	requesterPays bool
}

func (s signer) SignHTTP(ctx context.Context, credentials aws.Credentials, r *http.Request, payloadHash, service, region string, at time.Time, options ...func(*v4.SignerOptions)) error {
	if s.requesterPays {
		r.Header.Set("X-Amz-Request-Payer", "requester")
	}
	// Google's front end rewrites this header, which would break a signature over
	// it (aws-sdk-go-v2 issue 1816). No store needs it signed.
	if encoding := r.Header.Get("Accept-Encoding"); encoding != "" {
		r.Header.Del("Accept-Encoding")
		defer r.Header.Set("Accept-Encoding", encoding)
	}
	return s.HTTPSignerV4.SignHTTP(ctx, credentials, r, payloadHash, service, region, at, options...)
}
