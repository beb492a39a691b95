#!/usr/bin/env bash
# Set Glimpse up if need be, then run the tests, which execute every notebook. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
root="$PWD"
extras="[dev]"
source tools/setup.sh
# Two files at a time, on a thread each: most tests cannot keep two cores busy.
OMP_NUM_THREADS=1 exec "$python" -m pytest -n 2 --dist loadfile --no-loadscope-reorder "$@"
