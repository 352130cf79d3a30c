#!/bin/sh
# Runs one shard with Maven:  RESULTS=results/shard-1-of-4/attempt-1 maven.sh verify -Dtest=CartTest,PayTest
# Use Surefire 3, since older versions ignore a crashed JVM along with the failures.
set -u
reports() { find . -path "./${RESULTS%%/*}" -prune -o -path '*/target/*-reports/TEST-*.xml' "$@"; }
reports -exec rm {} +
mkdir -p "$RESULTS"

# Maven stops at a module whose tests fail, and a quarantined failure would then hide the other
# modules. So it ignores failures, and any other error stays "cancelled", which nothing excuses.
echo cancelled >"$RESULTS/exit-code"
mvn --batch-mode -Dmaven.test.failure.ignore=true -Dsurefire.failIfNoSpecifiedTests=false "$@" &&
	echo 0 >"$RESULTS/exit-code"
reports -print | tar -cf - -T - | tar -xf - -C "$RESULTS"

# Fail this job if it needs running again.
grep -qx 0 "$RESULTS/exit-code" && ! grep -rqE '<(failure|error)[ />]' "$RESULTS"
