#!/bin/sh
# Runs one shard with Gradle:  RESULTS=results/shard-1-of-4/attempt-1 gradle.sh test --tests shop.CartTest
set -u
reports() { find . -path "./${RESULTS%%/*}" -prune -o -path '*/build/test-results/*/TEST-*.xml' "$@"; }
reports -exec rm {} +
mkdir -p "$RESULTS"
gradle=gradle
if [ -x gradlew ]; then gradle=./gradlew; fi

# Gradle stops at a task whose tests fail, and a quarantined failure would then hide the other
# tasks. So it ignores failures, and any other error stays "cancelled", which nothing excuses.
init=$(mktemp -d)/init.gradle
echo 'allprojects { tasks.withType(Test).configureEach { ignoreFailures = true; filter.failOnNoMatchingTests = false } }' >"$init"
echo cancelled >"$RESULTS/exit-code"
"$gradle" --init-script "$init" --continue "$@" && echo 0 >"$RESULTS/exit-code"
reports -print | tar -cf - -T - | tar -xf - -C "$RESULTS"

# Fail this job if it needs running again.
grep -qx 0 "$RESULTS/exit-code" && ! grep -rqE '<(failure|error)[ />]' "$RESULTS"
