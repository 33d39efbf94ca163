"""Check every paper, and write papers.md from the results. `make docs` runs this."""

from collections import Counter
from pathlib import Path

import finetti
from finetti.numeric.workers import processes
from finetti.symbolic.latex.escape import markdown_text

VERDICTS = ("proved", "verified", "simulated", "refuted")
HEAD = """# The papers

`make docs` writes this page from the derivations. `finetti papers NAME --report paper.tex` gives every formula with its
verdict. Each refuted claim was expected to fail: it is a formula as transcribed, or the false twin of a simulation. The
transcriptions were not compared with the typeset articles, so a difference need not be the authors'.
"""


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def differences(name, paper):
    steps = [step for step in paper.checked if step.expected == "fails" and "transcribed" in step.prose]
    lines = [f"\n## {name}\n", f"{markdown_text(paper.title)}. {markdown_text(paper.source)}\n"]
    if not steps:
        return [*lines, "No claim differs from the text."]
    listed = (row(*map(markdown_text, (s.result.claim.source, s.result.claim.label, s.prose))) for s in steps)
    return [*lines, row("Place", "Claim", "Difference"), row(*["---"] * 3), *listed]


with processes(None) as executor:
    papers = finetti.papers(executor=executor)
if surprises := [step.result for paper in papers.values() for step in paper.checked if not step.as_expected]:
    raise SystemExit("\n".join(map(str, surprises)))
lines = [HEAD, row("Paper", *map(str.title, VERDICTS)), row(*["---"] * 5)]
for name, paper in papers.items():
    counts = Counter(result.verdict for result in paper.results)
    lines.append(row(f"[{name}](#{name})", *(counts[verdict] for verdict in VERDICTS)))
lines += [line for name, paper in papers.items() for line in differences(name, paper)]
Path(__file__).with_suffix(".md").write_text("\n".join(lines) + "\n", encoding="utf-8")
