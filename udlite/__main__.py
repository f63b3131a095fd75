import sys

from udlite.cli import main

sys.exit(main())
