import re

import pytest


# A block of code is a file, whose first line is a comment with its name. In a transcript, the lines under a command
# must be in what it prints. A command with none must succeed.
@pytest.mark.parametrize("page", ["python.md", "lua.md"])
def test_the_page_can_be_followed_in_an_empty_folder(shell, page):
    manual = (shell.checkout / "docs" / page).read_text()
    blocks = re.findall(r"^```(python|lua|console)\n(.*?)^```", manual, re.M | re.S)
    assert len(blocks) >= 2
    for language, text in blocks:
        if language != "console":
            (shell.folder / text.split()[1]).write_text(text)
            continue
        for command, *lines in map(str.splitlines, re.split(r"^\$ ", text, flags=re.M)[1:]):
            printed = (shell.run(command).stdout if lines else shell.must(command)).splitlines()
            assert [line for line in lines if line != "..." and line not in printed] == [], printed
