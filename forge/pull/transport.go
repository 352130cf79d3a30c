package pull

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	maxTries       = 4
	retryPause     = 250 * time.Millisecond
	requestTimeout = 30 * time.Second
	// longestWait bounds the wait for a rate limit, since a job that waits holds a CI machine.
	longestWait     = 2 * time.Minute
	maxResponseSize = 64 << 20
)

var errUnanswered = errors.New("the write may or may not have happened")

// transport talks to one origin only, waits out rate limits, and repeats what is safe to repeat.
type transport struct {
	origin *url.URL
	next   http.RoundTripper
}

func newHTTPClient(origin *url.URL) *http.Client {
	return &http.Client{
		Transport: transport{origin, http.DefaultTransport},
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if req.Method != via[0].Method || len(via) > 5 { // a write that became a GET would seem to succeed
				return errors.New("the forge redirected this request; give its current address and repository")
			}
			return nil
		},
	}
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != t.origin.Scheme || req.URL.Host != t.origin.Host {
		return nil, fmt.Errorf("refusing to follow the forge away from %s", t.origin.Host)
	}
	for try := 1; ; try++ {
		response, body, err := t.once(req)
		wait := retryPause << (try - 1)
		switch {
		case err == nil && throttled(response, body):
			wait = max(wait, throttledFor(response.Header))
			err = fmt.Errorf("the forge's rate limit is spent; try again in %s", wait.Round(time.Second))
		case err == nil && response.StatusCode < http.StatusInternalServerError:
			return response, nil
		default:
			if err == nil {
				err = fmt.Errorf("the forge answered %s", response.Status)
			}
			if req.Method == http.MethodPost {
				return nil, fmt.Errorf("%w; %w", err, errUnanswered)
			}
		}
		if try == maxTries || wait > longestWait {
			return nil, err
		}
		if err := sleep(req.Context(), wait); err != nil {
			return nil, err
		}
	}
}

// once reads the whole answer, so that the time limit covers it and a cut one counts as none.
func (t transport) once(req *http.Request) (response *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(req.Context(), requestTimeout, fmt.Errorf("no answer in %s", requestTimeout))
	defer cancel()
	req = req.Clone(ctx)
	if req.Body != nil && req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if response, err = t.next.RoundTrip(req); err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseSize))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, err
}

// throttled tells a rate limit from a lack of permission; GitHub answers 403 to both.
func throttled(response *http.Response, body []byte) bool {
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden &&
		(response.Header.Get("Retry-After") != "" || response.Header.Get("X-RateLimit-Remaining") == "0" ||
			bytes.Contains(body, []byte("rate limit")))
}

func throttledFor(header http.Header) time.Duration {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(until)
	}
	remaining := cmp.Or(header.Get("X-RateLimit-Remaining"), header.Get("RateLimit-Remaining"))
	reset, err := strconv.ParseInt(cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("RateLimit-Reset")), 10, 64)
	if err == nil && remaining == "0" {
		return time.Until(time.Unix(reset+1, 0))
	}
	return time.Minute
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
