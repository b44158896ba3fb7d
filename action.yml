name: Gatecrew review
description: Review a pull request, post the findings, and fail the job unless it is approved.

inputs:
  anthropic-api-key:
    description: A key from the Claude Console.
    required: true
  budget:
    description: The most that one run may spend, in US dollars.
    default: "5"
  github-token:
    description: A token that may read the repository and write to its pull requests.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@a26af69be951a213d495a4c3e4e4022e16d87065 # v5
      with:
        python-version: "3.11"

    # Outside the workspace, where a checked-out pull request could stand in for a Python module.
    - name: Install Gatecrew
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv gatecrew-venv
        gatecrew-venv/bin/pip install --quiet \
          --constraint "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH"

    # Only a machine that is thrown away afterwards has its settings changed.
    - name: Install the sandbox
      if: runner.environment == 'github-hosted'
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -qq --yes bubblewrap
        sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0

    - name: Review
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        GATECREW_REVIEW_BUDGET: ${{ inputs.budget }}
        GATECREW_HOME: ${{ runner.temp }}/gatecrew-home
      run: gatecrew-venv/bin/gatecrew action
