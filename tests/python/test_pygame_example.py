def test_real_key_presses_verify_with_no_window_and_the_bug_is_named(shell):
    game = f"python {shell.checkout}/tools/examples/pygame/orchard.py"
    shell.play(game, ["Left", "Right"])
    assert shell.result(f"verify --game '{game}' run.steplog", "match")["steps_checked"] > 240
    result = shell.result(f"verify --game '{game} --bug' run.steplog", "diverged")
    assert [field["path"] for field in result["fields"]] == ["caught.pear"]
