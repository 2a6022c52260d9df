"""Links made from plain words on the page: citations, "figure 2.1", "chapter 3" and the like."""

import re

from analysis.display.output import citations, works

# The lessons number within chapters, so there "Table 5" is some paper's, and gets no link.
IN_LESSONS = re.compile(
    r"\b(chapter)\s(\d+)\b"
    r"|\b(equation)\s\((\d+\.\d+)\)"
    r"|\b(section|figure|table|exercise)\s(\d+\.\d+)\b",
    re.IGNORECASE,
)
IN_RESULTS = re.compile(r"\b(section|appendix|figure|table)\s(A?\d+)\b(?![.,]\d)", re.IGNORECASE)


def add(text: str, parts: re.Pattern[str]) -> str:
    """Link the citations in escaped text, and whatever `parts` finds."""
    text = parts.sub(_part, text)
    for key, citation in citations().items():
        text = citation.sub(rf'<a href="#ref-{key}">\g<0></a>', text)
    return text


def _part(match: re.Match[str]) -> str:
    kind, number = filter(None, match.groups())
    return f'<a href="#{kind.lower()}-{number}">{match[0]}</a>'


def cited(markup: str) -> dict[str, str]:
    return {key: entry for key, entry in works().items() if f'href="#ref-{key}"' in markup}


def without_dead_ends(page: str) -> str:
    """Unlink what this page lacks. A part of another lesson is said to be in the full report."""
    anchors = set(re.findall(r' id="([^"]+)"', page))

    def resolve(link: re.Match[str]) -> str:
        anchor, words = link.groups()
        if anchor in anchors:
            return link[0]
        return f"{words} of the full report" if IN_LESSONS.fullmatch(words) else words

    return re.sub(r'<a href="#([^"]+)">(.*?)</a>', resolve, page, flags=re.DOTALL)
