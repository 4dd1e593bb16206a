#!/bin/sh
# A CI step that fails if a suite's videos no longer give their recorded frames. It needs no GPU.
# Usage: ci.sh [SUITE.json [REPORT-DIR [NRTOOL-OPTION...]]]
# Have the CI system keep REPORT-DIR, and read REPORT-DIR/junit.xml as its test results.
set -eu

suite=${1:-$(dirname "$0")/suite.json}
report=${2:-regress-report}
shift $(($# < 2 ? $# : 2))

# A run that cannot start must not leave an earlier run's verdicts behind.
rm -f "$report/report.json" "$report/junit.xml" "$report/index.html"

status=0
nrtool regress check --report "$report" "$@" -- "$suite" || status=$?
if [ "$status" != 0 ] && [ -f "$report/index.html" ]; then
    echo "See $report/index.html. If the change is meant, run 'nrtool regress record' and commit the baselines." >&2
fi
exit "$status"
