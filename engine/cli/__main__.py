"""`python -m engine.cli` is `ahmm`."""

import sys

from engine.cli import main

sys.exit(main())
