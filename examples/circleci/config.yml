# Copy to .circleci/config.yml, and make "merge" the one required check. In the project's settings:
# set REPMERGE_SOURCE to the git URL of your copy of repmerge, and GITHUB_TOKEN for the comment and
# the bot; add an SSH key that may push, for the history; and schedule a nightly pipeline.
version: 2.1

executors:
  default:
    docker:
      - image: cimg/go:1.26-node
    environment:
      REPMERGE_HISTORY: .repmerge-history

commands:
  attach:
    steps:
      - checkout
      - attach_workspace:
          at: .
      - run: echo "export PATH=\"$PWD/.repmerge-bin/bin:\$PATH\"" >> "$BASH_ENV"

jobs:
  # One job reads the durations, so that every shard and every rerun splits the same way.
  prepare:
    executor: default
    steps:
      - checkout
      - run: git ls-remote "$REPMERGE_SOURCE" HEAD > repmerge-revision
      - restore_cache:
          key: repmerge-{{ checksum "repmerge-revision" }}
      - run:
          name: Build repmerge
          command: |
            if [ ! -e .repmerge-bin ]; then
              source=$(mktemp -d)
              git clone --depth 1 "$REPMERGE_SOURCE" "$source"
              GOTOOLCHAIN=auto make -C "$source" install PREFIX="$PWD/.repmerge-bin"
            fi
      - save_cache:
          key: repmerge-{{ checksum "repmerge-revision" }}
          paths: [.repmerge-bin]
      - run:
          name: Read the durations
          command: |
            .repmerge-bin/bin/repmerge history pull
            .repmerge-bin/bin/repmerge durations --by file -o durations.json
      - persist_to_workspace:
          root: .
          paths: [.repmerge-bin, durations.json]

  # This job succeeds even when tests fail, since only a job that succeeds hands on its results.
  test:
    executor: default
    parallelism: 4
    environment:
      JEST_JUNIT_ADD_FILE_ATTRIBUTE: "true"
      JEST_JUNIT_REPORT_TEST_SUITE_ERRORS: "true"
    steps:
      - attach
      - run: npm ci
      - run:
          name: Run the tests
          command: |
            npx jest --listTests > tests.txt
            sed "s|^$PWD/||" tests.txt | repmerge split --durations durations.json --shard auto --if-empty '' -o shard.txt
            results="results/shard-$((CIRCLE_NODE_INDEX + 1))-of-$CIRCLE_NODE_TOTAL/attempt-$CIRCLE_BUILD_NUM"
            mkdir -p "$results"
            status=0
            mapfile -t files < shard.txt
            if [ "${#files[@]}" = 0 ]; then
              echo '<testsuites/>' > "$results/junit.xml"
            else
              JEST_JUNIT_OUTPUT_DIR="$results" npx jest --ci --reporters=default --reporters=jest-junit \
                --runTestsByPath "${files[@]}" || status=$?
            fi
            echo "$status" > "$results/exit-code"
      - persist_to_workspace:
          root: .
          paths: [results]

  merge:
    executor: default
    steps:
      - add_ssh_keys
      - attach
      - run:
          name: Merge
          command: |
            repmerge history pull
            repmerge merge results -o report
      - run:
          name: Keep the history and comment, whatever the verdict
          when: always
          command: |
            repmerge history push || true
            repmerge comment report || true
      - store_artifacts:
          path: report
      - store_test_results:
          path: report/junit.xml

  quarantine:
    executor: default
    steps:
      - add_ssh_keys
      - attach
      - run:
          name: Propose what to quarantine and release
          command: |
            repmerge history pull
            repmerge history compact
            repmerge history push
            repmerge quarantine --pr

workflows:
  tests:
    jobs:
      - prepare
      - test:
          requires: [prepare]
      - merge:
          requires: [test]
  nightly:
    when:
      equal: [scheduled_pipeline, << pipeline.trigger_source >>]
    jobs:
      - prepare
      - quarantine:
          requires: [prepare]
