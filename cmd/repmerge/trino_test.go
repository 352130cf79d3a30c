package main

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// trinoCluster is a coordinator with two workers. Its TLS port wants a password or a token.
type trinoCluster struct{ plain, secure, certificate, token string }

const trinoPassword, trinoTokenKey = "dummypassword", "a dummy key that is long enough for HS256"

func startTrino(t *testing.T, s3 *s3Server) trinoCluster {
	home, dir := scaleTool(t, "trino"), t.TempDir()
	port, tlsPort := freePort(t), freePort(t)
	cluster := trinoCluster{plain: "127.0.0.1:" + port, secure: "127.0.0.1:" + tlsPort}
	cluster.certificate, cluster.token = writeTrinoSecrets(t, dir)
	for _, plugin := range []string{"hive", "password-authenticators"} {
		writeFile(t, filepath.Join(dir, "plugins", ".keep"), "")
		if err := os.Symlink(filepath.Join(home, "opt/trino-server/plugin", plugin), filepath.Join(dir, "plugins", plugin)); err != nil {
			t.Fatal(err)
		}
	}
	for _, node := range []string{"coordinator", "worker-1", "worker-2"} {
		write := func(name string, lines ...string) {
			writeFile(t, filepath.Join(dir, node, "etc", name), strings.Join(lines, "\n")+"\n")
		}
		config := []string{"coordinator=false", "http-server.http.port=" + freePort(t)}
		if node == "coordinator" {
			config = []string{"coordinator=true", "node-scheduler.include-coordinator=false", "http-server.http.port=" + port,
				"http-server.https.enabled=true", "http-server.https.port=" + tlsPort, "http-server.https.keystore.path=" + dir + "/server.pem",
				"http-server.authentication.type=PASSWORD,JWT", "http-server.authentication.jwt.key-file=" + dir + "/token.key",
				"http-server.authentication.allow-insecure-over-http=true"}
			write("password-authenticator.properties", "password-authenticator.name=file", "file.password-file="+dir+"/passwords")
		}
		write("config.properties", append(config, "discovery.uri=http://"+cluster.plain, "tracing.enabled=false",
			"internal-communication.shared-secret=dummy")...)
		write("node.properties", "node.environment=test", "node.id="+node, "node.bind-ip=127.0.0.1",
			"node.internal-address=127.0.0.1", "plugin.dir="+dir+"/plugins")
		write("jvm.config", "-Xmx1500M", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError",
			"-Djdk.attach.allowAttachSelf=true", "-Dcom.amazonaws.sdk.disableEc2Metadata=true", "-Daws.disableEc2Metadata=true")
		write("catalog/hive.properties", "connector.name=hive", "hive.metastore=file", "hive.metastore.catalog.dir=s3://history/metastore",
			"hive.security=allow-all", "fs.native-s3.enabled=true", "s3.endpoint=http://"+s3.address, "s3.region=us-east-1",
			"s3.path-style-access=true", "s3.aws-access-key="+s3Key, "s3.aws-secret-key="+s3Secret)
		serve(t, []string{"PATH=" + home + "/bin:" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true"},
			"python3", home+"/opt/trino-server/bin/launcher.py", "run", "--etc-dir", filepath.Join(dir, node, "etc"), "--data-dir", filepath.Join(dir, node, "data"))
	}
	awaitHTTP(t, "http://"+cluster.plain+"/v1/info")
	return cluster
}

// writeTrinoSecrets lets in the user "ci", by password or by the token that it returns.
func writeTrinoSecrets(t *testing.T, dir string) (certificate, token string) {
	lender := httptest.NewTLSServer(nil) // its certificate is valid for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	writeFile(t, dir+"/ca.pem", string(public))
	writeFile(t, dir+"/server.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))+string(public))

	hash, err := pbkdf2.Key(sha1.New, trinoPassword, []byte("salt"), 1000, 32) // the only digest that Trino 434 knows
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, dir+"/passwords", fmt.Sprintf("ci:1000:%x:%x\n", "salt", hash))

	writeFile(t, dir+"/token.key", base64.StdEncoding.EncodeToString([]byte(trinoTokenKey)))
	encode := base64.RawURLEncoding.EncodeToString
	token = encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"ci"}`))
	signature := hmac.New(sha256.New, []byte(trinoTokenKey))
	signature.Write([]byte(token))
	return dir + "/ca.pem", token + "." + encode(signature.Sum(nil))
}

func TestTrinoCluster(t *testing.T) {
	s3 := startS3(t)
	cluster := startTrino(t, s3)
	folder, bucket := folderHistory(t), s3History(t, s3.address)
	bucket.env = append(bucket.env, "TZ=Asia/Tokyo") // the client's zone must shift nothing
	engine := []string{"--engine", "trino://ci@" + cluster.plain + "/hive/repmerge"}
	eventually(t, func() error {
		output, err := bucket.command(append([]string{"query", "SELECT count(*) FROM system.runtime.nodes", "--format", "csv"}, engine...)...).CombinedOutput()
		if err != nil || !strings.HasSuffix(string(output), "\n3\n") {
			return fmt.Errorf("the cluster lacks a node: %s", output)
		}
		return nil
	})

	for _, step := range []struct {
		name string
		do   func(*testHistory)
	}{
		{"with a new table", func(h *testHistory) { h.fill(1, 15) }},
		{"with a new month", func(h *testHistory) { h.fill(16, 30) }},
		{"after compaction", func(h *testHistory) { h.run("history", "compact") }},
	} {
		step.do(folder)
		step.do(bucket)
		want := folder.answers()
		requireSame(t, "the bucket "+step.name, bucket.answers(), want)
		requireSame(t, "Trino "+step.name, bucket.answers(engine...), want)
	}

	const count = "SELECT count(*) FROM attempts"
	secure := []string{"--engine", "trinos://ci@" + cluster.secure + "?SSLCertPath=" + cluster.certificate}
	for credential, code := range map[string]int{
		"REPMERGE_TRINO_PASSWORD=" + trinoPassword: 0, "REPMERGE_TRINO_TOKEN=" + cluster.token: 0,
		"REPMERGE_TRINO_PASSWORD=hunter2": 2, "REPMERGE_TRINO_TOKEN=hunter2": 2,
	} {
		cmd := bucket.command(append([]string{"query", count}, secure...)...)
		cmd.Env = append(cmd.Env, credential)
		stdout, stderr := finish(t, cmd, code)
		if code == 0 && !strings.Contains(stdout, folder.sql(count)) || code != 0 && !strings.Contains(stderr, "401") || strings.Contains(stderr, "hunter2") {
			t.Errorf("%s gave %q and %q", credential, stdout, stderr)
		}
	}

	requireSameCauses(t, bucket, engine)

	// A table that points at other files must not read as a shorter history.
	other := s3History(t, s3.address)
	other.location = strings.Replace(other.location, "team/shop", "other", 1)
	other.fill(1, 2)
	_, stderr := finish(t, other.command("query", count, engine[0], engine[1]+"?location=s3://history/team/shop/v1/attempts/"), 2)
	if !strings.Contains(stderr, "does not see") {
		t.Errorf("a wrong location gave %q", stderr)
	}
}
