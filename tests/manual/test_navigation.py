"""`.ci/run` builds the site, which checks its links and anchors. These need no mkdocs."""

import re

from manual.pages import PAGES, ROOT, prose


def test_every_page_is_in_the_navigation_once():
    navigation = (ROOT / "mkdocs.yml").read_text("utf-8").partition("\nnav:\n")[2]
    listed = [f"docs/{path}" for path in re.findall(r"[\w/]+\.md$", navigation, re.MULTILINE)]
    assert sorted(listed) == sorted({*PAGES, "docs/attribute_reference/index.md"} - {"README.md"})


def test_the_readmes_links_lead_somewhere():
    links = re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", PAGES["README.md"])
    assert links
    for path, anchor in links:
        assert (ROOT / path).exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(path).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
