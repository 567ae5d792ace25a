name: codalog
description: Reviews what a change touches, and reports the findings of checks that it brings.

inputs:
  codalog:
    description: >-
      The path of a codalog binary, of a wheel, or of a folder of wheels. Without it the action uses the
      codalog on the PATH, or else builds its own source and caches the result.
    default: ""
  since:
    description: The branch, tag or commit to compare with. Without it the event decides.
    default: ""
  checks:
    description: The names of the checks to run, with spaces between them. Without it all run.
    default: ""
  working-directory:
    description: The project's root, from the workspace.
    default: "."
  comment:
    description: If true, the review is also a comment on the pull request, which later runs update.
    default: "false"
  token:
    description: The token for the comment. It needs the permission to write to pull requests.
    default: ${{ github.token }}

outputs:
  since:
    description: The commit that the change is counted from. It is empty if there is none.
    value: ${{ steps.base.outputs.since }}
  markdown:
    description: The path of a file with the findings and the review.
    value: ${{ steps.review.outputs.markdown }}

# Inputs and the event's texts reach the scripts only through the environment, so no shell parses them.
runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/find.sh"
      env:
        LOCATION: ${{ inputs.codalog }}

    - id: cache
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}

    - id: build
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/../../.." --root "$FOLDER"
      # The project's own toolchain file and Cargo config must not apply.
      working-directory: ${{ runner.temp }}
      env:
        FOLDER: ${{ steps.find.outputs.folder }}

    # It is saved now, since a job that findings fail saves no cache at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}

    - id: base
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/base.sh"
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}

    - id: review
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/review.sh"
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ steps.base.outputs.since }}
        CHECKS: ${{ inputs.checks }}

    - if: inputs.comment == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/comment.sh"
      env:
        MARKDOWN: ${{ steps.review.outputs.markdown }}
        PROJECT: ${{ inputs.working-directory }}
        TOKEN: ${{ inputs.token }}

    - shell: bash
      run: exit "$STATUS"
      env:
        STATUS: ${{ steps.review.outputs.status }}
