"""What comments and definitions add to the context, as a manuscript goes on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_conditions
from finetti.symbolic.manuscript.definitions import defined, restates
from finetti.symbolic.manuscript.domains import written_conditions
from finetti.symbolic.manuscript.grammar import Items, parsed
from finetti.symbolic.manuscript.links import Context
from finetti.symbolic.manuscript.patterns import Definition, Pattern, chosen
from finetti.symbolic.manuscript.statements import Statement, statements
from finetti.symbolic.manuscript.tokens import Token, Unreadable, tokens

_DIRECTIVES = "given CONDITIONS, always CONDITIONS, let NAME := FORMULA, notation NAME=LATEX or skip"
_REACH = 12  # displays, for which a plain = is taken to define a function


@dataclass
class Scope:
    context: Context
    skip: bool = False
    count: int = 0  # of the displays so far
    _tentative: dict[Pattern, int] = field(default_factory=dict)  # with the display that introduced each

    def obey(self, text: str) -> None:
        word, _, rest = " ".join(text.split()).partition(" ")
        word, rest, context = word.lower().rstrip(":.;"), rest.rstrip(";."), self.context
        if word == "given":
            context.given = [*(context.given or ()), *(parse_conditions(rest) if rest else ())]
        elif word == "always":
            context.always += parse_conditions(rest)
        elif word == "notation":
            name, _, code = (part.strip() for part in rest.partition("="))
            context.patterns[:0] = chosen({name: code})
        elif word == "let":
            self._let(statements(tokens(rest.strip("$"))))
        elif word == "skip":
            self.skip = True
        else:
            raise BadInput(f"a finetti comment says {_DIRECTIVES}; not {text.strip()!r}")

    def _let(self, made: list[Statement]) -> None:
        if not made or any([token.value for token in each.relations] not in ([":="], ["="]) for each in made):
            raise BadInput("let takes a definition in LaTeX, as in let p_k := 1/k")
        for statement in made:
            head, body = statement.sides
            if isinstance(why := _body(body), str):
                raise BadInput(f"the definition cannot be read: {why}")
            self.context.confirmed.add(self.define(statement, head, body))

    def leave_display(self) -> None:
        self.skip, self.context.given, self.count = False, None, self.count + 1
        for pattern in [pattern for pattern, start in self._tentative.items() if self.count - start > _REACH]:
            self._forget(pattern)

    def _forget(self, pattern: Pattern) -> None:
        self.context.patterns.remove(pattern)
        del self._tentative[pattern]

    def _made(self, statement: Statement, head: list[Token], body: list[Token]) -> Pattern | tuple[Formula, Definition]:
        conditions, doubts = written_conditions(statement.conditions, self.context.reader())
        read = "a condition beside it is not understood" if doubts or statement.remarks else _body(body)
        return defined(parsed(head), read, tuple(conditions))

    def define(self, statement: Statement, head: list[Token], body: list[Token]) -> Definition:
        made = self._made(statement, head, body)
        definition = made.meaning if isinstance(made, Pattern) else made[1]
        assert isinstance(definition, Definition)
        self.context.doubted.pop(definition, None)
        if isinstance(made, Pattern):
            self.context.patterns.insert(0, Pattern(made.template, restates(made) or definition))
        else:
            self.context.values[made[0]] = definition
        return definition

    def introduced(self, statement: Statement) -> Pattern | None:
        """What f(x) = A would define, if A is a closed formula in x that does not speak of f."""
        head, body = statement.sides[:2]
        with suppress(Unreadable):
            made = self._made(statement, head, body)
            if not isinstance(made, Pattern) or not self._is_free(made, head):
                return None
            assert isinstance(made.meaning, Definition)
            is_circular = any(token.value == head[0].value for token in body)
            if not is_circular and self._symbols(made) & {parameter for parameter, _ in made.meaning.parameters}:
                return made
        return None

    def _is_free(self, made: Pattern, head: list[Token]) -> bool:
        """Whether the head is a letter with arguments that is no probability, no product and no special case."""
        reader, first = self.context.reader(), made.template[0]
        letter = reader.variable(replace(first, posts=()))
        is_chance = (letter.name in ("P", "E") and not first.posts) or any(token.kind == "REL" for token in head)
        if is_chance or made.template[2:] or (letter in reader.declared and not first.posts):
            return False
        try:
            value = reader.value(parsed(head))
        except Unreadable:
            return not reader.traced
        is_unknown = not reader.traced and bool(nodes.families(value) or reader.functions())
        return is_unknown or self._namesake(made) is not None

    def _symbols(self, pattern: Pattern) -> set[Formula]:
        """Those of its body, which must be a closed formula."""
        assert isinstance(pattern.meaning, Definition)
        reader = self.context.reader()
        value = reader.expanded(pattern.meaning, [parameter for parameter, _ in pattern.meaning.parameters])
        if nodes.families(value) or reader.functions(self.context.functions) or value.has(nodes.Order):
            raise Unreadable("it is no closed formula")
        return set(value.free_symbols)

    def _constants(self, pattern: Pattern) -> set[Formula] | None:
        assert isinstance(pattern.meaning, Definition)
        with suppress(Unreadable):
            return self._symbols(pattern) - {parameter for parameter, _ in pattern.meaning.parameters}
        return None

    def _namesake(self, made: Pattern) -> Pattern | None:
        return next((known for known in self.context.patterns if known.template == made.template), None)

    def is_new(self, made: Pattern) -> bool:
        """Whether the name had no meaning, or a tentative one in other symbols."""
        known = self._namesake(made)
        return known is None or (known in self._tentative and self._constants(known) != self._constants(made))

    def suppose(self, made: Pattern, line: int, inline: bool, code: Callable[[], str]) -> None:
        """A plain = defines tentatively. In running text, it puts an earlier := of the same name in doubt."""
        assert isinstance(made.meaning, Definition)
        known, name, doubted = self._namesake(made), made.meaning.name, self.context.doubted
        if known is None or known in self._tentative:
            if known:
                self._forget(known)
            self._tentative[made] = self.count
            self.context.patterns.append(made)
            let = code().replace("=", ":=", 1)
            doubted[made.meaning] = f"it takes the = of line {line} to define {name}; confirm with: finetti: let {let}"
        elif inline and isinstance(old := known.meaning, Definition) and old not in self.context.confirmed:
            reader = self.context.reader()
            reader.expanded(made.meaning, [parameter for parameter, _ in made.meaning.parameters])
            if old.body != made.meaning.body and reader.traced == [made.meaning]:
                doubted[old] = f"line {line} may give {name} another meaning; a 'let' comment says which holds"


def _body(side: list[Token]) -> Items | str:
    try:
        return parsed(side)
    except Unreadable as error:
        return str(error)
