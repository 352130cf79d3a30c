package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// scaleTool gives the path of a server that scripts/test-scale.sh has installed.
func scaleTool(t *testing.T, path string) string {
	t.Helper()
	tools := os.Getenv("REPMERGE_TEST_TOOLS")
	if tools == "" {
		t.Skip("needs real servers: run make test-scale")
	}
	return filepath.Join(tools, path)
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// serve starts a server and returns what kills it, as the end of the test also does.
func serve(t *testing.T, env []string, program string, args ...string) (kill func()) {
	t.Helper()
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := exec.Command(program, args...)
	server.Dir, server.Stdout, server.Stderr = dir, log, log
	server.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, env...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	kill = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	t.Cleanup(func() {
		if kill(); t.Failed() {
			output := readFile(t, log.Name())
			t.Logf("%s ended its log with:\n%s", filepath.Base(program), output[max(len(output)-1500, 0):])
		}
	})
	return kill
}

func eventually(t *testing.T, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(300 * time.Millisecond) {
		if err := try(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func awaitHTTP(t *testing.T, url string) {
	t.Helper()
	eventually(t, func() error {
		response, err := http.Get(url)
		if err != nil {
			return err
		}
		if response.Body.Close(); response.StatusCode >= http.StatusInternalServerError {
			return fmt.Errorf("%s answers %s", url, response.Status)
		}
		return nil
	})
}

const s3Key, s3Secret = "dummykey", "dummysecret"

// s3Server is a MinIO with a bucket named history.
type s3Server struct {
	t             *testing.T
	address, data string
	kill          func()
}

func startS3(t *testing.T) *s3Server {
	scaleTool(t, "s3")
	s := &s3Server{t: t, address: "127.0.0.1:" + freePort(t), data: t.TempDir()}
	if err := os.Mkdir(filepath.Join(s.data, "history"), 0o777); err != nil {
		t.Fatal(err)
	}
	s.start()
	return s
}

func (s *s3Server) start() {
	s.kill = serve(s.t, []string{"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off",
		"MINIO_ROOT_USER=" + s3Key, "MINIO_ROOT_PASSWORD=" + s3Secret},
		scaleTool(s.t, "s3/bin/minio"), "server", "--address", s.address, s.data)
	awaitHTTP(s.t, "http://"+s.address+"/minio/health/cluster")
}

func s3History(t *testing.T, address string) *testHistory {
	return &testHistory{t: t, dir: t.TempDir(),
		location: "s3://history/team/shop?region=us-east-1&endpoint=http://" + address,
		env:      []string{"AWS_ACCESS_KEY_ID=" + s3Key, "AWS_SECRET_ACCESS_KEY=" + s3Secret, "AWS_EC2_METADATA_DISABLED=true"}}
}
