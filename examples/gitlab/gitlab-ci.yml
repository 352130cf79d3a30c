# Copy to .gitlab-ci.yml. It builds repmerge from a copy of its repository in your top group, named
# "repmerge". Set GITLAB_TOKEN to a project access token with the Developer role and the api scope,
# and add a nightly pipeline schedule for the quarantine bot.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

variables:
  REPMERGE_HISTORY: .repmerge-history

default:
  image: node:22-bookworm

.setup: &setup |
  export PATH="$CI_PROJECT_DIR/.repmerge-bin:$PATH"
  export REPMERGE_REMOTE="$CI_SERVER_URL/${CI_MERGE_REQUEST_PROJECT_PATH:-$CI_PROJECT_PATH}.git"
  export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.$CI_SERVER_URL.helper"
  export GIT_CONFIG_VALUE_0='!f() { echo username=gitlab-ci-token; echo "password=${GITLAB_TOKEN:-$CI_JOB_TOKEN}"; }; f'

# One job reads the durations, so that every shard and every retry splits the same way.
prepare:
  stage: build
  image: golang:1.26-bookworm
  cache:
    key: repmerge
    paths: [.repmerge-bin]
  script:
    - *setup
    - |
      source=$(mktemp -d)
      GITLAB_TOKEN='' git clone --depth 1 "${REPMERGE_SOURCE:-$CI_SERVER_URL/$CI_PROJECT_ROOT_NAMESPACE/repmerge.git}" "$source"
      built=".repmerge-bin/built-$(git -C "$source" rev-parse HEAD)"
      if [ ! -e "$built" ]; then
        rm -rf .repmerge-bin
        GOBIN="$CI_PROJECT_DIR/.repmerge-bin" GOTOOLCHAIN=auto go install -C "$source" -ldflags=-s ./cmd/repmerge
        touch "$built"
      fi
    - repmerge history pull
    - repmerge durations --by file -o durations.json
  artifacts:
    paths: [.repmerge-bin, durations.json]
    expire_in: 1 week

test:
  stage: test
  needs: [prepare]
  parallel: 4
  # The merge decides, since a failure may be quarantined.
  allow_failure: true
  variables:
    JEST_JUNIT_ADD_FILE_ATTRIBUTE: "true"
    JEST_JUNIT_REPORT_TEST_SUITE_ERRORS: "true"
  script:
    - *setup
    - npm ci
    - npx jest --listTests > tests.txt
    - sed "s|^$PWD/||" tests.txt | repmerge split --durations durations.json --shard auto --if-empty '' -o shard.txt
    - |
      results="results/shard-$CI_NODE_INDEX-of-$CI_NODE_TOTAL/attempt-$CI_JOB_ID"
      mkdir -p "$results"
      echo cancelled > "$results/exit-code"
      status=0
      mapfile -t files < shard.txt
      if [ "${#files[@]}" = 0 ]; then
        echo '<testsuites/>' > "$results/junit.xml"
      else
        JEST_JUNIT_OUTPUT_DIR="$results" npx jest --ci --reporters=default --reporters=jest-junit \
          --runTestsByPath "${files[@]}" || status=$?
      fi
      echo "$status" > "$results/exit-code"
      exit "$status"
  artifacts:
    when: always
    paths: [results]

merge:
  stage: test
  needs: [prepare, test]
  script:
    - *setup
    - repmerge history pull
    - repmerge merge results -o report
  # These follow a failed verdict too, and never change it.
  after_script:
    - *setup
    - repmerge history push || true
    - repmerge comment report --report-url "$CI_JOB_URL/artifacts/file/report/index.html"
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml

quarantine:
  stage: test
  needs: [prepare]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: quarantine
  script:
    - *setup
    - repmerge history pull
    - repmerge history compact
    - repmerge history push
    - repmerge quarantine --pr
