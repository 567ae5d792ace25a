# shellcheck shell=bash
# What the action's scripts share. They also run in the bash 3.2 of macOS.
set -euo pipefail

# A line break in a message would start another of the runner's commands.
annotate() {
    local message=${2//'%'/%25}
    message=${message//$'\r'/%0D}
    printf '::%s::%s\n' "$1" "${message//$'\n'/%0A}" >&2
}

fail() {
    annotate error "$1"
    exit 2
}

output() {
    printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# A field of the event, or nothing.
event() {
    jq --join-output "$1 // empty" "$GITHUB_EVENT_PATH"
}
