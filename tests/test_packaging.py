import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = {"api": "finetti", **{name: f"finetti/{name}" for name in ("symbolic", "numeric", "derivations")}}


def test_a_wheel_holds_every_module_and_runs_from_any_folder(tmp_path):
    source, site, elsewhere = (tmp_path / name for name in ("source", "site", "elsewhere"))
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
        shipped = {name for name in wheel.namelist() if name.endswith(".py")}
    files = ((folder, file) for folder in FOLDERS for file in (ROOT / folder).rglob("*.py"))
    assert shipped == {f"{FOLDERS[folder]}/{file.relative_to(ROOT / folder).as_posix()}" for folder, file in files}
    elsewhere.mkdir()
    for name in ("numeric", "symbolic", "derivations"):
        (elsewhere / f"{name}.py").write_text("raise SystemExit('a file of the user was imported')")
    program = f"import sys; sys.path.append({str(site)!r}); import finetti as f;"
    program += "print(f.__file__, f.paper_names(), f.check('1 < 2').verdict)"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=elsewhere, text=True)
    assert printed.startswith(str(site))
    assert "'hansen-pitman'" in printed
    assert printed.endswith("proved\n")
