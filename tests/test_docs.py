"""The manual's links lead somewhere, and it names every command, flag, setting and code."""

import re
from pathlib import Path

from slice_engine.base.settings import Code, Settings
from slice_engine.cli.main import build_parser

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def anchors(page):
    titles = re.findall(r"^#+ (.*)", PAGES.get(page, ""), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles)}


def test_every_link_leads_to_a_page_and_a_heading():
    broken = [
        f"{page.name}: {file}#{anchor}"
        for page, text in PAGES.items()
        for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", text)
        for target in [(page.parent / file).resolve() if file else page]
        if not (target.exists() and anchor in anchors(target))
    ]
    assert broken == []
    assert [
        page.name for page in ROOT.glob("docs/*.md") if page.name not in PAGES[ROOT / "README.md"]
    ] == []


def test_every_command_flag_setting_and_code_is_in_the_manual():
    commands = build_parser()._subparsers._group_actions[0].choices
    flags = {flag for command in commands.values() for flag in command._option_string_actions}
    settings = {name.replace("_", "-") for name in Settings.__annotations__}
    words = {*(f"slice {name}" for name in commands), *flags, *settings, *Code}
    manual = "".join(PAGES.values())
    assert {word for word in words if word not in manual} <= {
        "-h",
        "--help",
        "api-key",
        "confine-examples",
        "trusts-code",
    }
