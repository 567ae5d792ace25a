#!/usr/bin/env bash
# Puts codalog on the PATH of the later steps. If it must be built, gives the folder and the cache's key.
# shellcheck source-path=SCRIPTDIR
source "$GITHUB_ACTION_PATH/common.sh"

folder=$RUNNER_TEMP/codalog
suffix=
[[ $RUNNER_OS == Windows ]] && suffix=.exe

install_wheel() {
    python3 -m pip install --quiet --disable-pip-version-check --no-index --upgrade --target "$folder" "$@" ||
        fail "pip cannot install codalog from $LOCATION"
}

# An action is downloaded without its history, so its files name its version.
source_digest() {
    cd "$GITHUB_ACTION_PATH/../../.."
    local files
    files=$(find Cargo.toml Cargo.lock datalog grammar queries src -type f | LC_ALL=C sort)
    { echo "$files" && tr '\n' '\0' <<<"$files" | xargs -0 cat; } | git hash-object --stdin
}

[[ $LOCATION == -* ]] && LOCATION=./$LOCATION
if [[ -z $LOCATION ]]; then
    command -v codalog >/dev/null && exit
    command -v cargo >/dev/null ||
        fail "codalog is not on the PATH, and there is no cargo to build it; give its path in the input 'codalog'"
    digest=$(source_digest)
    output folder "$folder"
    # A binary needs the C library of the image that has built it.
    output key "codalog-$RUNNER_OS-${ImageOS:-}-$RUNNER_ARCH-$digest"
elif [[ -d $LOCATION ]]; then
    install_wheel --find-links "$LOCATION" codalog
elif [[ ! -f $LOCATION ]]; then
    fail "the input 'codalog' names no file or folder: $LOCATION"
elif [[ $LOCATION == *.whl ]]; then
    install_wheel "$LOCATION"
else
    # A downloaded artifact has lost its permissions.
    mkdir -p "$folder/bin"
    install -m 755 "$LOCATION" "$folder/bin/codalog$suffix"
fi
echo "$folder/bin" >>"$GITHUB_PATH"
