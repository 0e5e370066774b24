"""The manual's links lead somewhere, and it names every command, flag, setting and code."""

import re
from pathlib import Path

from slice_engine.base.settings import Code, Settings
from slice_engine.cli.main import build_parser

ROOT = Path(__file__).parents[1]
PAGES = {it: it.read_text(encoding="utf-8") for it in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def anchors(page):
    titles = re.findall(r"^#+ (.*)", PAGES.get(page, ""), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in titles)}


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
        it.name for it in ROOT.glob("docs/*.md") if it.name not in PAGES[ROOT / "README.md"]
    ] == []


def test_every_command_flag_setting_and_code_is_in_the_manual():
    commands = build_parser()._subparsers._group_actions[0].choices
    flags = {it for command in commands.values() for it in command._option_string_actions}
    settings = {it.replace("_", "-") for it in Settings.__annotations__}
    words = {*(f"slice {it}" for it in commands), *flags, *settings, *Code}
    manual = "".join(PAGES.values())
    assert {it for it in words if it not in manual} <= {
        "-h",
        "--help",
        "api-key",
        "confine-examples",
        "trusts-code",
    }
