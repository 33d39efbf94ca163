"""Plots of the last-success game. Each returns a Matplotlib figure; pyplot is never touched."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.stopping.game import LastSuccessGame
from finetti.panels import with_legend, with_panels
from finetti.symbolic.errors import BadInput, NearZero
from finetti.symbolic.formula.template import fill
from finetti.symbolic.stopping.prior import Prior
from finetti.symbolic.stopping.profile import Profile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ACTIONS = {
    "bygone": ("bygone", "C0", "-"),
    "next": ("next", "C1", "--"),
    "best_trap": ("best z-strategy", "C2", "-."),
    "optimal": ("optimal", "black", ":"),
    "informed": ("informed", "C4", (0, (5, 1, 1, 1, 1, 1))),
}
_DASHES = ("-", "--", "-.", ":")


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _spread(ends: Sequence[Any], points: int) -> list[float]:
    values = [_real(fill("x", x=end)) for end in _listed(ends)]
    if len(values) != 2 or not values[0] < values[1] or points < 2:
        raise BadInput("a plot needs a range, as in x=(0.1, 0.9), and two points or more")
    low, high = values
    return [float(f"{low + (high - low) * step / (points - 1):.12g}") for step in range(points)]


def _real(formula: Any) -> float:
    return float(Evaluator(formula, (), Settings(15, 10, "auto"))())


def _height(chance: Any, *state: Any, digits: int) -> float:
    try:
        return float(chance(*state, digits=digits).value)
    except NearZero:
        return 0.0


def plot_chances(
    game: LastSuccessGame,
    k: int | Iterable[int],
    x: Sequence[Any],
    actions: str | Iterable[str] = tuple(_ACTIONS),
    *,
    points: int = 41,
    digits: int = 4,
) -> "Figure":
    """The winning chances over a range of x, in a panel for each k. The actions are named as the game's methods."""
    if not isinstance(game, LastSuccessGame):
        raise BadInput(f"the first argument is a game, such as LastSuccessGame('1/k', '1/n'), not {game!r}")
    counts, chosen, xs = _listed(k), _listed(actions), _spread(x, points)
    if not chosen or any(action not in _ACTIONS for action in chosen):
        raise BadInput(f"the actions are {', '.join(_ACTIONS)}")
    figure, panels = with_panels(len(counts))
    for count, panel in zip(counts, panels, strict=True):
        for action in chosen:
            label, colour, dashes = _ACTIONS[action]
            heights = [_height(getattr(game, action), count, scale, digits=digits) for scale in xs]
            panel.plot(xs, heights, label=label, color=colour, linestyle=dashes, linewidth=1.3)
        panel.set(title=f"$k = {count}$", xlabel="$x$")
        panel.ticklabel_format(useOffset=False)
    panels[0].set_ylabel("chance of winning")
    return with_legend(figure, panels[0])


def _profiles(profiles: Any) -> dict[str, Profile]:
    named = profiles.items() if isinstance(profiles, Mapping) else ((None, p) for p in _listed(profiles))
    made = [(name, p if isinstance(p, Profile) else Profile(p)) for name, p in named]
    return {f"p = {profile.formula}" if name is None else str(name): profile for name, profile in made}


def plot_traps(profiles: Any, k: int | Iterable[int], n: int | Iterable[int], *, points: int = 61) -> "Figure":
    """S_1(k, n; z) against z, with a curve for each known number n of trials and a panel for each profile and k.

    `profiles` is one, several, or a mapping from titles to them.
    """
    cases = [(name, profile, count) for name, profile in _profiles(profiles).items() for count in _listed(k)]
    figure, panels = with_panels(len(cases))
    zs = _spread((0, 1), points)
    for (name, profile, count), panel in zip(cases, panels, strict=True):
        for place, total in enumerate(_listed(n)):
            game = LastSuccessGame(profile, Prior(fill("Piecewise((1, n = c), (0, True))", c=total)))
            heights = [_height(game.trap, count, 1, z, digits=4) for z in zs]
            panel.plot(zs, heights, label=f"n = {total}", linestyle=_DASHES[place % 4], linewidth=1.3)
        panel.set_title(f"{name}, k = {count}", parse_math=False)
        panel.set_xlabel("$z$")
    panels[0].set_ylabel("$S_1(k, n; z)$")
    return with_legend(figure, panels[0])


def plot_concavity(profiles: Any = (), *, trials: int = 12) -> "Figure":
    """The region of consecutive chances in which s_1 is sure to be concave, and the first trials of these profiles."""
    figure, (panel,) = with_panels(1)
    figure.set_size_inches(7.5, 4.2)
    ps = _spread((0, 1), 101)
    # The two parts of `Profile.curvature`, solved for p_(k+1).
    panel.fill_between(ps, [p / (1 + 2 * p) for p in ps], [p / (1 + p) for p in ps], color="0.85", label="concave")
    for place, (name, profile) in enumerate(_profiles(profiles).items()):
        chances = [_real(profile.chance(number)) for number in range(1, trials + 2)]
        panel.plot(chances[:-1], chances[1:], "os^vD"[place % 5], markersize=4, label=name)
    panel.set(xlabel="$p_k$", ylabel="$p_{k+1}$")
    return with_legend(figure, panel)
