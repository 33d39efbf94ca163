"""The commands whose argument is a formula. It may start with a minus, so unknown flags get past the parser."""

import difflib
import re
from typing import Any

from typer.core import TyperCommand


class FormulaCommand(TyperCommand):
    ignore_unknown_options = True
    allow_extra_args = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [parameter for parameter in self.get_params(ctx) if parameter.param_type_name == "option"]
        takes_value = {flag: not getattr(option, "is_flag", False) for option in options for flag in option.opts}
        words = iter(args)
        for word in words:
            if word == "--":
                break
            if takes_value.get(word):
                next(words, None)
            elif re.fullmatch("--[a-z][a-z_-]+", flag := word.partition("=")[0]) and flag not in takes_value:
                close = difflib.get_close_matches(flag, takes_value, 1, 0.7)
                ctx.fail(f"No such option: {flag}" + "".join(f". Did you mean {other}?" for other in close))
        # As a short option, -h would be found inside formulas such as -theta.
        if extra := super().parse_args(ctx, ["--help"] if args == ["-h"] else args):
            ctx.fail(f"Too many arguments, from {extra[0]!r} on. Put each formula and each condition in quotes.")
        return extra
