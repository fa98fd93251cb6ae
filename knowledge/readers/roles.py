"""What a part of a document is for, judged by its markup or its heading."""

import re
from typing import TYPE_CHECKING

from signatures.sources import SpanUse

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_LABELS: dict[SpanUse, set[str]] = {
    "exercise": {"exercise", "exercises", "problem", "solution", "challenge", "discussion", "quiz", "multiple-choice"},
    "objective": {"objectives", "learning-objectives", "questions", "abstract", "prereq"},
    "example": {"example", "workout", "worked-example"},
    "summary": {"keypoints", "key-points", "section-summary", "key-takeaways"},
    "glossary": {"glossary"},
    "caption": {"caption", "thumbcaption", "gallerytext", "wp-caption-text"},
}
BOXES = {
    *("note", "callout", "spoiler", "admonition", "fenced", "example", "exercise", "challenge", "solution"),
    *("discussion", "objectives", "keypoints"),
}
_FURNITURE_TAGS = {
    *("head", "script", "style", "noscript", "template", "nav", "footer", "button", "select", "textarea", "label"),
    *("svg", "img", "iframe", "video", "audio", "object", "canvas", "dialog", "del", "s", "strike", "rt"),
}
_FURNITURE = {
    # Site navigation, by class, id or ARIA role.
    *("navigation", "nav", "navbar", "menu", "sidebar", "breadcrumb", "breadcrumbs", "toc", "banner", "contentinfo"),
    *("search", "footer", "site-header", "site-footer", "pagination", "skip-link", "sr-only", "visually-hidden"),
    *("cookie-banner", "cookie-notice", "cookie-consent", "advertisement", "share", "newsletter", "comments"),
    *("headerlink", "toctree-wrapper", "sphinxsidebar", "example-header", "linenos", "system-message"),
    # Footnotes and reference lists.
    *("footnote", "footnotes", "footnote-ref", "footnote-refs", "footnote-reference", "footnote-link"),
    *("footnote-number", "citation-reference", "citation-list", "references", "reflist", "refbegin"),
    *("doc-noteref", "doc-footnote", "doc-endnotes", "doc-bibliography", "docinfo", "rfc2822"),
    # MediaWiki.
    *("navbox", "infobox", "hatnote", "noprint", "metadata", "ambox", "catlinks", "printfooter", "mw-editsection"),
    *("shortdescription", "sistersitebox", "side-box", "mw-jump-link", "mw-indicators"),
    # Notes that send the reader elsewhere, or speak to the teacher.
    *("interactive", "click-and-explore", "link-to-learning", "linkup", "media", "instructor"),
}
_HEADINGS: dict[SpanUse, str] = {
    "objective": r"(?:(?:learning|lesson|chapter|course) )?(?:objectives?|outcomes)|(?:learning|lesson) goals"
    r"|what you(?:’ll|'ll| will) learn",
    "exercise": r"(?:(?:review|conceptual|critical thinking|self-check|discussion|practice|study|interactive link"
    r"|visual connection|art connection|test|exam|quiz|chapter|additional) )+(?:questions|problems|exercises)"
    r"|(?:problems (?:&|and) )?exercises?(?: [\d.]+)?(?::.*)?|multiple[ -]choice(?: questions)?|free response"
    r"|(?:[\w-]+ )?quiz(?: \d+)?|homework|answer key|(?:(?:show|reveal|see) (?:the )?)?answers?"
    r"|knowledge check|self[ -](?:check|test)|true or false"
    r"|(?:check|test) your (?:understanding|knowledge|skills)|test yourself",
    "summary": r"(?:(?:section|chapter|lesson|key concepts and|in) )?summary|chapter review|recap"
    r"|key (?:points|takeaways|concepts)|takeaways|conclusions?",
    "glossary": r"glossary(?: of terms)?|key terms|vocabulary",
    "example": r"(?:an? )?(?:worked )?examples?(?: [\d.]+)?(?::.*)?",
}
_BACK_MATTER = re.compile(
    r"(?:table of )?contents|bibliography|works cited|further reading|external links|see also|footnotes|endnotes"
    r"|acknowledge?ments?|(?:image|photo) credits|list of (?:figures|tables)|about the authors?"
    r"|references and (?:footnotes|notes)|notes and references|related (?:articles|posts|links)"
)
_MAYBE_BACK_MATTER = re.compile(r"references?|notes|sources|citations|index|(?:additional )?resources|links")


def labels(element: "HtmlElement") -> set[str]:
    """The words with which an element says what it is."""
    return {word for key in ("class", "data-type", "role") for word in element.get(key, "").lower().split()}


def is_furniture(element: "HtmlElement") -> bool:
    if element.tag in ("html", "body"):
        return False
    return (
        element.tag in _FURNITURE_TAGS
        or element.get("hidden") is not None
        or bool(re.search(r"display:\s*none", element.get("style", "")))
        or not _FURNITURE.isdisjoint(labels(element))
        or (element.tag == "div" and element.get("id") in ("toc", "footer", "sidebar", "nav", "menu", "siteSub"))
    )


def use_of_labels(names: set[str]) -> SpanUse | None:
    return next((use for use, words in _LABELS.items() if names & words), None)


def use_of_heading(heading: str) -> SpanUse | None:
    title = bare_title(heading)
    return next((use for use, pattern in _HEADINGS.items() if re.fullmatch(pattern, title)), None)


def is_back_matter(heading: str) -> bool:
    return bool(_BACK_MATTER.fullmatch(bare_title(heading)))


def may_be_back_matter(heading: str) -> bool:
    """A chapter on C++ has a section named References too, so these are judged by what they hold."""
    return bool(_MAYBE_BACK_MATTER.fullmatch(bare_title(heading)))


def bare_title(heading: str) -> str:
    """A heading in lower case, without its number or decoration."""
    return re.sub(r"^(?:[\W\d]|[ivx]+\. )+|[\s:.!?]+$", "", heading.casefold())
