#!/usr/bin/env bash
# Annotates the findings, and writes them with the review to the job's summary. A later step fails the job.
# shellcheck source-path=SCRIPTDIR
source "$GITHUB_ACTION_PATH/common.sh"

scratch=$(mktemp -d "$RUNNER_TEMP/codalog-review.XXXXXX")
markdown=$scratch/review.md
notes=$scratch/notes
links=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$(git rev-parse HEAD)
status=0

# Keeps the worst exit code.
run() {
    local own=0
    codalog -C . "$@" || own=$?
    ((own <= status)) || status=$own
}

check() {
    # The names are split at white space, and are no patterns.
    set -f
    # shellcheck disable=SC2086
    run check ${SINCE:+"--since=$SINCE"} "$@" -- $CHECKS
}

check --format=github 2>"$notes"
check --format=markdown --links="$links" >"$markdown" 2>/dev/null
if [[ -n $SINCE ]]; then
    run impact --since="$SINCE" --format=markdown --links="$links" >>"$markdown" 2>>"$notes"
else
    echo "There is no earlier commit to compare with, so all findings count." >>"$markdown"
fi
if ((status > 1)); then
    printf '\n**codalog could not do all of this.** The log of the job says why.\n' >>"$markdown"
fi

# The notes quote the project's text, which the runner must not take for its commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
cat "$notes"
echo "::$token::"

cat "$markdown" >>"$GITHUB_STEP_SUMMARY"
output markdown "$markdown"
output status "$status"
