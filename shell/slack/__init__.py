"""Slack, in Socket Mode: the `bridge` hears the users that slack.yaml lists, and answers in `messages`.

The `herald` posts what waits for an answer, and what daemons have found.
"""
