package pull

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// silence is a forge that never answers.
type silence struct{ requests *int }

func (s silence) RoundTrip(req *http.Request) (*http.Response, error) {
	*s.requests++
	<-req.Context().Done()
	return nil, context.Cause(req.Context())
}

func TestSilenceTimesOutAndOnlySafeRequestsRepeat(t *testing.T) {
	for method, want := range map[string]int{http.MethodGet: maxTries, http.MethodPatch: maxTries, http.MethodPost: 1} {
		synctest.Test(t, func(t *testing.T) {
			origin, requests, start := &url.URL{Scheme: "http", Host: "127.0.0.1"}, 0, time.Now()
			response, err := transport{origin, silence{&requests}}.RoundTrip(&http.Request{Method: method, URL: origin})
			if err == nil {
				response.Body.Close()
				t.Fatal("no error")
			}
			if requests != want || !strings.Contains(err.Error(), "no answer in 30s") || time.Since(start) > 3*time.Minute {
				t.Errorf("%s: %d requests in %s: %v", method, requests, time.Since(start), err)
			}
		})
	}
}
