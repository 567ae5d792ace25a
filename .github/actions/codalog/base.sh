#!/usr/bin/env bash
# Finds the commit that the change starts from, and fetches as much history as that takes.
# shellcheck source-path=SCRIPTDIR
source "$GITHUB_ACTION_PATH/common.sh"

NO_FETCH="keep the credentials of actions/checkout, or give it 'fetch-depth: 0'"

commit_of() {
    git rev-parse --quiet --verify --end-of-options "$1^{commit}"
}

is_shallow() {
    [[ $(git rev-parse --is-shallow-repository) == true ]]
}

fetch() {
    git fetch --quiet --no-tags --no-recurse-submodules "$@"
}

deepen() {
    fetch "$1" origin "$head" "${@:2}" || fail "cannot fetch the history; $NO_FETCH"
}

# The commit that the remote has under a name. A clone with all its history stays so.
fetched() {
    # With a colon or a star it would be a refspec, which writes to the clone's refs.
    git check-ref-format --allow-onelevel "refs/$1" && [[ $1 != [+-]* ]] || return
    if is_shallow; then fetch --depth=1 origin "$1"; else fetch origin "$1"; fi && commit_of FETCH_HEAD
}

# Where the history is cut, a later common commit may lie behind the cut.
is_sure() {
    local target=$1 base=$2
    [[ $base == "$target" || -z $(git rev-list --max-parents=0 "$head" "$target" "^$base") ]]
}

# Where HEAD and a commit parted, or nothing if they have no common commit.
parting() {
    local target=$1 base step
    for step in --deepen=1 --deepen=32 --deepen=512 --unshallow; do
        is_shallow || break
        if base=$(git merge-base "$target" "$head") && is_sure "$target" "$base"; then
            break
        fi
        deepen "$step" "$target"
    done
    git merge-base "$target" "$head" || true
}

parting_from_named() {
    local name=$1 target
    # HEAD~3 is found only in history that is there.
    if [[ $name == HEAD[~^]* ]] && ! commit_of "$name" >/dev/null && is_shallow; then
        deepen --unshallow
    fi
    target=$(commit_of "$name" || commit_of "origin/$name" || fetched "${name#origin/}") ||
        fail "cannot find or fetch '$name'; if it exists, $NO_FETCH"
    parting "$target"
}

# The default checkout merges the pull request into its base branch, which may be ahead of `base.sha`.
of_pull_request() {
    local parents
    # A shallow clone hides the parents from all but the commit's own text.
    parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p')
    if [[ $(sed -n 2p <<<"$parents") == "$(event .pull_request.head.sha)" ]]; then
        parting_from_named "$(sed -n 1p <<<"$parents")"
    elif [[ $GITHUB_EVENT_NAME == pull_request_target && $head == "$GITHUB_SHA" ]]; then
        fail "pull_request_target has checked out the base branch, which lacks the change; use pull_request"
    else
        parting_from_named "$(event .pull_request.base.sha)"
    fi
}

# A new or a rewritten branch is compared with the default one, as its pull request would be.
of_other_event() {
    local before default target
    before=$(event .before)
    default=$(event .repository.default_branch)
    [[ $before == *[1-9a-f]* ]] || before=
    if [[ -n $before && $(event .forced) != true ]]; then
        parting_from_named "$before"
    elif [[ -n $default && $GITHUB_REF != "refs/heads/$default" ]]; then
        parting_from_named "origin/$default"
    elif [[ -n $before ]] && target=$(commit_of "$before" || fetched "$before"); then
        parting "$target"
    fi
}

head=$(commit_of HEAD) || fail "there is no checkout here; run actions/checkout first"
if [[ -n $SINCE ]]; then
    since=$(parting_from_named "$SINCE")
    [[ -n $since ]] || fail "'$SINCE' and HEAD have no common commit"
elif [[ -n $(event .pull_request.head.sha) ]]; then
    since=$(of_pull_request)
elif [[ $GITHUB_EVENT_NAME == merge_group ]]; then
    since=$(parting_from_named "$(event .merge_group.base_sha)")
else
    since=$(of_other_event)
fi
output since "$since"
