package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

var largeAttempts = flag.Int("attempts", 5_000_000, "the size of the history in the 'large' benchmark; its target is for 100000000")

func init() {
	topics["bucket"], topics["large"], topics["size"], topics["startup"] = benchBucket, benchLarge, benchSize, benchStartup
}

// benchBucket compares one history in a folder and on a MinIO server.
func benchBucket(s *session) {
	minio := filepath.Join(s.root, ".tools/s3/bin/minio")
	if _, err := os.Stat(minio); err != nil {
		fmt.Println("   skipped: make test-buckets installs the S3 server that this needs")
		return
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	check(listener.Close())
	check(os.MkdirAll(s.path("minio/history"), 0o777))
	server := exec.Command(minio, "server", "--address", address, s.path("minio"))
	server.Env = []string{"HOME=" + s.dir, "MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off",
		"MINIO_ROOT_USER=dummykey", "MINIO_ROOT_PASSWORD=dummysecret"}
	check(server.Start())
	defer func() {
		check(server.Process.Kill())
		_ = server.Wait()
	}()
	awaitServer("http://" + address + "/minio/health/cluster")

	bucket := "s3://history?region=us-east-1&endpoint=http://" + address
	var env []string
	for name, value := range map[string]string{"AWS_ACCESS_KEY_ID": "dummykey", "AWS_SECRET_ACCESS_KEY": "dummysecret", "AWS_EC2_METADATA_DISABLED": "true"} {
		check(os.Setenv(name, value))
		env = append(env, name+"="+value)
	}
	onBucket := func(name string, args ...string) job {
		j := s.repmerge(name, append(args, "--history", bucket, "--cache-dir", "cache")...)
		j.env = env
		return j
	}
	s.addRuns(s.path("folder"), 10_000, 200)
	s.addRuns(bucket, 10_000, 200)
	for _, state := range []string{"as recorded", "compacted"} {
		cold := onBucket("flakes, bucket, empty cache, "+state, "flakes")
		cold.before = func() { check(os.RemoveAll(s.path("cache"))) }
		s.race(3, cold)
		costs := s.race(*repeats, onBucket("flakes, bucket, warm cache, "+state, "flakes"), s.repmerge("flakes, folder, "+state, "flakes", "--history", "folder"))
		s.atMost("warm bucket over folder", costs[0].seconds/costs[1].seconds, 1.3)
		s.once(onBucket("", "history", "compact"))
		s.once(s.repmerge("", "history", "compact", "--history", "folder"))
	}
}

func awaitServer(url string) {
	for range 300 {
		if response, err := http.Get(url); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	panic(url + " does not answer")
}

// benchLarge reads every run of a history whose size -attempts sets.
func benchLarge(s *session) {
	const tests = 100_000
	attempts := s.addRuns(s.path("history"), tests, max(*largeAttempts/tests, 1))
	fmt.Printf("   %d attempts, %.1f bytes each as recorded; DuckDB spills past %s\n",
		attempts, float64(bytesUnder(s.path("history")))/float64(attempts), analytics.MemoryLimit)
	whole := func(name string, args ...string) job {
		return s.repmerge(name, append(args, "--history", "history", "--window", "0")...)
	}
	peak := 0.0
	for _, j := range []job{
		whole("flakes over every run", "flakes"),
		whole("a query that must hold a row for each test and run", "query",
			"SELECT max(n) FROM (SELECT count(*) AS n FROM attempts GROUP BY test_id, run_key)"),
	} {
		peak = max(peak, s.race(1, j)[0].megabytes)
	}
	s.atMost("peak MB", peak, 2000)
}

// addRuns fills a history through the library, which spares writing and parsing each run's reports.
func (s *session) addRuns(location string, tests, runs int) (attempts int) {
	ctx, engine := context.Background(), analytics.Open()
	defer engine.Close()
	history := must(store.Open(ctx, location, store.Cache{Folder: s.path("writer-cache")}))
	defer history.Close()
	run := &result.Run{Verdict: result.VerdictPass}
	names := rand.New(rand.NewPCG(*seed, 0))
	var usual []result.Attempt
	for file := range historyRun(tests, 0).files() {
		source := &result.Source{Shard: fmt.Sprint("shard-", file.shard)}
		for _, test := range file.tests {
			run.Tests = append(run.Tests, &result.Test{Key: result.Hash(names.Uint64()), Identity: result.Identity{Class: file.class(), Name: test.title}})
			usual = append(usual, result.Attempt{Duration: test.attempts[0].duration, Host: file.host, Source: source, Status: result.Passed})
		}
	}
	timeout := &result.Failure{Type: "TimeoutError", Message: "timed out after 30000ms", Signature: 1}
	for number := range runs {
		dice := rand.New(rand.NewPCG(*seed, uint64(number)+1))
		began := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC).Add(time.Duration(number) * 3 * time.Hour)
		run.Info = result.RunInfo{ID: fmt.Sprint(number), Commit: fmt.Sprint("commit", number), Branch: "main", Time: began}
		for i, test := range run.Tests {
			attempt := usual[i]
			attempt.Source.Digest = result.Hash(dice.Uint64())
			attempt.Start = result.At(began.Add(time.Duration(i*7200_000/tests) * time.Millisecond))
			attempt.Duration = time.Duration(float64(attempt.Duration) * (0.8 + 0.4*dice.Float64())).Round(time.Millisecond)
			test.Attempts = test.Attempts[:0]
			if i%20 == 0 && dice.IntN(10) == 0 { // one test in twenty fails one time in ten, and passes its retry
				failed := attempt
				failed.Status, failed.Failure = result.Failed, timeout
				test.Attempts, attempt.Start = append(test.Attempts, failed), failed.End()
			}
			test.Attempts = append(test.Attempts, attempt)
			test.Outcome = result.Outcome(test.Attempts)
		}
		attempts += must(history.Add(ctx, engine, run)).New
	}
	return attempts
}

// benchStartup compares the command with a build of it that lacks the cloud drivers.
func benchStartup(s *session) {
	s.buildWithoutDrivers("lean")
	costs := s.race(10**repeats, s.repmerge("repmerge --version", "--version"),
		job{name: "the same without the cloud drivers", args: []string{s.path("lean"), "--version"}})
	s.atMost("start-up: milliseconds added", 1000*(costs[0].seconds-costs[1].seconds), 15)
	s.once(job{args: []string{"tar", "czf", "repmerge.tar.gz", "-C", filepath.Dir(s.binary), filepath.Base(s.binary)}})
	s.atMost("archive: MB", float64(must(os.Stat(s.path("repmerge.tar.gz"))).Size())/1e6, 60)
}

func (s *session) buildWithoutDrivers(name string) {
	writeFile(s.path("drivers.go"), []byte("package store\n"))
	writeFile(s.path("overlay.json"), fmt.Appendf(nil, `{"Replace": {"store/drivers.go": %q}}`, s.path("drivers.go")))
	build := exec.Command("go", "build", "-overlay", s.path("overlay.json"), "-ldflags", cmp.Or(os.Getenv("GO_LDFLAGS"), "-s"), "-o", s.path(name), "./cmd/repmerge")
	build.Stderr = os.Stderr
	check(build.Run())
}

// benchSize gives the room that a history takes.
func benchSize(s *session) {
	attempts := s.recordRuns(10_000, 0, 200)
	each := func() float64 { return float64(bytesUnder(s.path("history"))) / float64(attempts) }
	fmt.Printf("   10,000 tests and 200 runs, as recorded: %.1f bytes per attempt\n", each())
	s.race(1, s.repmerge("history compact", "history", "compact", "--history", "history"))
	s.atMost("compacted: bytes per attempt", each(), 8)
}
