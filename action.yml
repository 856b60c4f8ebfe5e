name: eksnglint
description: Find EKS node-group settings that do nothing, and see what a change does to nodes.

inputs:
  paths:
    description: Folders or files to check, separated by spaces. Quote a name that has one.
    default: .
  args:
    description: More arguments for `eksnglint check`, such as `--baseline baseline.json`.
    default: ""
  sarif-file:
    description: Where to write SARIF as well, for upload to code scanning.
    default: ""
  diff-base:
    description: >-
      A revision to compare with, such as `origin/main`. What the change does to running nodes goes
      to the job summary. The checkout needs its history (`fetch-depth: 0`).
    default: ""
  diff-args:
    description: More arguments for `eksnglint diff`, such as `--fail-on replace`.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install eksnglint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/eksnglint"
        "$RUNNER_TEMP/eksnglint/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - name: Check
      shell: bash
      # Inputs go through the environment, so that the shell never reads them as code.
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        DIFF_BASE: ${{ inputs.diff-base }}
        DIFF_ARGS: ${{ inputs.diff-args }}
      run: |
        status=0
        # Quotes group words as in a shell, but nothing is expanded or run.
        split_words() {
          "$RUNNER_TEMP/eksnglint/bin/python" -I -c '
        import shlex, sys
        for text in sys.argv[1:]:
            try:
                sys.stdout.writelines(word + "\0" for word in shlex.split(text))
            except ValueError as error:
                sys.exit(f"::error::paths, args or diff-args cannot be split into words: {error}")
        ' "$@"
        }
        report() {
          local summary="$RUNNER_TEMP/eksnglint-$1.md" word words=() code=0
          split_words "$2" "$PATHS" > "$RUNNER_TEMP/eksnglint-words" || exit 2
          while IFS= read -rd '' word; do words+=("$word"); done < "$RUNNER_TEMP/eksnglint-words"
          : > "$summary"
          "$RUNNER_TEMP/eksnglint/bin/eksnglint" "$1" "${words[@]}" "${@:3}" \
            --format github --output "markdown=$summary" || code=$?
          { cat "$summary"; echo; } >> "$GITHUB_STEP_SUMMARY"
          if [ "$code" -gt "$status" ]; then status=$code; fi
        }
        if [ -n "$DIFF_BASE" ]; then report diff "$DIFF_ARGS" "--base=$DIFF_BASE"; fi
        report check "$ARGS" ${SARIF_FILE:+--output "sarif=$SARIF_FILE"}
        exit "$status"
