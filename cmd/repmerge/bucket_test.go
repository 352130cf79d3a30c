package main

import (
	"encoding/base64"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
)

// matchesFolder takes a bucket and a folder through the same life.
func (h *testHistory) matchesFolder() {
	folder := folderHistory(h.t)
	for _, step := range []func(*testHistory){
		func(h *testHistory) { h.fill(1, 24) },
		func(h *testHistory) { h.run("history", "compact") },
		func(h *testHistory) { h.run("history", "prune", "--keep", "15", "--yes") },
	} {
		step(folder)
		step(h)
		h.env = append(h.env, "REPMERGE_CACHE_DIR="+h.t.TempDir()) // so that everything is downloaded
		requireSame(h.t, "the bucket's answers", h.answers(), folder.answers())
	}
}

func TestBucketS3(t *testing.T) { s3History(t, startS3(t).address).matchesFolder() }

func TestBucketGoogle(t *testing.T) {
	program, port, data := scaleTool(t, "gcs/fake-gcs-server"), freePort(t), t.TempDir()
	address := "127.0.0.1:" + port
	writeFile(t, filepath.Join(data, "history", "other.txt"), "something else in the bucket")
	serve(t, nil, program, "-scheme", "http", "-host", "127.0.0.1", "-port", port, "-public-host", address, "-backend", "memory", "-data", data)
	awaitHTTP(t, "http://"+address+"/storage/v1/b")
	h := &testHistory{t: t, dir: t.TempDir(), location: "gs://history/shop",
		env: []string{"STORAGE_EMULATOR_HOST=" + address, "GCE_METADATA_HOST=" + address}}
	h.matchesFolder()
}

func TestBucketAzure(t *testing.T) {
	program, port := scaleTool(t, "azure/node_modules/.bin/azurite-blob"), freePort(t)
	key := base64.StdEncoding.EncodeToString([]byte("dummykey"))
	serve(t, []string{"AZURITE_ACCOUNTS=dummy:" + key}, program, "--blobHost", "127.0.0.1", "--blobPort", port,
		"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck")
	awaitHTTP(t, "http://127.0.0.1:"+port)
	connection := "DefaultEndpointsProtocol=http;AccountName=dummy;AccountKey=" + key + ";BlobEndpoint=http://127.0.0.1:" + port + "/dummy"
	client, err := azblob.NewClientFromConnectionString(connection, nil)
	if err == nil {
		_, err = client.CreateContainer(t.Context(), "history", nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	account := []string{"AZURE_STORAGE_ACCOUNT=dummy", "AZURE_STORAGE_DOMAIN=127.0.0.1:" + port, "AZURE_STORAGE_PROTOCOL=http", "AZURE_STORAGE_IS_LOCAL_EMULATOR=true"}
	h := &testHistory{t: t, dir: t.TempDir(), location: "azblob://history", env: append(account, "AZURE_STORAGE_KEY="+key)}
	h.matchesFolder()

	h.env = append(slices.Clone(account), "AZURE_STORAGE_SAS_TOKEN=sv=2021-08-06&sr=c&sp=rl&se=2999-01-01&sig=hunter2")
	if _, stderr := finish(t, h.command("history", "list"), 2); strings.Contains(stderr, "hunter2") || !strings.Contains(stderr, "cannot list") {
		t.Errorf("a wrong token gave %q", stderr)
	}
}

func TestBucketOutlivesKilledWritersAndServer(t *testing.T) {
	server := startS3(t)
	s3History(t, server.address).race(6, func() {
		server.kill()
		server.start()
	})
}

// s3Proxy counts the downloads of attempts, and can refuse requests.
type s3Proxy struct {
	downloads atomic.Int32
	refuse    atomic.Pointer[string] // requests whose method and address hold this
}

func proxiedHistory(t *testing.T) (*testHistory, *s3Proxy) {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: startS3(t).address})
	forward.ErrorLog = log.New(io.Discard, "", 0) // of requests that a failed command gave up
	proxy := &s3Proxy{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := r.Method + " " + r.URL.Path + " " + r.URL.Query().Get("prefix")
		if refuse := proxy.refuse.Load(); refuse != nil && strings.Contains(request, *refuse) {
			http.Error(w, "refused", http.StatusForbidden)
			return
		}
		if strings.HasPrefix(request, "GET /history/team/shop/v1/attempts/") {
			proxy.downloads.Add(1)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return s3History(t, server.Listener.Addr().String()), proxy
}

func TestBucketDownloadsOnlyWhatItLacks(t *testing.T) {
	h, proxy := proxiedHistory(t)
	h.fill(1, 120)
	cache := t.TempDir()
	writeFile(t, filepath.Join(cache, "mine.txt"), "not the cache's")
	for _, step := range []struct {
		window    string
		downloads int32
	}{{"5", 5}, {"5", 0}, {"8", 3}} {
		h.run("flakes", "--window", step.window, "--cache-dir", cache)
		if got := proxy.downloads.Swap(0); got != step.downloads {
			t.Errorf("a window of %s downloaded %d files of attempts, want %d", step.window, got, step.downloads)
		}
	}
	if got := h.sql("SELECT count(DISTINCT run_id) FROM attempts", "--cache-dir", cache, "--cache-size", "0"); got != "120" {
		t.Errorf("with no room in the cache, %s runs were read", got)
	}
	if left := filesUnder(t, cache); len(left) != 1 || filepath.Base(left[0]) != "mine.txt" {
		t.Errorf("the cache holds %v", left)
	}
}

func TestBucketFailuresAreErrors(t *testing.T) {
	h, proxy := proxiedHistory(t)
	h.fill(1, 12)
	for refuse, want := range map[string]string{
		" team/shop/v1/runs/pipeline=default/month=2026-01/":                 "cannot list s3://history/team/shop/v1/runs/",
		"GET /history/team/shop/v1/runs/pipeline=default/month=2026-01/":     "cannot download s3://history/team/shop/v1/runs/",
		"GET /history/team/shop/v1/attempts/pipeline=default/month=2026-01/": "cannot download s3://history/team/shop/v1/attempts/",
	} {
		proxy.refuse.Store(&refuse)
		if stdout, stderr := finish(t, h.command("flakes", "--cache-dir", t.TempDir()), 2); stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("refusing %q gave %q and %q", refuse, stdout, stderr)
		}
	}

	proxy.refuse.Store(nil)
	before := h.answers()
	proxy.refuse.Store(new("PUT /history/team/shop/v1/runs/"))
	_, stderr := finish(t, h.command(append([]string{"merge", "-o", "report"}, h.sample(13)[2:]...)...), 2)
	if !strings.Contains(stderr, "were not stored") || strings.Contains(stderr, s3Secret) || strings.Contains(stderr, s3Key) {
		t.Errorf("merge said %q", stderr)
	}
	if _, err := os.Stat(filepath.Join(h.dir, "report", "summary.json")); err != nil {
		t.Error(err)
	}
	requireSame(t, "after a failed write", h.answers(), before)
}

func TestCredentialsStayOutOfMessages(t *testing.T) {
	// Dropping each connection makes the libraries quote the URL that they tried.
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	address := server.Listener.Addr().String()
	h := folderHistory(t)
	h.fill(1, 1)
	for _, flags := range [][]string{
		{"--history", "s3://key:hunter2@history?endpoint=" + server.URL},
		{"--history", "s3://key:hunter2@history:port"},
		{"--history", "s3://history?region=us-east-1&secret=hunter2&endpoint=" + server.URL},
		{"--history", "s3://history?region=us-east-1&endpoint=http://key:hunter2@" + address},
		{"--history", "history", "--engine", "trino://me:hunter2@" + address},
		{"--history", "history", "--engine", "trino://me:hunter2@host:port"},
		{"--history", "history", "--engine", "trinos://me:hunter2@" + address + "?request_retry_max_attempts=1"},
		{"--history", "history", "--engine", "trinos://" + address + "?accessToken=hunter2&request_retry_max_attempts=1"},
	} {
		cmd := command(t, h.dir, append([]string{"query", "SELECT count(*) FROM attempts"}, flags...)...)
		cmd.Env = append(append(cmd.Env, "AWS_MAX_ATTEMPTS=1"), s3History(t, address).env...)
		if stdout, stderr := finish(t, cmd, 2); strings.Contains(stdout+stderr, "hunter2") || strings.Contains(stderr, s3Secret) {
			t.Errorf("%v printed %s", flags, stderr)
		}
	}
}
