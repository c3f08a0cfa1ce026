"""What dwim can do, one package a job. Nothing here knows Textual or English."""
