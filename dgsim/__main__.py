import sys

from dgsim.cli import main

sys.exit(main())
