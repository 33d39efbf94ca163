"""A user's macros: what the commands that define them say, and what a use of one stands for."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from finetti.reading.tex_tokens import Stream, Token, spelled


@dataclass(frozen=True)
class Macro:
    """The one argument of a macro with a `closing` runs up to that. A `paired` one takes a star or a size first."""

    body: tuple[Token, ...] = ()
    arity: int = 0
    default: tuple[Token, ...] | None = None
    paired: bool = False
    closing: str = ""
    trouble: str = ""

    def replacement(self, call: Token, stream: Stream) -> list[Token] | None:
        """Takes the arguments from the stream. None if one is missing."""

        def placed(token: Token) -> Token:
            return Token(token.text, call.file, call.line, call.depth + 1, token.frozen)

        arguments: list[list[Token]] = []
        if self.paired and not stream.accept("*"):
            stream.option()
        if self.closing:
            arguments.append(stream.until(self.closing, call))
        if self.default is not None:
            option = stream.option()
            arguments.append([*map(placed, self.default)] if option is None else _unbraced(option))
        while len(arguments) < self.arity:
            if (argument := stream.argument()) is None:
                return None
            arguments.append(argument)
        numbered = {str(number): argument for number, argument in enumerate(arguments, 1)}
        tokens: list[Token] = []
        body = iter(self.body)
        for token in body:
            after = next(body, token) if token.text == "#" else token
            tokens += numbered[after.text] if after is not token and after.text in numbered else [placed(after)]
        return tokens


Definitions = Iterator[tuple[str, Macro]]


def _unbraced(tokens: list[Token]) -> list[Token]:
    stream = Stream(*tokens)
    inner = stream.argument() if tokens and tokens[0].text == "{" else None
    return tokens if inner is None or stream.stack else inner


def _body(stream: Stream) -> tuple[Token, ...]:
    return tuple(token for token in stream.argument() or () if token.text[0] != "%")


def _said(command: Token, *texts: str) -> tuple[Token, ...]:
    return tuple(Token(text, command.file, command.line, frozen=True) for text in texts)


def unreadable(name: str, command: Token, why: str) -> str:
    return f"{name} ({command.file}:{command.line}) {why}; define it once, with \\newcommand"


def _latex_macro(stream: Stream) -> Macro:
    count = spelled(stream.option() or ())
    default = stream.option()
    arity = int(count) if re.fullmatch("[0-9]", count) else 0
    return Macro(_body(stream), arity, None if default is None else tuple(_unbraced(default)))


def _command(command: Token, stream: Stream) -> Definitions:
    stream.accept("*")
    yield stream.command(), _latex_macro(stream)


def _environment(command: Token, stream: Stream) -> Definitions:
    stream.accept("*")
    name = stream.name()
    yield f"\\begin{{{name}}}", _latex_macro(stream)
    yield f"\\end{{{name}}}", Macro(_body(stream))


def _primitive(command: Token, stream: Stream) -> Definitions:
    name = stream.command()
    parameters: list[str] = []
    while (token := stream.take()) and token.text not in ("{", "}"):
        if parameters or not token.blank:
            parameters.append(token.text)
    stream.put([token] if token else [])
    body, arity = _body(stream), parameters.count("#")
    if "".join(parameters) == "".join(f"#{number + 1}" for number in range(arity)):
        yield name, Macro(body, arity)
        return
    # \def\beq#1\eeq{\begin{equation}#1\end{equation}} would otherwise hide its displays.
    parameters = [text for text in parameters if text != " "]
    wraps = len(parameters) == 3 and parameters[:2] == ["#", "1"] and spelled(body).startswith(("\\begin", "\\[", "$$"))
    trouble = unreadable(name, command, "has delimited parameters")
    yield name, Macro(body, 1, closing=parameters[2] if wraps else "", trouble=trouble)


def _document_command(command: Token, stream: Stream) -> Definitions:
    name, signature, body = stream.name(), stream.name().replace(" ", ""), _body(stream)
    trouble = unreadable(name, command, "has arguments of a kind other than m") if signature.strip("m") else ""
    yield name, Macro(body, len(signature), trouble=trouble)


def _operator(command: Token, stream: Stream) -> Definitions:
    stream.accept("*")
    yield stream.command(), Macro((*_said(command, "\\operatorname", "{"), *_body(stream), *_said(command, "}")))


def _delimiters(command: Token, stream: Stream) -> Definitions:
    name, left, right = stream.name(), _body(stream), _body(stream)
    body = (*_said(command, "\\left"), *left, *_said(command, "#", "1", "\\right"), *right)
    yield name, Macro(body, 1, paired=True)


def _extended_delimiters(command: Token, stream: Stream) -> Definitions:
    name = stream.name()
    stream.option()
    for _ in range(5 if command.text.endswith("PP") else 3):
        stream.argument()
    yield name, Macro(trouble=unreadable(name, command, f"is made by {command.text}"))


def _each(
    names: Sequence[str], read: Callable[[Token, Stream], Definitions]
) -> dict[str, Callable[[Token, Stream], Definitions]]:
    return {f"\\{name}": read for name in names}


DEFINERS = {
    **_each(("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"), _command),
    **_each(("newrobustcmd", "renewrobustcmd"), _command),
    **_each(("newenvironment", "renewenvironment"), _environment),
    **_each(("def", "gdef", "edef", "xdef"), _primitive),
    **_each([f"{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare")], _document_command),
    **_each(("DeclareMathOperator",), _operator),
    **_each(("DeclarePairedDelimiter",), _delimiters),
    **_each(("DeclarePairedDelimiterX", "DeclarePairedDelimiterXPP"), _extended_delimiters),
}
