"""Reads one file from the cache alone and downloads another, with Hugging Face's own client.

share.py REPO CACHED_FILE NEW_FILE
"""

import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, scan_cache_dir

repo, cached, new = sys.argv[1:]
print(Path(hf_hub_download(repo, cached, local_files_only=True)).read_text(), end="")
hf_hub_download(repo, new)
if warnings := scan_cache_dir().warnings:
    sys.exit(str(warnings))
