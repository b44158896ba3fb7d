"""What the App asks of GitHub."""

PERMISSIONS = {
    "actions": "read",  # the logs of failed jobs
    "checks": "write",
    "contents": "write",
    "issues": "write",
    "merge_queues": "read",
    "metadata": "read",
    "pull_requests": "write",
    "statuses": "read",  # CI that reports no checks
}
# Every App is sent `installation` and `installation_repositories`, and none may ask for them.
EVENTS = (
    "check_run",
    "check_suite",
    "issue_comment",
    "issues",
    "merge_group",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "status",
)
