from support import put


def test_a_line_is_answered_only_with_a_token(served, home):
    put(home / "a.log")
    line = {"text": "find the log files"}
    assert served.stranger.get("/api/health").json()["ok"]
    assert served.stranger.post("/api/requests", json=line).status_code == 401
    assert served.api.post("/api/requests", json=line).json()["result"][0]["path"] == str(home / "a.log")
