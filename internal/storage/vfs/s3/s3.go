// Package s3 makes package vfs serve s3:// URLs. Import it for that effect.
//
// gocloud.dev finds the settings and credentials, lists, reads, and uploads in
// parts. It has no way to replace or delete an object on condition, or to learn
// a write's ETag, so those requests go to the client beneath it.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/logging"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"paperpipe/internal/storage/vfs"
)

const (
	sumKey = "pipeline-sha256" // in an object's metadata

	payerSetting = "requester_pays" // in a URL; gocloud.dev has none

	// A larger file goes up in parts, which are held in memory.
	wholeUpload = 64 << 20
)

func init() { vfs.Register(s3blob.Scheme, open) }

type driver struct {
	name    string
	bucket  *blob.Bucket
	client  *sdk.Client
	options s3blob.Options
}

func open(name, query string) (vfs.Driver, error) {
	ctx, u := context.Background(), &url.URL{Scheme: s3blob.Scheme, Host: name, RawQuery: strings.TrimPrefix(query, "?")}
	settings := u.Query()
	requesterPays, err := strconv.ParseBool(cmp.Or(settings.Get(payerSetting), "false"))
	if err != nil {
		return nil, fmt.Errorf("%s must be true or false", payerSetting)
	}
	settings.Del(payerSetting)
	u.RawQuery = settings.Encode()
	var opener s3blob.URLOpener
	configured, err := opener.OpenBucketURL(ctx, u)
	if err != nil {
		return nil, err
	}
	defer configured.Close()
	d := &driver{name: name, options: opener.Options}
	configured.As(&d.client)

	d.client = sdk.New(d.client.Options(), func(o *sdk.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0 // vfs retries, for longer
		o.Logger, o.ResponseChecksumValidation = logging.Nop{}, aws.ResponseChecksumValidationWhenRequired
		o.HTTPSignerV4, o.AuthSchemes = signer{o.HTTPSignerV4, requesterPays}, nil // the schemes are made again from the signer
		if o.BaseEndpoint == nil && !settings.Has("endpoint") {
			return
		}
		// What stores other than Amazon's usually need.
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.UsePathStyle = o.UsePathStyle || !settings.Has("use_path_style") && !settings.Has("s3ForcePathStyle")
		if !settings.Has("request_checksum_calculation") {
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		}
	})
	if d.client.Options().Region == "" {
		return nil, errors.New("the bucket's region is unknown; set AWS_REGION, or AWS_ENDPOINT_URL for a store other than Amazon's")
	}
	d.options.RequestChecksumCalculation = d.client.Options().RequestChecksumCalculation
	d.bucket, err = s3blob.OpenBucket(ctx, d.client, name, &d.options)
	return d, err
}

func (d *driver) Stat(ctx context.Context, key string) (vfs.Info, error) {
	a, err := d.bucket.Attributes(ctx, key)
	if err != nil {
		return vfs.Info{}, classify(err)
	}
	return vfs.Info{Size: a.Size, Version: a.ETag, SHA256: a.Metadata[sumKey]}, nil
}

func (d *driver) Read(ctx context.Context, key string, r vfs.Range) (io.ReadCloser, string, error) {
	body, err := d.bucket.NewRangeReader(ctx, key, r.Offset, r.Length, &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
		if in := new(*sdk.GetObjectInput); as(in) {
			(*in).IfMatch = optional(r.Version)
		}
		return nil
	}})
	if err != nil {
		return nil, "", classify(err)
	}
	var out sdk.GetObjectOutput
	body.As(&out)
	return body, aws.ToString(out.ETag), nil
}

func (d *driver) List(ctx context.Context, l vfs.Listing) ([]vfs.Info, string, error) {
	token, o := blob.FirstPageToken, &blob.ListOptions{Prefix: l.Prefix}
	if l.Token != "" {
		token = []byte(l.Token)
	}
	if !l.Deep {
		o.Delimiter = "/"
	}
	objects, next, err := d.bucket.ListPage(ctx, token, cmp.Or(l.Most, 1000), o)
	page := make([]vfs.Info, len(objects))
	for i, object := range objects {
		var raw types.Object
		if page[i] = (vfs.Info{Path: object.Key, Mode: fs.ModeDir}); !object.IsDir && object.As(&raw) {
			page[i] = vfs.Info{Path: object.Key, Size: object.Size, Version: aws.ToString(raw.ETag)}
		}
	}
	return page, string(next), classify(err)
}

func (d *driver) Put(ctx context.Context, key string, content vfs.Content, c vfs.Condition) (string, error) {
	body, kind := io.NewSectionReader(content.Data, 0, content.Size), cmp.Or(content.Type, "application/octet-stream")
	var metadata map[string]string
	if content.SHA256 != "" {
		metadata = map[string]string{sumKey: content.SHA256}
	}
	if content.Size > wholeUpload && c == (vfs.Condition{}) {
		return "", classify(d.bucket.Upload(ctx, key, body, &blob.WriterOptions{ContentType: kind, Metadata: metadata, MaxConcurrency: 2}))
	}
	out, err := d.client.PutObject(ctx, &sdk.PutObjectInput{
		Bucket: &d.name, Key: &key, Body: body, ContentLength: &content.Size, ContentType: &kind, Metadata: metadata,
		IfMatch: optional(c.Version), IfNoneMatch: absent(c),
		ServerSideEncryption: d.options.EncryptionType, SSEKMSKeyId: optional(d.options.KMSEncryptionID),
	})
	if err != nil {
		return "", classifyOn(c, err)
	}
	return aws.ToString(out.ETag), nil
}

func (d *driver) Copy(ctx context.Context, from, to string, c vfs.Condition) error {
	err := whereSupported(c, func(c vfs.Condition) error {
		return classify(d.bucket.Copy(ctx, to, from, &blob.CopyOptions{BeforeCopy: func(as func(any) bool) error {
			if in := new(*sdk.CopyObjectInput); as(in) {
				(*in).IfMatch, (*in).IfNoneMatch = optional(c.Version), absent(c)
				// Stores differ on whether a plus sign is a space.
				(*in).CopySource = aws.String(strings.ReplaceAll(*(*in).CopySource, "+", "%20"))
			}
			return nil
		}}))
	})
	if err != nil { // SeaweedFS calls a missing source a bad argument
		if _, missing := d.Stat(ctx, from); errors.Is(missing, fs.ErrNotExist) {
			return missing
		}
	}
	return err
}

func (d *driver) Delete(ctx context.Context, key string, c vfs.Condition) error {
	return whereSupported(c, func(c vfs.Condition) error {
		_, err := d.client.DeleteObject(ctx, &sdk.DeleteObjectInput{Bucket: &d.name, Key: &key, IfMatch: optional(c.Version)})
		return classify(err)
	})
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func absent(c vfs.Condition) *string {
	if c.Absent {
		return aws.String("*")
	}
	return nil
}
