name: Gatecrew

on:
  pull_request:
    # Without `edited`, a pull request that is given another base keeps its passing job.
    types: [opened, reopened, synchronize, ready_for_review, edited]

permissions: {}

concurrency:
  group: gatecrew-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  # Give it no `if`: GitHub counts a skipped job as passing.
  review:
    name: Gatecrew review
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read # to fetch the change
      issues: read # to read the issues that it names
      pull-requests: write # to post the review
    steps:
      # Fill in where your copy of Gatecrew is, and its commit. Your project needs no checkout.
      - uses: OWNER/gatecrew@0000000000000000000000000000000000000000
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          budget: "5"
