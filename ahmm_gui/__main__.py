"""`python -m ahmm_gui` is `ahmm-gui`."""

import sys

from ahmm_gui.app import main

sys.exit(main())
