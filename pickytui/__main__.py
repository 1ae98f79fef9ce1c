import sys

from pickytui.cli.main import main

sys.exit(main())
