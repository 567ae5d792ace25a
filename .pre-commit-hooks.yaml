# Both need codalog on the PATH. A change to any file can bring a finding in another, so they take no file names.
- id: codalog
  name: codalog (new findings)
  description: Reports the findings of checks that a commit or a push brings.
  # pre-commit sets the variable before a push, and for `run --from-ref`.
  entry: sh -c 'exec codalog check --tracked --since="${PRE_COMMIT_FROM_REF:-HEAD}" "$@"' codalog
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: codalog-all
  name: codalog (all findings)
  description: Reports all findings of checks that the baseline does not accept.
  entry: codalog check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
