"""Fetching ChokePoint from its publisher."""

from pathlib import Path

import pooch

from glimpse.errors import GlimpseError
from glimpse.files.places import make_private_folder

RECORD = "https://zenodo.org/records/815657"
FILES = {
    "P1E.tar.xz": "md5:07203fe0de5ebb1270742bd711f11dd8",
    "P2E.tar.xz": "md5:bd0cd0719b625f4927e9450a9053d8d1",
    "groundtruth.tar.xz": "md5:5c9d4d38a1c614905fe48da48ecdf06c",
}
AGENT = "Glimpse (a companion to two papers on recognising people)"  # Zenodo at times refuses a library's default
TERMS = """\
ChokePoint belongs to NICTA, and shows real people. It is for non-commercial research use only.
Work that uses it must cite Wong, Chen, Mau, Sanderson and Lovell, CVPR Workshops 2011.
By using it you accept its licence, which is at:"""


def download_chokepoint(folder: Path) -> None:
    """Show the terms, then fetch both portals' entering faces and the eye positions. A file already there is kept."""
    print(f"{TERMS}\n{RECORD}\n", flush=True)
    if not folder.exists():
        make_private_folder(folder)
    downloader = pooch.HTTPDownloader(progressbar=True, headers={"User-Agent": AGENT})
    for name, checksum in FILES.items():
        if not (folder / name).exists():
            try:
                pooch.retrieve(f"{RECORD}/files/{name}", checksum, name, folder, downloader=downloader)
            except ValueError:
                raise GlimpseError(f"{name}: the download does not match its checksum, and was discarded") from None
            except OSError as error:
                cause = getattr(getattr(error, "response", None), "reason", None) or type(error).__name__
                raise GlimpseError(f"{name}: cannot be fetched from {RECORD} ({cause})") from None
