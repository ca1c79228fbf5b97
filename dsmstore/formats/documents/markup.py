"""The running text of web pages, Markdown and WikiExtractor's output, with a paragraph on each line."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from dsmstore.formats.documents.letters import RAISED_END, RAISED_START, paragraph_lines

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

# What is on a page but is not its prose: code, menus, forms, struck-out text, and links to notes and back.
# A page that was saved with a dialog open has all its paragraphs under `aria-hidden`.
NOT_PROSE = """
head, script, style, noscript, template, svg, math, iframe, nav, footer, button, select, textarea, del, s, strike,
rt, rp, header:not(main *, article *, section *), aside:not(main *, article *, section *, [role^=doc-], [class*=note]),
pre:has(code), pre[class]:not(.literallayout), .highlight pre, sup:has(a), a.headerlink,
[role=doc-noteref], [role=doc-backlink], .footnote-ref, .footnote-reference, .footnote-backref, .footnote > .label,
[hidden]:not([hidden=until-found]), [aria-hidden=true]:not(:has(p)), [role=navigation], [role=banner],
[role=contentinfo], [role=search], dialog, [role=dialog], [role=alertdialog], .sr-only, .visually-hidden,
.screen-reader-text, :is([style*="display:none"], [style*="display: none"]):not(:has(p)), [style*=line-through],
div:is(#comments, .comments):not(main *, [role=main] *, article *, :has(h1))
"""
BLOCKS = """
address, article, aside, blockquote, br, caption, center, dd, details, dialog, div, dl, dt, fieldset, figcaption,
figure, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, legend, li, main, menu, ol, p, pre, section, summary, table,
td, th, tr, ul
"""
PARAGRAPH_END = "\u2029"
# Marks for where a list item starts and a glossary's term ends. No text has these characters.
ITEM_START, TERM_END = "\ufdd3", "\ufdd4"
MARKS = {
    "sup, [style*=vertical-align][style*=super]:not(sup *)": (RAISED_START, RAISED_END),
    "li:not([id^=fn])": (ITEM_START, ""),
    "dt:has(+ dd)": ("", TERM_END),
    BLOCKS: (PARAGRAPH_END, PARAGRAPH_END),
}
NOTE_LINKS = "a:has(sup), a[href^='#'][href*=fn], a[href^='#'][href*=ftn], a[href^='#'][href*=note]"
SITE_LINKS = 3  # so many links around an article show that a site surrounds it
SELF_CLOSED = re.compile(r"<(?!br\b)([a-z]\w*)((?:\s[^<>]*)?)/>")  # XHTML's <title/>, which HTML takes to be open
FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(\s*#.*\n)*(\s*[\w\"-]+ ?|[\w -]+)[:=](?s:.*?)\n(\1|\.\.\.)[ \t]*(\n|\Z)"
)
# What other dialects of Markdown add, and what stands in for it.
DIALECTS = {
    r"(?ms)^(`{3,})\{(?:note|tip|hint|warning|important|caution|admonition|seealso)\}(.*?)^\1$": r"\2",  # MyST
    r'(?m)^( *)=== (".*")$': r"\1!!! tab \2",  # a tab of MkDocs, whose indented text is no code
    r"(?m)^ *(:::+.*|\{%.*%\}|\{\{[<%].*[>%]\}\})$": "",  # the lines around a block in Pandoc, Jekyll and Hugo
    r"(?m)(?<=^> )\[![A-Za-z]+\]$| \{[:#.][^{}\n]*\}$": "",  # GitHub's alerts, and a heading's attributes
    r"(?<=[\w.,)])\^([\d,+–-]+)\^": r"<sup>\1</sup>",
}
KEPT_INLINE_TAG = re.compile(r"</?(sup|del|s|strike)>")
ARTICLE_START = re.compile(r'^<doc id="[^"\n]*"[^\n]*? title="([^\n]*)">[ \t\r]*$', re.MULTILINE)
LINE_BREAK_TAG = re.compile(r"</?(?:br|p|li|doc)\b[^<>\n]*>", re.IGNORECASE)
WIKI_LEFTOVERS = re.compile(r"</?[a-zA-Z]+(?:\s[^<>\n]*=[^<>\n]*)?\s*/?>| ?\([\s,;]*\)|__[A-Z]+__")


def html_text(page: str, is_web_page: bool = False) -> str:
    """Return the prose. A list item is a line that starts with `- `, and a glossary's entry is `Term: definition`."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(SELF_CLOSED.sub(r"<\1\2></\1>", page))
    for node in reversed(tree.css(NOT_PROSE)):
        node.decompose(recursive=False)
    for node in tree.css(NOTE_LINKS):  # a link with more text, such as Ca²⁺ channels, is prose
        if re.fullmatch(r"[\W\d]*|[a-z]", node.text().strip()):
            node.decompose(recursive=False)
    main = tree.css_first("main, [role=main]")
    if (content := main or tree.body) is None:
        return ""
    for node in content.css("pre"):  # its line ends are meant
        node.inner_html = html.escape(node.text()).replace("\n", PARAGRAPH_END)
    for selector, (start, end) in MARKS.items():
        for node in content.css(selector):
            if first := node.first_child:
                first.insert_before(start)
                node.insert_child(end)
            elif start == PARAGRAPH_END:
                node.insert_before(start)
    text = _article_text(content) if is_web_page and not main else content.text()
    text = re.sub(rf":?{TERM_END}\s*", ": ", re.sub(rf"{ITEM_START}[\s{ITEM_START}]*", "- ", text))
    return paragraph_lines(text.split(PARAGRAPH_END))


def _article_text(body: "LexborNode") -> str:
    """Return a page's text without the site's menus and notices."""
    from resiliparse.extract.html2text import extract_plain_text

    def links(node: "LexborNode") -> int:
        return len(node.css("a[href]:not([href^='#'])"))

    def prose(node: "LexborNode") -> int:
        return sum(len(paragraph.text()) for paragraph in node.css("p"))

    # The article is the smallest part that has the page's only title and most of its paragraphs.
    titles, whole = body.css("h1"), prose(body)
    article = titles[0] if len(titles) == 1 else body
    while article != body and article.parent and 2 * prose(article) <= whole:
        article = article.parent
    article = article if links(body) - links(article) >= SITE_LINKS else body
    # Resiliparse goes by class names, so it would drop `footnotes` as a footer and `has-sidebar` as a sidebar.
    for node in (article, *article.css("[class*=note], [id*=note], [aria-hidden], [hidden], :has(h1)")):
        for name in node.attributes:
            del node.attrs[name]
    for node in reversed(article.css("ul")):  # it would also drop a list of short items, as a menu
        if 2 * sum(len(link.text()) for link in node.css("a")) < len(node.text().strip()):
            node.unwrap()
    return str(extract_plain_text(article.html or "", main_content=True, preserve_formatting=False, alt_texts=False))


def markdown_text(source: str) -> str:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from mdit_py_plugins import admon, deflist, footnote

    def inline_tag(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
        """Render an inline HTML tag so that an unclosed `<script>` or `<select>` cannot swallow the text after it."""
        tag = tokens[at].content
        is_closed = KEPT_INLINE_TAG.match(tag) and any(one.content == f"</{tag.strip('</')}" for one in tokens[at:])
        return tag if is_closed else "<br>" if LINE_BREAK_TAG.match(tag) else ""

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.use(admon.admon_plugin).use(deflist.deflist_plugin).use(footnote.footnote_plugin)
    markdown.add_render_rule("html_inline", inline_tag)
    source = FRONT_MATTER.sub("", source.replace("\r\n", "\n"))
    for pattern, replacement in DIALECTS.items():
        source = re.sub(pattern, replacement, source)
    return html_text(re.sub(r"\[\^[\w-]+\]", "", markdown.render(source)))  # marks whose notes are in another file


def wiki_articles(blocks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """Yield the title and text of each article. An article that spans several blocks is yielded in several parts."""
    title = ""
    for block in blocks:
        parts = ARTICLE_START.split(block.decode())
        titles = [title, *map(html.unescape, parts[1::2])]
        for title, marked_up in zip(titles, parts[::2], strict=True):
            # WikiExtractor escapes the tags and entities that it leaves, so there are two layers.
            untagged = WIKI_LEFTOVERS.sub("", LINE_BREAK_TAG.sub("\n", html.unescape(marked_up)))
            if text := paragraph_lines(html.unescape(untagged).split("\n")):
                yield title, text
