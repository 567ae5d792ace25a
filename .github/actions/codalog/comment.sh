#!/usr/bin/env bash
# Posts the review on the pull request, in place of the one from an earlier run.
# shellcheck source-path=SCRIPTDIR
source "$GITHUB_ACTION_PATH/common.sh"

PAGE_SIZE=100

number=$(event .pull_request.number)
[[ -n $number ]] || exit 0
issues=repos/$GITHUB_REPOSITORY/issues
# Each project of a repository has a comment of its own.
marker="<!-- codalog $(git hash-object --stdin <<<"$PROJECT") -->"

# The token stays off the command line, which other processes can read.
api() {
    curl --silent --show-error --fail --request "$1" "$GITHUB_API_URL/$2" \
        --header "Accept: application/vnd.github+json" --header @"$headers" "${@:3}"
}

# Anyone can write the marker, so the author counts too. A job's own token is a bot's, and no user's.
earlier_comment() {
    local login page=1 comments id
    login=$(api GET user 2>/dev/null | jq --join-output .login) || login=
    while comments=$(api GET "$issues/$number/comments?per_page=$PAGE_SIZE&page=$page"); do
        id=$(jq --join-output --arg marker "$marker" --arg login "$login" '
            map(select(.body | startswith($marker))
                | select(if $login == "" then .user.type == "Bot" else .user.login == $login end))
            | .[0].id // empty' <<<"$comments")
        if [[ -n $id ]] || jq --exit-status "length < $PAGE_SIZE" <<<"$comments" >/dev/null; then
            echo "$id"
            return
        fi
        page=$((page + 1))
    done
    return 1
}

post() {
    local id method=POST path=$issues/$number/comments
    id=$(earlier_comment) || return
    if [[ -n $id ]]; then
        method=PATCH
        path=$issues/comments/$id
    fi
    jq --raw-input --slurp --arg marker "$marker" '{body: ($marker + "\n" + .)}' "$MARKDOWN" |
        api "$method" "$path" --header "Content-Type: application/json" --data-binary @- >/dev/null
}

headers=$(mktemp "$RUNNER_TEMP/codalog-headers.XXXXXX")
trap 'rm -f "$headers"' EXIT
echo "Authorization: Bearer $TOKEN" >"$headers"
post || annotate warning "the review is only in the job's summary. A comment needs 'pull-requests: write', \
which a pull request from a fork does not get"
