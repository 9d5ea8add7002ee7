name: crs
description: Fuzz a repository, name the commit behind each bug, and write a verified patch.
branding:
  icon: shield
  color: gray-dark

inputs:
  time:
    description: How long the run may take, such as 90s, 10m or 4h.
    default: 10m
  path:
    description: The checkout, relative to the workspace.
    default: .
  base:
    description: Search only the commits after this one. By default, a pull request's base branch.
    default: ""
  args:
    description: More flags for `crs run`, quoted as in a shell.
    default: ""
  fail-on-finding:
    description: Whether an open finding fails the job.
    default: "true"
  public:
    description: >-
      Whether to keep older bugs out of the log, summary, artifact and cache.
      `auto` does so unless the repository is private.
    default: auto
  upload-sarif:
    description: Whether to send the findings to code scanning.
    default: "true"
  name:
    description: Keeps apart the caches, artifacts and alerts of several jobs.
    default: default

outputs:
  exit-code:
    description: The exit code of `crs run`.
    value: ${{ steps.run.outputs.exit-code }}
  out:
    description: The run's output folder, which holds every finding.
    value: ${{ steps.prepare.outputs.out }}

runs:
  using: composite
  steps:
    - name: Install crs
      id: install
      shell: bash
      env:
        UV_NO_DEV: "1"
      run: '"$GITHUB_ACTION_PATH/scripts/setup.sh" systems'

    - name: Fetch the history
      id: prepare
      shell: bash
      env:
        ACTION_INPUTS: ${{ toJSON(inputs) }}
      run: '"$GITHUB_ACTION_PATH/action/step" prepare'

    - name: Restore the builds and the corpus
      id: restore
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.cache-paths }}
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.restore-keys }}

    # It succeeds whatever is found, so that the steps before the gate always run.
    - name: Run crs
      id: run
      shell: bash
      env:
        ACTION_INPUTS: ${{ toJSON(inputs) }}
        BASE: ${{ steps.prepare.outputs.base }}
        RESTORED_KEY: ${{ steps.restore.outputs.cache-matched-key }}
      run: '"$GITHUB_ACTION_PATH/action/step" run'

    - name: Save the builds and the corpus
      if: steps.run.outputs.save == 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.cache-paths }}
        key: ${{ steps.prepare.outputs.cache-key }}

    - name: Upload the findings
      if: steps.run.outputs.artifact != ''
      uses: actions/upload-artifact@v7
      with:
        name: crs-${{ inputs.name }}
        path: ${{ steps.run.outputs.artifact }}
        overwrite: true

    - name: Upload to code scanning
      id: sarif
      if: steps.run.outputs.sarif != ''
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        # Where it can read a result's file, it warns that the fingerprint is not its own, and so
        # prints each bug's file and line to the log. Here it finds the commit, and no source.
        checkout_path: ${{ steps.prepare.outputs.git-dir }}

    - name: Gate
      shell: bash
      env:
        EXIT_CODE: ${{ steps.run.outputs.exit-code }}
        SARIF_OUTCOME: ${{ steps.sarif.outcome }}
      run: '"$GITHUB_ACTION_PATH/action/step" gate'
