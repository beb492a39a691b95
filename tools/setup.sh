# Sourced by run_all.sh and run_tests.sh, with $root set to the checkout and $extras to "" or "[dev]".
# Sets $python to an interpreter that has Glimpse: environment.yml's if it is active, or else that of .venv.
# PYTHON chooses the interpreter that makes .venv, and VENV puts it elsewhere.

if [[ -z "${PYTHON:-}" && -n "${CONDA_PREFIX:-}" && -x "$CONDA_PREFIX/bin/glimpse" ]]; then
    python="$CONDA_PREFIX/bin/python"
    return
fi

venv="${VENV:-$root/.venv}"
python="$venv/bin/python"

fail() {
    echo "glimpse: $1" >&2
    exit 1
}

# Prints which installation an interpreter belongs to, and fails unless constraints.txt has wheels for it.
identity() {
    "$1" -c 'import os, sys; print(os.path.realpath(sys.base_prefix), sys.version.split()[0])
sys.exit(sys.version_info[:2] != (3, 14))' 2>/dev/null
}

needs="needs Python 3.14 (for a later one, see \"As a package\" in docs/running.md)"
present="$(identity "$python")" || present=""
if [[ -n "${PYTHON:-}" ]]; then
    asked="$(identity "$PYTHON")" || fail "PYTHON is $PYTHON, but set-up $needs"
    [[ "$asked" == "$present" ]] || present=""
fi

wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
case "$(cat "$venv/installed" 2>/dev/null || true)" in
"$wanted$extras" | "${wanted}[dev]") [[ -n "$present" ]] && return ;;
esac

if [[ -z "$present" ]] || ! "$python" -m pip --version >/dev/null 2>&1; then
    base=""
    for candidate in ${PYTHON:+"$PYTHON"} python3.14 python3 python; do
        if identity "$candidate" >/dev/null; then
            base="$candidate"
            break
        fi
    done
    [[ -n "$base" ]] || fail "set-up $needs; install one, or name it in PYTHON"
    if [[ -f "$venv/pyvenv.cfg" ]]; then
        # One that someone else made may hold their own libraries, so only the default or one of ours is emptied.
        [[ -z "${VENV:-}" || -f "$venv/installed" ]] || fail "$venv is of another Python; remove it, or name another in VENV"
        echo "Making $venv anew, with $base" >&2
        "$base" -m venv --clear "$venv"
    else
        "$base" -m venv "$venv"
    fi
    : >"$venv/installed"
fi

echo "Installing Glimpse into $venv" >&2
pip=("$python" -m pip install --quiet --no-compile --disable-pip-version-check --constraint "$root/constraints.txt")
if [[ "$(uname)" == Linux ]] && ! nvidia-smi >/dev/null 2>&1; then
    # PyPI's build for Linux brings gigabytes of CUDA with it.
    torch="$(grep -o '^torch==[0-9.]*' "$root/constraints.txt")+cpu"
    "${pip[@]}" --no-deps --retries 0 --extra-index-url https://download.pytorch.org/whl/cpu "$torch" 2>/dev/null ||
        echo "PyTorch's CPU build is out of reach, so its default build is taken, which is much larger." >&2
fi
"${pip[@]}" --editable "$root$extras"
# On every core, where pip would use one. A few libraries ship files that are not meant to compile.
"$python" -W ignore -m compileall -qq -j 0 -x '/tests/' "$venv/lib" || true
echo "$wanted$extras" >"$venv/installed"
