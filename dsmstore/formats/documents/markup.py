"""The running text of web pages, Markdown and WikiExtractor's output, with a paragraph on each line."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

# What is on a page but is not its prose: code, menus, forms, and the marks of footnotes.
# A page that was saved with a dialog open has all its paragraphs under `aria-hidden`.
NOT_PROSE = """
head, script, style, noscript, template, svg, math, iframe, nav, body > header, footer, button, select, textarea,
pre:has(code), sup:has(a), [hidden], [aria-hidden=true]:not(:has(p)), [role=navigation], [role=banner],
[role=contentinfo]
"""
BLOCKS = """
address, article, aside, blockquote, br, caption, dd, details, div, dl, dt, fieldset, figcaption, figure, form, h1, h2,
h3, h4, h5, h6, header, hr, legend, li, main, ol, p, pre, section, summary, table, td, th, tr, ul
"""
PARAGRAPH_END = "\u2029"
FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n(?=[\w-]+ ?[:=]).*?\n\1[ \t]*\r?\n", re.DOTALL)
ARTICLE_START = re.compile(r'^<doc id="[^"\n]*"[^\n]*? title="([^\n]*)">[ \t\r]*$', re.MULTILINE)
LINE_BREAK_TAG = re.compile(r"</?(?:br|p|li|doc)\b[^<>\n]*>", re.IGNORECASE)
WIKI_LEFTOVERS = re.compile(r"</?[a-zA-Z]+(?:\s[^<>\n]*=[^<>\n]*)?\s*/?>| ?\([\s,;]*\)|__[A-Z]+__")


def html_text(page: str | bytes) -> str:
    """Bytes are decoded as the page says that they should be."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(page, encoding=True)
    for node in reversed(tree.css(NOT_PROSE)):
        node.decompose(recursive=False)
    content = tree.css_first("main, [role=main]") or tree.body
    if content is None:
        return ""
    for node in content.css("pre"):  # its line ends are meant
        node.inner_html = html.escape(node.text()).replace("\n", PARAGRAPH_END)
    for node in content.css(BLOCKS):
        node.insert_before(PARAGRAPH_END)
        node.insert_after(PARAGRAPH_END)
    return paragraph_lines(content.text().split(PARAGRAPH_END))


def markdown_text(source: str) -> str:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    def inline_tag(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
        """Prose that mentions `<script>` or `<select>` never closes it, so the tag would take all that follows."""
        return "<br>" if LINE_BREAK_TAG.match(tokens[at].content) else ""

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.add_render_rule("html_inline", inline_tag)
    return html_text(markdown.render(FRONT_MATTER.sub("", source)))


def wiki_articles(blocks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """The title and text of each article in blocks of whole lines. One that spans blocks comes in as many parts."""
    title = ""
    for block in blocks:
        parts = ARTICLE_START.split(block.decode())
        titles = [title, *map(html.unescape, parts[1::2])]
        for title, marked_up in zip(titles, parts[::2], strict=True):
            # WikiExtractor escapes the tags and entities that it leaves, so there are two layers.
            untagged = WIKI_LEFTOVERS.sub("", LINE_BREAK_TAG.sub("\n", html.unescape(marked_up)))
            if text := paragraph_lines(html.unescape(untagged).split("\n")):
                yield title, text


def paragraph_lines(paragraphs: Iterable[str]) -> str:
    """Each paragraph that has any text as a line, with single spaces."""
    return "".join(" ".join(words) + "\n" for words in map(str.split, paragraphs) if words)
