"""From the expanded tokens of a display to its rows."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from finetti.reading.tex_tokens import Stream, Token, spelled, written
from finetti.symbolic.manuscript.passages import Row

_NUMBERED = "equation align alignat xalignat flalign gather multline eqnarray displaymath IEEEeqnarray dmath empheq"
DISPLAYS = frozenset(name + star for name in _NUMBERED.split() for star in ("", "*"))
_LAYOUTS = DISPLAYS | {"aligned", "alignedat", "split", "gathered", "multlined", "lgathered", "subequations"}
_WITH_COLUMNS = ("alignat", "xalignat", "alignedat", "IEEEeqnarray", "empheq")
_SILENT = {
    r"\nonumber", r"\notag", r"\qedhere", r"\allowbreak", r"\displaybreak", r"\IEEEnonumber", r"\IEEEyesnumber",
    r"\IEEEyessubnumber",
}  # fmt: skip
_PROSE = ("\\intertext", "\\shortintertext", "\\noalign")
_SHOVED = ("\\lefteqn", "\\shoveleft", "\\shoveright")
_LENGTH = r"[-+ ]*(?:[\d.,]+ *(?:pt|em|ex|mm|cm|in|bp|pc|mu|sp)|[\d. ]*\\(?:jot|[a-z]*(?:skip|skipamount|width)))"
_SKIP = re.compile(rf"{_LENGTH}(?: *(?:plus|minus){_LENGTH})*")
_POSITION = re.compile(rf"[tbc]?|{_LENGTH}")
_CONDITION = re.compile(r"[,;\s]*\\(?:q?quad|text|mbox|forall)")
_CONTINUATION = re.compile(r"\s*(?:[-+&=<>]|\\(?:q?quad|times|cdot|leq?|geq?)(?![A-Za-z]))")


@dataclass
class _Draft:
    tokens: list[Token] = field(default_factory=list)
    label: str = ""
    tag: str = ""


def environment(token: Token, verb: str) -> str:
    return token.text[len(verb) + 1 : -1] if token.text.startswith(verb + "{") else ""


def _nesting(token: Token) -> int:
    opens = token.text in ("{", "\\left") or bool(environment(token, "\\begin"))
    return opens - (token.text in ("}", "\\right") or bool(environment(token, "\\end")))


def _drop_option(stream: Stream, form: re.Pattern[str]) -> None:
    """Any other bracket is mathematics, as in \\\\ [x]_n."""
    ahead = [token for token in reversed(stream.stack[-40:]) if isinstance(token, Token)]
    option = re.match(r"\[([^]]*)\]", spelled(ahead))
    if option and form.fullmatch(option[1].strip()):
        stream.option()


def _settings(name: str, stream: Stream) -> str:
    """Passes over what follows \\begin{name}, and gives the label if that is among it."""
    label = None
    if name.startswith(("dmath", "empheq")):
        label = re.search(r"label *= *\{?([^,}]+)", spelled(stream.option() or ()))
    elif name not in DISPLAYS or name.startswith("IEEE"):
        _drop_option(stream, _POSITION)
        _drop_option(stream, _POSITION)
    if name.rstrip("*") in _WITH_COLUMNS:
        stream.argument()
    return label[1] if label else ""


def _unfenced(tokens: list[Token]) -> list[Token]:
    """A brace beside a whole system of equations says nothing."""
    shown = [index for index, token in enumerate(tokens) if not token.blank]
    texts = [tokens[index].text for index in shown]
    if texts[:2] not in (["\\left", "."], ["\\left", "\\{"]) or len(texts) < 3:
        return tokens
    depth = 0
    for place, index in enumerate(shown):
        depth += _nesting(tokens[index])
        if depth == 0:
            layout = environment(tokens[shown[2]], "\\begin")
            system = layout in _LAYOUTS and texts[place - 1] == f"\\end{{{layout}}}"
            if system and (texts[1], *texts[place + 1 : place + 2]) in (("\\{", "."), (".", "\\}")):
                return tokens[shown[2] : index] + tokens[shown[place + 1] + 1 :]
            break
    return tokens


def _without_marks(stream: Stream, token: Token, draft: _Draft) -> bool:
    """Whether the token is about numbering or layout. What it takes with it leaves the stream."""
    if token.text == "\\label":
        stream.option()
        label = stream.name()
        draft.label = draft.label or label
    elif token.text == "\\tag":
        stream.accept("*")
        draft.tag = stream.name()
    elif token.text in ("\\eqno", "\\leqno"):
        number = []
        while (part := stream.take()) and part.text != "\\label" and environment(part, "\\end") not in _LAYOUTS:
            number.append(part)
        stream.put([part] if part else [])
        draft.tag = re.sub(r"^(?:\\[a-z]+ *)?\{(.*)\}$", r"\1", spelled(number)).removeprefix("(").removesuffix(")")
    elif token.text in _PROSE:
        stream.argument()
    elif token.text in _SHOVED:
        stream.put(stream.argument() or [])
    elif token.text in ("\\displaybreak", "\\MoveEqLeft"):
        _drop_option(stream, re.compile(r"[\d.]+"))
    else:
        return token.text in _SILENT
    return True


def _share(condition: list[Token], drafts: list[_Draft]) -> None:
    """A condition beside a block of equations is on each of them."""
    for draft, following in pairwise(drafts):
        code = spelled(following.tokens)
        if code and spelled(draft.tokens) and not _CONTINUATION.match(code):
            draft.tokens += [token._replace(line=draft.tokens[-1].line) for token in condition]


def rows(tokens: list[Token], name: str = "") -> tuple[Row, ...]:
    """`name` is the environment that the tokens are the body of."""
    stream = Stream(*tokens)
    drafts = [_Draft(label=_settings(name, stream) if name else "")]
    while stream.accept("\\label"):
        drafts[0].label = stream.name()
    stream = Stream(*_unfenced([token for token in reversed(stream.stack) if isinstance(token, Token)]))
    depth = 0
    starts: list[int] = []
    block = (0, 0, 0)  # of the layout that closed last: its first row, its last row, and where it ends in that
    while token := stream.take():
        if _without_marks(stream, token, drafts[-1]):
            continue
        if depth == 0 and token.text in ("\\\\", "\\cr"):
            stream.accept("*")
            _drop_option(stream, _SKIP)
            drafts.append(_Draft())
        elif depth == 0 and (layout := environment(token, "\\begin")) in _LAYOUTS:
            drafts[-1].label = _settings(layout, stream) or drafts[-1].label
            starts.append(len(drafts) - 1)
        elif starts and environment(token, "\\end") in _LAYOUTS and depth == 0:
            block = (starts.pop(), len(drafts) - 1, len(drafts[-1].tokens))
        else:
            depth = max(0, depth + _nesting(token))
            drafts[-1].tokens.append(token)
    first, last, end = block
    if _CONDITION.match(spelled(tail := drafts[last].tokens[end:])):
        _share(tail, drafts[first : last + 1])
    return _finished(drafts)


def _finished(drafts: list[_Draft]) -> tuple[Row, ...]:
    """An empty row leaves its label and tag to a neighbour."""
    found: list[Row] = []
    label = tag = ""
    for draft in drafts:
        label, tag = draft.label or label, draft.tag or tag
        if any(not token.blank and token.text != "&" for token in draft.tokens):
            shown = [index for index, token in enumerate(draft.tokens) if not token.blank]
            tokens = draft.tokens[shown[0] : shown[-1] + 1]
            found.append(Row(written(tokens), tokens[0].line, label, tag))
            label = tag = ""
    if found:
        last = found[-1]
        found[-1] = Row(last.code, last.line, last.label or label, last.tag or tag)
    return tuple(found)
