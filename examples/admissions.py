"""Did Berkeley's departments favour men in 1973? The plot needs finetti[plot]."""

from pathlib import Path

import finetti

FILE = Path(__file__).parent / "data" / "berkeley-admissions.csv"

pooled = finetti.table(FILE, variables=["Admit", "Gender"])
print(f"admission is free of gender, pooled: p = {pooled.p_value}")

common = finetti.table(FILE, "(Admit + Gender + Dept)^2")
print(f"one odds ratio in all departments: p = {common.p_value}, from {common.fiber_size:,} tables")

others = finetti.table(FILE, "Admit*Dept + Gender*Dept", zeros=[("*", "*", "A")])
print(f"admission is free of gender within each of B to F: p = {others.p_value}")

finetti.plot_null_law(common, "Berkeley admissions").savefig("admissions.png")
